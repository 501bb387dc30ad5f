PAGE = "triangle/04-theorems"
HAMMING, SIMILARITY, PRECISION = "Hamming distance ↑", "Intra-similarity ↓", "Precision ↑"
BOTH = ["TR, as worded", "TR, workable"]


def test_only_a_walk_of_one_step_leaves_the_margin(published):
    others = published(PAGE, "evidence-T8", 0).query("outcome != 'holds'")
    assert others[["reading", "first", "metric", "outcome"]].to_numpy().tolist() == [
        ["as worded", "TR, 1 step", "intra_similarity", "reversed"],
        ["workable", "TR, 1 step", "intra_similarity", "undecided"],
    ]
    assert others["low"].iloc[0] > 0.2


def test_only_the_workable_hamming_distance_contradicts_theorem_1(published):
    others = published(PAGE, "evidence-T6", 0).query("outcome != 'holds'")
    assert others[["reading", "metric", "outcome"]].to_numpy().tolist() == [
        ["workable", "hamming", "reversed"]
    ]
    assert others["low"].item() > -0.02


def test_true_genres_raise_hamming_distance_but_hardly_lower_similarity(published):
    table = published(PAGE, "triangle-ablation")
    true, shuffled = table.loc[BOTH], published(PAGE, "triangle-shuffled-genres").loc[BOTH]
    alone = table.loc["Side a alone", SIMILARITY]
    assert (alone - shuffled[SIMILARITY] > 0.75 * (alone - true[SIMILARITY])).all()
    assert (true[f"{HAMMING} low"] > shuffled[f"{HAMMING} high"]).all()


def test_side_a_alone_is_the_most_precise(published):
    table = published(PAGE, "triangle-ablation")
    assert (
        table.loc[BOTH, f"{PRECISION} high"] < table.loc["Side a alone", f"{PRECISION} low"]
    ).all()


def test_lists_change_even_where_their_diversity_does_not(published):
    others = published(PAGE, "evidence-T7", 0).query("outcome != 'holds'")
    assert others[["reading", "outcome"]].to_numpy().tolist() == [["as worded", "reversed"]]
    assert (published(PAGE, "triangle-replaced") > 30).all(axis=None)
