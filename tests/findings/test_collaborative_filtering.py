PAGE = "pcf/02-collaborative-filtering"


def test_one_user_gets_a_bad_list_and_a_good_one(published):
    bad, good = (published(PAGE, f"pcf-one-user-{each}") for each in ("equations", "prose"))
    assert len(bad) == 10
    assert (bad["score"] > 18).all()
    assert bad["voters"].median() < 5
    assert (good["voters"] > 50).all()
    assert good["hit"].sum() == 1


def test_only_the_prose_beats_random_and_it_trails_the_most_popular(published):
    table = published(PAGE, "pcf-two-readings")
    low, high = table["Precision low"], table["Precision high"]
    assert (high[["UBCF, equations", "UBCF, absolute"]] < low["Random"] / 5).all()
    assert low["UBCF, prose"] > 5 * high["Random"]
    assert high["UBCF, prose"] < low["Most popular"]
    assert table.loc["UBCF, absolute", "Voters"] < 3


def test_wild_predictions_are_rare_but_fill_the_lists(published):
    wild = published(PAGE, "pcf-wild")["Wild, %"]
    assert wild["Hidden ratings"] < 1
    assert wild["Items on the lists"] > 50
