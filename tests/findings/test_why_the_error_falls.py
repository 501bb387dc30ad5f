PAGE = "beyond/01-why-the-error-falls"


def test_the_controls_keep_the_gain_and_clipping_removes_it(published):
    table = published(PAGE, "why-controls")
    controls, gain = table.drop("UBCF"), table.loc["UBCF", "MAE"]
    assert table.loc["UBCF", "MAE low"] > 0
    assert (controls["MAE high"] < 0.05 * gain).all()
    assert (controls["MAE low"] < 0).all() and (controls["MAE high"] > 0).all()
    assert (table["MAE, clipped low"] < 0).all() and (table["MAE, clipped high"] > 0).all()
    assert (controls["MAE, clipped high"] < 0.001).all()
    assert published(PAGE, "evidence-P6", 0)["outcome"].tolist() == ["undecided", "reversed"]


def test_a_few_ratings_near_zero_earn_more_than_the_whole_gain(published):
    near = published(PAGE, "why-near-zero", 0).iloc[0]
    assert near["PCF"] < near["UBCF"] / 20
    table = published(PAGE, "why-gain-by-weight")
    cancelled, sound = table.iloc[:2].sum(), table.loc["0.1 or more"]
    assert cancelled["% of ratings"] < 5
    assert cancelled["Part of the gain"] > table["Part of the gain"].sum() > 0
    assert sound["% of ratings"] > 80
    assert sound["UBCF's MAE"] < sound["PCF's MAE"] < 1.05 * sound["UBCF's MAE"]


def test_after_the_repair_the_term_is_a_small_loss(published):
    table = published(PAGE, "why-repair")
    repaired = table.loc["Repaired"]
    assert repaired["UBCF's MAE"] < 1.01 * table.loc["As printed", "PCF's MAE"]
    assert -0.01 < repaired["PCF's gain low"] < repaired["PCF's gain high"] < 0


def test_the_equations_list_films_with_few_voters(published):
    table = published(PAGE, "why-list-contents")
    voters, overshoots = table["Median voters"], table["% that overshoot"]
    assert voters["PCF, equations"] < voters["UBCF, equations"] < 10
    assert 200 < voters["Test ratings"] < min(1000, voters["PCF, prose"])
    assert overshoots["UBCF, equations"] > 90 > overshoots["PCF, equations"]
