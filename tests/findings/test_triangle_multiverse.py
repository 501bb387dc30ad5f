import pytest

PAGE = "beyond/05-triangle-multiverse"
HAMMING, PRECISION = "T2: Hamming distance, TR minus CosRA", "T3: precision, TR minus GR"
SIMILARITY, POPULARITY = "T4: intra-similarity, TR minus HC", "T4: popularity, TR minus HC"
THIRD = "T6: Hamming distance, TR minus side a"
AS_WORDED = "join=nearest; steps=3; rescale=False; correction=absolute-divided; unreached=own order"


@pytest.fixture
def readings(published):
    table = published(PAGE, "multiverse-triangle")
    return table.assign(kept=table.eval("unreached == 'scored' and correction != 'middle'"))


def test_at_least_sixty_readings_give_different_results(readings):
    assert len(readings.filter(like="(mean)").drop_duplicates()) >= 60


def test_lists_work_unless_unreached_items_are_scored(readings):
    assert readings.loc[~readings["kept"], "beats_random"].all()
    worded = readings.query("kept and correction == 'absolute-divided'")
    assert worded["beats_random"].tolist() == [False] * 8
    assert (worded[f"{POPULARITY} (high)"] < -1).all()


def test_the_headline_is_robust_and_needs_no_triangle(published, readings):
    shares = published(PAGE, "multiverse-triangle-verdicts") / len(readings)
    assert (shares.loc[["T2", "T3"], "holds"] > 0.5).all()
    assert (shares.loc[["T2", "T3"], ["inconclusive", "does not hold"]] == 0).all(axis=None)
    assert (shares.loc["T6", ["holds", "does not hold"]] > 1 / 3).all()
    assert shares.loc["T4", "holds"] == 0
    assert shares.loc["T2, side a alone", "holds"] > shares.loc["T2", "holds"]


def test_hamming_distance_falls_with_scored_items_or_a_shared_filling(readings):
    below = readings[f"{HAMMING} (mean)"] < 0
    filled = readings.eval("join == 'together' and unreached == 'shared order'")
    assert below[filled].all()
    assert (filled | readings["kept"])[below].all()
    assert set(readings.query("unreached == 'own order'")["T2"]) == {"holds"}


def test_no_reading_is_much_more_precise_than_global_ranking(readings):
    assert abs(readings[f"{PRECISION} (mean)"].max()) < 0.1
    assert (readings.query("join == 'together'")[f"{PRECISION} (high)"] < -0.25).all()


def test_the_third_dimension_adds_little_and_can_take_much(readings):
    assert readings[f"{THIRD} (high)"].max() < 0.07
    kept = readings.loc[readings["kept"], f"{THIRD} (high)"]
    assert kept.max() < 0
    assert kept.median() < -0.3


def test_the_choices_that_matter(published):
    table = published(PAGE, "multiverse-triangle-explained")
    assert set(table.filter(like="Hamming", axis=0)["Choice"]) == {"unreached"}
    assert table.loc[[PRECISION, SIMILARITY], "Choice"].tolist() == ["join", "correction"]
    assert (table["Combinations"] > 0.25).all()


def test_the_nearest_miss_only_the_comparison_that_no_reading_passes(published, readings):
    nearest = published(PAGE, "multiverse-triangle-nearest")
    assert AS_WORDED in nearest.index
    assert set(nearest["Comparisons"]) == set(readings["comparisons"] - 1)
    hardest = published(PAGE, "multiverse-triangle-hardest")["Readings"]
    assert list(hardest.index[hardest == 0]) == ["T4: TR < HC, Intra-similarity"]


def test_similarity_rises_with_popularity_and_never_falls_below_heat_conductions(readings):
    assert (readings[f"{SIMILARITY} (high)"] > 0).all()
    assert (readings.loc[readings["beats_random"], f"{SIMILARITY} (low)"] > 0).all()
    similarity, popularity = (readings[f"{effect} (mean)"] for effect in (SIMILARITY, POPULARITY))
    assert similarity.corr(popularity, method="spearman") > 0.95
    assert not ((similarity < 0) & (popularity > 0)).any()
