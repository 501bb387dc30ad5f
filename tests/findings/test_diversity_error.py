PAGE = "pcf/11-diversity-error"
ERROR, PRECISION = "Personal-diversity error ↓", "Precision ↑"


def test_the_equations_lists_do_not_beat_random(published):
    table = published(PAGE, "pcf-figure-6")
    user_based = [f"{model}, equations" for model in ("UBCF", "Div-Clust", "PCF")]
    assert (table.loc[user_based, PRECISION] < table.loc["Random", PRECISION] / 5).all()
    assert table.loc["IICF, equations", f"{PRECISION} low"] < table.loc["Random", PRECISION]


def test_under_the_prose_only_iicf_is_closer_and_the_control_gains_nothing(published):
    evidence = published(PAGE, "evidence-P10", 0).query("reading == 'prose'")
    outcomes = evidence.set_index("second")["outcome"].to_dict()
    assert outcomes == {"UBCF": "holds", "Div-Clust": "holds", "IICF": "reversed"}
    table = published(PAGE, "pcf-figure-6")
    assert table.loc["PCF, shuffled", f"{ERROR} high"] > table.loc["UBCF, prose", ERROR]


def test_pcf_matches_better_than_either_div_clust_and_is_less_precise(published):
    evidence = published(PAGE, "evidence-P12", 0).query("reading == 'prose'")
    assert evidence["outcome"].tolist() == ["holds", "holds", "reversed"]
    table = published(PAGE, "pcf-div-clust-on-genres")
    assert table.loc["PCF", ERROR] < table.loc["Div-Clust", f"{ERROR} low"]
    assert table.loc["PCF", PRECISION] < table.loc["Div-Clust", f"{PRECISION} low"]


def test_pcf_has_little_scatter_but_a_bias_that_costs_more(published):
    table = published(PAGE, "pcf-bias-and-scatter")
    one_size, pcf = table.loc["One size for all", "Eq. 4"], table.loc["PCF, prose"]
    assert 0.9 * one_size < pcf["Scatter"] < one_size < pcf["Eq. 4"]
    assert pcf["Bias"] > 0
    assert (table.loc[["UBCF, prose", "PCF, shuffled"], "Scatter"] > 1.5 * one_size).all()
