import pytest

PAGE = "beyond/02-when-pcf-works"
KINDS = ["weighted", "cosine"]


def gains(column):
    """What PCF saves on UBCF: as in the paper, with a tiny weight, and with five common items."""
    pairs = [("UBCF", "PCF"), ("UBCF", "PCF, α = 0.001"), ("UBCF, 5 common", "PCF, 5 common")]
    return [column[first] - column[second] for first, second in pairs]


def test_most_users_have_more_perfect_matches_than_places(published):
    matches, share, by_ratings, by_diversity = published(PAGE, "works-ties")["Value"]
    assert 200 <= matches < 1000
    assert share > 50
    assert by_diversity < by_ratings / 20


def test_the_term_only_chooses_among_near_strangers(published):
    table = published(PAGE, "works-neighbours")
    assert (table.loc[["UBCF", "PCF", "PCF, α = 0.001"], "Common items"] == 1).all()
    usual, tiny, strict = gains(table["Diversity gap"])
    assert usual > table.loc["UBCF", "Diversity gap"] / 2
    assert tiny > 0.9 * usual > 9 * strict


def test_a_tiny_weight_keeps_the_gain_and_five_common_items_remove_it(published):
    table = published(PAGE, "works-tie-breaking")
    usual, tiny, strict = gains(table["Personal-diversity error ↓"])
    assert tiny > 0.9 * usual > 9 * abs(strict)
    assert table.loc["PCF, 5 common", "Precision ↑ low"] > 1.5 * table.loc["PCF", "Precision ↑"]
    assert table.drop("Random")["Precision ↑ low"].min() > table.loc["Random", "Precision ↑ high"]


def test_every_fold_chooses_more_weight_than_the_papers(published):
    table = published(PAGE, "works-tuning", 2)
    weighted, cosine = (table.loc[kind] for kind in KINDS)
    assert weighted["Eq. 4"].is_monotonic_decreasing and cosine["Eq. 4"].is_monotonic_decreasing
    assert weighted["Folds"].tolist() == [0, 0, 0, 0, 5]
    assert cosine["Folds"].tolist() == [0, 0, 5, 0, 0]
    assert (cosine["Precision"].iloc[3:] < 0.98 * cosine["Precision"].max()).all()


def test_our_claim_holds(published):
    assert published(PAGE, "evidence-B1", 0)["outcome"].tolist() == ["holds"] * 3


@pytest.mark.parametrize("kind", KINDS)
def test_both_errors_fall_at_no_cost_and_the_control_gains_nothing(published, kind):
    table = published(PAGE, "works-repaired")
    ubcf, pcf, shuffled = (table.loc[f"{name}, {kind}"] for name in ("UBCF", "PCF", "Shuffled"))
    for error in ("Eq. 4 ↓", "Held-out ↓"):
        assert pcf[f"{error} high"] < ubcf[f"{error} low"]
        assert shuffled[error] > ubcf[error]
    assert pcf["Precision ↑ low"] > 0.95 * ubcf["Precision ↑"]


@pytest.mark.parametrize("kind", KINDS)
def test_it_beats_one_size_for_all_on_eq_4_but_not_on_held_out_items(published, kind):
    table = published(PAGE, "works-repaired")
    pcf, one_size = table.loc[f"PCF, {kind}"], table.loc["One size for all"]
    papers = published(PAGE, "works-tie-breaking").loc["PCF", "Personal-diversity error ↓ low"]
    assert pcf["Eq. 4 ↓ high"] < one_size["Eq. 4 ↓ low"] < papers
    assert pcf["Held-out ↓ low"] > one_size["Held-out ↓"]
