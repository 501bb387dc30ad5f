PAGE = "pcf/08-accuracy"


def exceptions(evidence):
    rest = evidence.query("outcome != 'holds'")
    return rest.set_index(["first", "second"])["outcome"].to_dict()


def test_by_mae_only_the_last_two_places_are_exchanged(published):
    assert exceptions(published(PAGE, "evidence-P4", 0)) == {("Div-Clust", "UBCF"): "reversed"}


def test_by_rmse_the_first_two_and_the_last_two_cannot_be_ordered(published):
    evidence = published(PAGE, "evidence-P5", 0)
    undecided = dict.fromkeys([("IICF", "PCF"), ("Div-Clust", "UBCF")], "undecided")
    assert exceptions(evidence) == undecided
    held = evidence.query("outcome == 'holds'")
    assert (held["high"] / held["mean"] < 0.2).all()


def test_a_few_predictions_decide_the_rmse(published):
    worst = published(PAGE, "pcf-worst-misses")["UBCF"]
    assert worst["% of the squared error in the ten largest"] > 50
    by_fold = published(PAGE, "pcf-rmse-by-fold")
    spread = by_fold.max() / by_fold.min()
    assert spread[["UBCF", "Div-Clust"]].min() > 3
    assert spread["IICF"] < 1.02


def test_after_clipping_pcf_leads_ubcf_only_in_rmse(published):
    table = published(PAGE, "pcf-clipped-pairs")
    middle, last = "PCF − UBCF", "Div-Clust − UBCF"
    assert (table.drop([middle, last])[["MAE high", "RMSE high"]] < 0).all(axis=None)
    assert (table.loc[last, ["MAE low", "RMSE low"]] > 0).all()
    assert table.loc[middle, "MAE low"] < 0 < table.loc[middle, "MAE high"]
    assert -0.02 < table.loc[middle, "RMSE low"] < table.loc[middle, "RMSE high"] < 0


def test_the_shuffled_control_gains_as_much(published):
    table = published(PAGE, "pcf-mae-control")
    assert (table.loc[["PCF − UBCF", "Shuffled − UBCF"], "MAE high"] < 0).all()
    assert table.loc["Shuffled − UBCF", "MAE"] / table.loc["PCF − UBCF", "MAE"] > 0.95
    assert table.loc["PCF − shuffled", "MAE low"] < 0 < table.loc["PCF − shuffled", "MAE high"]
