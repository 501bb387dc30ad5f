PAGE = "pcf/06-data-and-method"


def test_pairing_narrows_the_gap_to_a_tiny_one_that_includes_zero(published):
    table = published(PAGE, "pcf-pairing").set_axis(["mean", "low", "high"], axis=1)
    width, paired = table["high"] - table["low"], table.loc["Gap, paired"]
    assert table.loc["PCF", "high"] - table.loc["UBCF", "low"] > 0.8 * width["PCF"]
    assert width["Gap, unpaired"] > max(width["PCF"], 4 * width["Gap, paired"])
    assert -0.005 < paired["low"] < 0 < paired["high"] < 0.005


def test_the_folds_lie_far_outside_the_interval_for_users_only(published):
    table = published(PAGE, "pcf-split-margin").set_axis(["mean", "low", "high"], axis=1)
    width, folds = table["high"] - table["low"], table["mean"].filter(like="Fold")
    far = (folds - table.loc["Users only", "mean"]).abs() > 3 * width["Users only"]
    assert far.sum() >= 3
    assert width["Users and split"] > 10 * width["Users only"]
