import pytest

PAGE = "beyond/04-pcf-multiverse"
PCF, CONTROL = "P10: Eq. 4, PCF minus UBCF (mean)", "Control: Eq. 4, shuffled minus UBCF (mean)"


@pytest.fixture
def readings(published):
    return published(PAGE, "multiverse-pcf")


def test_nearly_every_reading_works_but_the_equations_never_do(readings):
    corner = readings.query(
        "neighbours == 'all' and lists == 'predicted' and candidates == 'unseen'"
    )
    assert len(readings) == readings.index.nunique() >= 200
    assert corner["denominator"].nunique() == 3
    assert not corner["beats_random"].any()
    assert readings.drop(corner.index)["beats_random"].mean() > 0.95


def test_the_large_gain_needs_three_choices_and_the_control_lacks_it(readings):
    gains = readings[readings[PCF] < -0.15]
    assert 0.15 < len(gains) / len(readings) < 0.25
    assert len(
        gains.query("candidates == 'unseen' and min_common == 1 and neighbours != 'all'")
    ) == len(gains)
    assert (readings[PCF].abs() < 0.05).mean() > 0.5
    assert readings[CONTROL].min() > -0.1


def test_combinations_explain_more_than_any_one_choice(published):
    table = published(PAGE, "multiverse-pcf-explained")
    assert (table["Its share"] < 1 / 3).all()
    assert (table["Combinations"] > table["Its share"]).all()


def test_no_reading_gives_more_than_half_of_the_claims_and_none_gives_p9(readings, published):
    assert readings["claims_holding"].max() == 4
    assert "holds" not in set(readings["P9"])
    assert published(PAGE, "multiverse-pcf-nearest").loc["neighbours", "Nearest reading"] == "5"
