import numpy as np

PAGE = "pcf/01-introduction"


def test_own_second_hands_rise_from_group_to_group_and_strangers_stay_level(published):
    assert published(PAGE, "evidence-P1", 0)["outcome"].tolist() == ["holds"]
    groups = published(PAGE, "pcf-split-halves")
    low, high = (groups[f"Own second hand {end}"].to_numpy() for end in ("low", "high"))
    assert (low[1:] > high[:-1]).all()
    assert groups["A stranger's low"].max() < groups["A stranger's high"].min()


def test_second_hands_differ_much_less_than_first_hands(published):
    groups = published(PAGE, "pcf-split-halves")
    assert np.ptp(groups["Own second hand"]) < 0.6 * np.ptp(groups["First hand"])
