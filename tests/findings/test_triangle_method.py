"""Chapters 13 to 15: the baselines, the three sides and the correction."""

IDEA, SIDES, CORRECTION = "triangle/01-idea", "triangle/02-three-sides", "triangle/03-correction"
PRECISION, POPULARITY = "Precision ↑", "Popularity ↓"


def test_five_baselines_favour_hits_and_heat_conduction_pays_for_avoiding_them(published):
    table = published(IDEA, "triangle-baselines")
    five, heat, random = table.drop(["HC", "Random"]), table.loc["HC"], table.loc["Random"]
    assert (five[POPULARITY] > 3 * random[POPULARITY]).all()
    assert heat[f"{POPULARITY} high"] < random[f"{POPULARITY} low"]
    assert random[f"{PRECISION} high"] < heat[f"{PRECISION} low"]
    assert heat[PRECISION] < five[PRECISION].min() / 2


def test_eves_list_is_the_one_worked_by_hand(published):
    table = published(SIDES, "triangle-example-list").round(2)
    assert table.to_numpy().tolist() == [
        ["A", 2.55, "C", 0.86],
        ["C", 1.58, "A", 0.36],
        ["B", 0, "B", 0],
    ]


def test_the_neighbours_share_less_and_rated_less_than_most(published):
    table = published(SIDES, "triangle-sample-cluster")
    assert (table.loc["The cluster they join"] < table.loc["All other users"]).all()


def test_the_chain_rests_on_single_moves_and_reaches_little(published):
    count = published(SIDES, "triangle-sample-chain")["Count"]
    assert count["Moves seen only once"] > 0.9 * count["Distinct moves"]
    assert count["Unseen films reached"] < 0.1 * count["Unseen films"]


def test_the_list_is_not_in_order_of_size(published):
    table = published(SIDES, "triangle-sample-list")
    assert table["Triangle"].mean() < 0.5
    first, last = table[["a", "b", "c"]].to_numpy()[[0, -1]]
    assert (first < last).all()
    assert first.sum() < last.sum() / 2


def test_the_correction_is_the_rule(published):
    table = published(CORRECTION, "triangle-cases")
    forms = table.loc["A triangle forms"]
    assert (forms.filter(like="high") < 50).all()
    assert forms["Listed, as worded high"] < forms["All candidates low"]
    shrinks = table.loc["c must shrink"]
    assert shrinks["Listed, as worded low"] > shrinks["All candidates high"]


def test_the_chain_reaches_a_small_part_of_the_catalogue(published):
    count = published(CORRECTION, "triangle-candidates")["Count"]
    assert count["A user's candidates, on average"] < count["All items"] / 4


def test_every_side_takes_part_and_none_decides(published):
    table = published(CORRECTION, "triangle-side-shares")
    assert (table[["As worded high", "Workable high"]] < 70).all(axis=None)
    alone = table.loc[["a alone", "b alone", "c alone"]]
    assert alone["Workable low"].max() < alone["Workable high"].min()
    assert alone.loc["c alone", "As worded low"] > alone["As worded high"].drop("c alone").max()
    assert alone.loc["b alone", "As worded low"] < table.loc["Random order", "As worded"]
