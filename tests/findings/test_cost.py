PAGE = "pcf/05-cost"


def test_pcf_adds_little_and_iicf_needs_the_fewest_operations(published):
    total = published(PAGE, "pcf-operation-counts")["Total, times UBCF's"]
    assert 1 < total["PCF"] < 1.02
    assert total.idxmin() == "IICF"


def test_iicf_is_the_cheapest_by_count_and_the_slowest_by_the_clock(published):
    evidence = published(PAGE, "evidence-P3", 0)
    # IICF is several times slower than the rest, so no run's noise can change these signs.
    pairs = evidence.query("side == '>'")
    iicf_minus_other = pairs["mean"].where(pairs["first"] == "IICF", -pairs["mean"])
    assert (iicf_minus_other > 0).tolist() == (pairs["metric"] == "seconds").tolist()
    assert len(pairs) == 8
    assert evidence.query("side == '≈' and metric == 'operations'")["outcome"].item() == "holds"
