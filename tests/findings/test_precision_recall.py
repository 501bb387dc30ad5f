from itertools import pairwise

import pytest

PAGE = "pcf/10-precision-recall"
PRECISION = "Precision ↑"
USER_BASED = ["UBCF", "Div-Clust", "PCF"]


def test_pcf_leads_only_ubcf_and_only_under_the_prose(published):
    outcomes = published(PAGE, "evidence-P9", 0).groupby(["reading", "second"])["outcome"].agg(set)
    assert outcomes.pop(("prose", "UBCF")) == {"holds"}
    assert all(each == {"reversed"} for each in outcomes)


def test_the_lists_against_the_baselines_and_the_control(published):
    table = published(PAGE, "pcf-table-4")
    low, high = table[f"{PRECISION} low"], table[f"{PRECISION} high"]
    assert high[[f"{model}, equations" for model in USER_BASED]].max() < low["Random"] / 5
    assert low.filter(like="prose").min() > 5 * high["Random"]
    assert low["PCF, prose"] > high["PCF, shuffled"]
    assert high[[f"{model}, prose" for model in USER_BASED]].max() < low["Most popular"] / 1.5
    assert low["IICF, prose"] > high["Most popular"]


def test_the_equations_list_rare_films_and_the_prose_well_known_ones(published):
    table = published(PAGE, "pcf-popularity")
    low, high = table["Popularity low"], table["Popularity high"]
    assert high.filter(like="equations").max() < low["Random"]
    assert high["PCF, equations"] < low.drop("PCF, equations").min()
    assert low.filter(like="prose").min() > 5 * high["Random"]
    assert high["IICF, prose"] < low["Most popular"]


@pytest.mark.parametrize("column", [PRECISION, "Precision, stricter θ"])
def test_the_threshold_lowers_every_precision_and_keeps_the_order(published, column):
    table = published(PAGE, "pcf-stricter-theta")
    assert (table["Precision, stricter θ"] < table[PRECISION]).all()
    for worse, better in pairwise(table[PRECISION].sort_values().index):
        assert table.loc[worse, f"{column} high"] < table.loc[better, f"{column} low"]


def test_among_test_items_all_score_high_and_the_equations_do_better(published):
    table, column = published(PAGE, "pcf-test-items"), "Precision among test items ↑"
    assert table[column].min() > 0.4
    for model in ["IICF", *USER_BASED]:
        prose = table.loc[f"{model}, prose", f"{column} high"]
        assert table.loc[f"{model}, equations", f"{column} low"] > prose
    assert set(published(PAGE, "pcf-test-items-verdict")["Verdict"]) == {"does not hold"}
