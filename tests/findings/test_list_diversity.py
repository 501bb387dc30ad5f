PAGE = "pcf/09-list-diversity"
AVERAGE, SLOPE = "Intra-list diversity ↑", "Correlation of list and history diversity ↑"


def test_pcf_is_more_diverse_only_than_iicf_under_the_prose(published):
    outcomes = published(PAGE, "evidence-P7", 0).set_index(["reading", "second"])["outcome"]
    assert outcomes.pop(("prose", "IICF")) == "holds"
    assert set(outcomes) == {"reversed"}


def test_the_baselines_are_more_diverse(published):
    table = published(PAGE, "pcf-figure-5")
    low, high = table[f"{AVERAGE} low"], table[f"{AVERAGE} high"]
    assert high.filter(like="equations").max() < low["Random"]
    assert high.drop("Most popular").max() < low["Most popular"]


def test_only_under_the_prose_does_pcf_slope_upward_and_the_control_never_does(published):
    table = published(PAGE, "pcf-figure-5")
    low, high = table[f"{SLOPE} low"], table[f"{SLOPE} high"]
    assert (high[["PCF, equations", "UBCF, equations", "UBCF, prose", "PCF, shuffled"]] < 0).all()
    rivals = ["Div-Clust, prose", "IICF, prose"]
    assert low[rivals].min() > 0
    assert low["PCF, prose"] > max(0.6, high[rivals].max())
