PAGE = "pcf/03-personal-diversity"


def test_histories_are_narrow_and_close_together_under_eq_3_and_broad_under_jaccard(published):
    table = published(PAGE, "pcf-diversity-range")
    low, high = table["5th percentile"], table["95th percentile"]
    assert high["Eq. 3"] < 0.25
    assert high["Eq. 3"] - low["Eq. 3"] < 0.1
    assert low["Jaccard"] > 0.5


def test_labels_explain_nearly_half_of_eq_5_and_almost_none_of_jaccard(published):
    r = published(PAGE, "pcf-diversity-labels")["Correlation"]
    assert r["Eq. 3"] > 0
    assert 0.4 < r["Eq. 3"] ** 2 < 0.5
    assert r["Jaccard"] ** 2 < 0.01
