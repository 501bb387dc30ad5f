"""The table of claims, what is measured for it, and a run's parameters."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import literal
import made_up
import recdiv as rd
from recdiv.metrics.diversity import past_diversity
from recdiv.study.claims import CLAIMS, measurements
from recdiv.study.replication import Replication
from recdiv.study.settings import Study, thinned

RATINGS, ITEMS = made_up.frames(users=40, items=70, density=0.3)
DATA = rd.Dataset.from_frames(RATINGS, ITEMS)
ROWS = [
    *product([f"P{n}" for n in range(1, 13)], ["equations", "prose"]),
    *product([f"T{n}" for n in range(1, 10)], ["as worded", "workable"]),
]
ON_MOVIELENS = {"T1": "neither", "T4": "MovieLens 100K", "T5": "MovieLens 1M"}
OF_TR = ["T2", "T3", "T4", "T5", "T6", "T7", "T8"]


@pytest.mark.parametrize(
    ("data", "untested"),
    [
        (DATA, {}),
        (replace(DATA, timestamp=None), dict.fromkeys(OF_TR, "no timestamps")),
        (rd.Dataset.from_frames(RATINGS, ITEMS.assign(title="A book")), {"T7": "decade"}),
        (
            rd.Dataset.from_frames(RATINGS.drop(columns="rating"), ITEMS, clicks=True),
            {f"P{n}": "only clicks" for n in range(2, 13)},
        ),
    ],
    ids=["whole", "no times", "no years", "clicks"],
)
def test_each_claim_and_reading_has_a_verdict_or_the_reason_for_none(data, untested):
    findings, untested = Replication(Study(data)).findings, ON_MOVIELENS | untested
    assert [(each.claim.id, each.reading) for each in findings] == ROWS
    for finding in findings:
        if finding.claim.id in untested:
            assert finding.verdict == "not tested"
            assert untested[finding.claim.id] in finding.obstacle
        else:
            assert len(finding.rows) == len(finding.claim.comparisons)
            assert np.isfinite(finding.evidence[["mean", "low", "high"]]).all(axis=None)


def test_the_table_holds_the_experiments_that_a_reader_would_run():
    findings = Replication(Study(DATA, alpha=0.6, seed=2), ["P10", "T3"]).findings
    assert len(findings) == 4
    for finding, lists in zip(findings, ["predicted", "votes"], strict=False):
        results = rd.compare([rd.PCF(0.6, lists=lists), rd.UBCF(lists=lists)], DATA, seed=2)
        gap = results.difference("PCF", "UBCF", "personal_diversity_error")
        assert finding.rows[0][2].row() == pytest.approx(gap.row())
    for finding, correction in zip(findings[2:], ["absolute-divided", "middle"], strict=True):
        models = {"GR": rd.GlobalRanking(), "TR": rd.Triangle(correction=correction)}
        gap = rd.compare(models, DATA, "triangle", seed=2).difference("GR", "TR", "auc")
        assert finding.rows[0][2].row() == pytest.approx(gap.row())


def test_tr_is_judged_on_each_data_set_that_has_times():
    second = replace(made_up.dataset(), name="second")
    for other, names in (
        (second, ["second", DATA.name]),
        (replace(second, timestamp=None), [DATA.name]),
    ):
        finding = Replication(Study(DATA, second=other), ["T2"]).findings[0]
        assert finding.evidence["data"].unique().tolist() == names
        assert Study(DATA, second=other).small.name == names[0]


def test_the_link_count_is_the_papers(ml_100k):
    assert [f.verdict for f in Replication(Study(ml_100k), ["T1"]).findings] == ["holds"] * 2


def counted_user_based(ratings):
    """Eq. 1 makes three products for each common item; Eq. 2 two for each vote on each item."""
    active = [own for own in ratings if own]
    learning = sum(3 for first in active for second in active for item in first if item in second)
    return np.array([learning, sum(2 for _ in active for voter in active for _ in voter)])


def test_operation_counts_are_those_of_counted_loops():
    train = DATA.subset(DATA.user != 3)
    ratings, users = list(literal.ratings_of(train).values()), range(train.n_users)
    diversities = sum(train.genres[item].sum() for own in ratings for item in own)
    gaps = sum(3 for _ in users for _ in users)
    segment = rd.DivClust().fit(train).segment
    apart = [[own for own, at in zip(ratings, segment, strict=True) if at == s] for s in (0, 1)]
    pairs = sum(3 for own in ratings for _ in own for _ in own)
    votes = sum(2 for own in ratings for _ in range(train.n_items) for _ in list(own)[:20])
    for model, expected in [
        (rd.UBCF(), counted_user_based(ratings)),
        (rd.PCF(), counted_user_based(ratings) + np.array([diversities + gaps, 0])),
        (rd.DivClust(), sum(map(counted_user_based, apart)) + np.array([diversities, 0])),
        (rd.IICF(20), [pairs, votes]),
        (rd.SVD(8, 3), [sum(5 * 8 for _ in range(3) for _ in train.rating), 40 * 70 * 8]),
    ]:
        assert list(measurements.operations(model, train)) == list(expected)
    with pytest.raises(rd.RecdivError, match="EASE"):
        measurements.operations(rd.EASE(), train)


def histories(chosen):
    """Item i has genre i % 5 alone."""
    rows = [(user, item, 1 + item % 4) for user, items in enumerate(chosen) for item in items]
    return made_up.from_rows(rows, dict(enumerate(made_up.GENRES * 40)))


def p1(data):
    return CLAIMS["P1"].judge(measurements.stability(data))[0].verdict


def test_p1_finds_specialists_among_omnivores():
    assert p1(histories([range(0, 100, 5), range(20)] * 50)) == "holds"


def test_p1_is_not_fooled_by_the_length_of_a_history():
    rng = np.random.default_rng(0)
    data = histories(rng.choice(200, size, replace=False) for size in [4, 100] * 150)
    assert np.corrcoef(data.user_degree, past_diversity(data))[0, 1] > 0.5
    assert p1(data) == "inconclusive"


def test_p1_fails_when_one_half_is_varied_only_if_the_other_is_not():
    assert p1(histories([[0, 5, 10, 1]] * 60)) == "does not hold"


def test_p6_holds_on_ratings_in_which_diversity_does_tell_taste():
    """Specialists and omnivores disagree about every item, and rate too few for a sure Eq. 1."""
    rng, rows = np.random.default_rng(0), []
    for user in range(600):
        omnivore = user % 2
        pool = np.arange(120) if omnivore else np.arange(user // 2 % 2, 120, 2)
        for item in rng.choice(pool, 10, replace=False):
            rows.append((user, item, rng.integers(1, 4) + (item // 2 % 2 == omnivore) * 2))
    data = made_up.from_rows(rows, dict(enumerate(["a|b|c|d", "e|f|g|h"] * 60)))
    models = {"UBCF": rd.UBCF(neighbours=15), "PCF": rd.PCF(1, neighbours=15)}
    models["PCF, shuffled"] = rd.PCF(1, neighbours=15, control="shuffled")
    assert CLAIMS["P6"].judge(rd.compare(models, data, only="mae"))[0].verdict == "holds"


@pytest.mark.parametrize("cells", [300, 5000, 40_000])
def test_thinning_keeps_whole_users_and_nearly_fills_the_room(cells):
    data = made_up.dataset(users=300, items=400, density=0.03)
    part = thinned(data, cells)
    assert 0.7 * cells < part.n_users * part.n_items <= cells
    theirs = data.to_frame().query("user in @part.users").reset_index(drop=True)
    pd.testing.assert_frame_equal(part.to_frame(), theirs)
    assert (part.name, part.threshold) == (f"{part.n_users} users of {data.name}", 3)
    assert thinned(data, 300 * 400) is data


@pytest.fixture
def folder(tmp_path):
    RATINGS.to_csv(tmp_path / "ratings.csv", index=False)
    ITEMS.to_csv(tmp_path / "items.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("nothing", [None, "", "None"])
def test_a_parameter_left_empty_names_nothing(folder, nothing):
    study = Study.open(folder, second_dataset=nothing, other_datasets=nothing, model=nothing)
    assert (study.datasets, study.own_models) == ([study.data], {})


def test_a_study_opens_what_its_parameters_name(folder):
    study = Study.open(folder, 1, 3, None, {"threshold": 4}, "sample", "PCF(0.5)")
    assert (study.data.threshold, study.others[0].threshold) == (4, 3)
    assert study.own_models == {"PCF (yours)": rd.PCF(0.5)}


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"alpha": "0.2"}, "alpha"),
        ({"seed": 1.5}, "seed"),
        ({"read_options": "clicks"}, "read_options"),
        ({"other_datasets": 3}, "other_datasets"),
        ({"dataset": DATA, "second_dataset": DATA}, "two of the data sets"),
        ({"dataset": rd.example()}, "needs 10 users or more, and the example has 5"),
    ],
)
def test_bad_parameters_are_named(parameters, named):
    with pytest.raises(rd.RecdivError, match=named):
        Study.open(**parameters)
