PAGE = "beyond/03-novelty"


def test_novelty_is_a_separate_trait_that_varies_little(published):
    table = published(PAGE, "novelty-traits")
    overlap = table.loc["Correlation of the two traits"]
    assert -0.4 < overlap["Value low"] < overlap["Value high"] < 0.4
    assert table.loc["Standard deviation of novelty", "Value"] < 0.05


def test_mae_is_undecided_and_the_clipped_error_rises_with_any_third_term(published):
    assert published(PAGE, "evidence-P11", 0)["outcome"].tolist() == ["undecided"] * 2
    table = published(PAGE, "novelty-errors")
    clipped = table["MAE, clipped"]
    assert (table["MAE, clipped low"] > 0).all()
    assert clipped.max() < min(0.005, 1.1 * clipped.min())


def test_the_lists_improve_a_little(published):
    table = published(PAGE, "novelty-list-changes")
    assert table.loc["Precision", "Against PCF low"] > 0
    lower = table.loc[["Personal-diversity error", "Popularity"]]
    assert (lower[["Against PCF high", "Against shuffled high"]] < 0).all(axis=None)
    assert (table.abs() < 5).all(axis=None)


def test_the_true_term_passes_the_taste_on_but_lists_stay_popular(published):
    assert published(PAGE, "novelty-tracking").loc["True minus shuffled", "Correlation high"] < -0.1
    table = published(PAGE, "novelty-by-fifth")
    hits, obscure = table.loc[1], table.loc[5]
    assert hits["PCF, novelty low"] > hits["PCF, novelty shuffled high"]
    assert obscure["PCF, novelty high"] < obscure["PCF, novelty shuffled low"]
    random = published(PAGE, "novelty-lists").loc["Random", "Popularity ↓ high"]
    assert obscure["PCF, novelty low"] > 5 * random
