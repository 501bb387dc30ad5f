"""The conclusion's own tables. What it repeats from a chapter is pinned with that chapter."""

PAGE = "pcf/12-conclusion"
ERROR = "Personal-diversity error ↓"


def test_the_verdicts_that_the_argument_cites(published):
    table = published(PAGE, "pcf-verdicts", 0)
    verdicts = table.pivot_table("verdict", "claim", "reading", aggfunc="first")
    fails, partly = "does not hold", "partly holds"
    either = {"P1": "holds", "P2": partly, "P4": partly, "P5": partly}
    either |= dict.fromkeys(["P6", "P7", "P9"], fails)
    for reading, own in {
        "equations": dict.fromkeys(["P8", "P10", "P12"], fails),
        "prose": {"P8": "holds", "P10": partly, "P12": partly},
    }.items():
        assert verdicts[reading].drop(["P3", "P11"]).to_dict() == either | own
    assert (table.query("claim == 'P3'")["reversed"] > 0).all()
    assert (table.query("claim == 'P2'")["reversed"] == 0).all()


def test_the_control_gains_as_much_on_ratings_and_nothing_on_eq_4(published):
    table = published(PAGE, "pcf-three-effects")
    ratings, lists = table.loc["Rating error (MAE) ↓"], table.loc[ERROR]
    assert ratings["PCF low"] < ratings["Shuffled"] < ratings["PCF high"] < 0
    assert lists["PCF high"] < lists["Shuffled low"] < 0 < lists["Shuffled high"]


def test_the_effect_grows_with_a_sounder_similarity_and_more_weight(published):
    error = published("beyond/02-when-pcf-works", "works-repaired")["Eq. 4 ↓"]
    change = 100 * (error["PCF, weighted"] / error["UBCF, weighted"] - 1)
    assert change < published(PAGE, "pcf-three-effects").loc[ERROR, "PCF low"]
    assert error["Shuffled, weighted"] >= error["UBCF, weighted"]
