"""Chapters 19 and 20: the main experiment and the verdicts."""

import pytest

RESULTS, CONCLUSION = "triangle/07-results", "triangle/08-conclusion"
WORDED, WORKABLE = "TR, as worded", "TR, workable"


def exceptions(published, claim, *columns):
    evidence = published(RESULTS, f"evidence-{claim}", 0)
    assert len(evidence)
    return evidence.query("outcome != 'holds'")[[*columns, "outcome"]].to_numpy().tolist()


def clearly_above(table, metric, first, second):
    return table.loc[first, f"{metric} low"] > table.loc[second, f"{metric} high"]


@pytest.mark.parametrize("number", [2, 3])
def test_both_readings_work_and_as_worded_pays_more_for_more_variety(published, number):
    accuracy = published(RESULTS, f"triangle-table-{number}-accuracy")
    precision = accuracy["Precision ↑"]
    assert (precision[[WORDED, WORKABLE]] > 5 * precision["Random"]).all()
    assert clearly_above(accuracy, "Precision ↑", WORKABLE, WORDED)
    variety = published(RESULTS, f"triangle-table-{number}-diversity")
    assert clearly_above(variety, "Hamming distance ↑", WORDED, WORKABLE)
    assert clearly_above(variety, "Intra-similarity ↓", WORKABLE, WORDED)
    assert clearly_above(variety, "Popularity ↓", WORKABLE, WORDED)


def test_the_bargain_holds_but_for_the_workable_reading_against_global_ranking(published):
    assert exceptions(published, "T2") == []
    assert exceptions(published, "T3", "reading", "data", "first", "metric") == [
        ["workable", "ml-100k", "GR", "precision", "undecided"],
        ["workable", "ml-100k", "GR", "recall", "reversed"],
    ]


def test_random_lists_pass_both_halves(published):
    verdicts = published(RESULTS, "triangle-random-stand-in")["Verdict"]
    assert verdicts.str.startswith("holds").tolist() == [True, True]


def test_nothing_contradicts_the_account_of_the_baselines(published):
    assert exceptions(published, "T9", "data", "first", "metric") == [
        ["ml-100k", "GR", "auc", "undecided"]
    ]


def test_against_heat_conduction_the_pattern_breaks_on_diversity(published):
    assert exceptions(published, "T4", "reading", "metric") == [
        ["as worded", "intra_similarity", "reversed"],
        ["workable", "hamming", "reversed"],
        ["workable", "intra_similarity", "reversed"],
    ]
    far = published(RESULTS, "evidence-T5", 0).query("metric in ['intra_similarity', 'popularity']")
    assert far["outcome"].tolist() == ["reversed"] * 4


@pytest.mark.parametrize(("number", "times"), [(2, 2), (3, 1.5)])
def test_intra_similarity_is_far_above_heat_conductions(published, number, times):
    similarity = published(RESULTS, f"triangle-table-{number}-diversity")["Intra-similarity ↓"]
    assert (similarity[[WORDED, WORKABLE]] > times * similarity["HC"]).all()


def test_the_verdicts_that_the_conclusion_weighs(published):
    table = published(CONCLUSION, "triangle-verdicts", 2)
    assert table["verdict"].unstack()[["as worded", "workable"]].T.to_dict("list") == {
        "T1": ["holds", "holds"],
        "T2": ["holds", "holds"],
        "T3": ["holds", "partly holds"],
        "T4": ["partly holds", "partly holds"],
        "T5": ["does not hold", "partly holds"],
        "T6": ["holds", "does not hold"],
        "T7": ["does not hold", "holds"],
        "T8": ["partly holds", "partly holds"],
        "T9": ["partly holds", "partly holds"],
    }
    assert table["no_better_than_random"].isna().all()
    assert (table.loc["T9", "reversed"] == 0).all()
