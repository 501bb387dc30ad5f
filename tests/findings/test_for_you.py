PAGE = "start/for-you"


def test_every_list_but_the_random_one_holds_well_known_films(published):
    ratings = published(PAGE, "you-described")["Ratings per film"].drop("Your films")
    assert (ratings.drop("Random") > 10 * ratings["Random"]).all()


def test_the_list_follows_the_dial_and_loses_half_its_films_at_either_end(published):
    dial = published(PAGE, "you-dial-range")
    middle = dial.loc[0.06:0.30, "Reached"]
    assert len(middle) == 13
    assert (abs(middle - middle.index) < 0.005).all()
    assert (dial["Kept"].iloc[[0, -1]] <= 5).all()
