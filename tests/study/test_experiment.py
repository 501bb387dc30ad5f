from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import literal
import made_up
import recdiv as rd

FRAMES = made_up.frames(users=90, items=40)
DATA = rd.Dataset.from_frames(*FRAMES)


@pytest.mark.parametrize("lists", ["votes", "predicted"])
def test_evaluate_equals_a_loop_over_folds_through_the_public_methods(lists):
    errors, precisions, among_test, recalls = [], [], [], []
    for fold in range(5):
        train, test = rd.Protocol().train_test(DATA, fold)
        model, test = rd.PCF(lists=lists).fit(train), test.to_frame()
        test["predicted"] = model.predict(test["user"], test["item"], clip=False)
        errors.append(test)
        ranked = model.recommend(40)
        for user in DATA.users:
            own = test[test["user"] == user]
            wanted = set(own.loc[own["rating"] > 3, "item"])
            order = ranked.loc[ranked["user"] == user, "item"]
            hits = len(wanted & set(order[:4]))
            precisions.append(hits / 4)
            among_test.append(len(wanted & set(order[order.isin(own["item"])][:4])) / 4)
            recalls += [hits / len(wanted)] if wanted else []
    tested = pd.concat(errors)
    error, clipped = (
        tested["rating"] - p for p in (tested["predicted"], tested["predicted"].clip(1, 5))
    )
    table = rd.evaluate([rd.PCF(lists=lists)], DATA, length=4).set_index("metric")
    expected = {
        "mae": error.abs().mean(),
        "rmse": (error**2).mean() ** 0.5,
        "mae_clipped": clipped.abs().mean(),
        "precision": fmean(precisions),
        "precision_test_items": fmean(among_test),
        "recall": fmean(recalls),
    }
    assert table["mean"][list(expected)].to_dict() == approx(expected)
    assert table.loc["recall", "note"].endswith(f"{450 - len(recalls)} of 450 cases")
    only_test = rd.compare([rd.PCF(lists=lists)], DATA, length=4, candidates="test")
    assert only_test.estimate("PCF", "precision").mean == approx(fmean(among_test))


def test_both_aucs_equal_all_pairs_of_test_and_absent_links():
    results = rd.compare([rd.CosRA()], DATA, "triangle", first=1)
    train, test = results.protocol.train_test(results.data)
    assert len(train) + len(test) == (DATA.rating >= 3).sum()
    scores, absent = (
        rd.CosRA().fit(train).score(np.arange(train.n_users)),
        results.data.seen.toarray() == 0,
    )

    def wins(score, others):
        return np.mean((score > others) + (score == others) / 2)

    links = list(zip(test.user, test.item, strict=True))
    assert results.estimate("CosRA", "auc").mean == approx(
        fmean(wins(scores[x], scores[absent]) for x in links)
    )
    within = fmean(wins(scores[u, i], scores[u][absent[u]]) for u, i in links)
    assert results.estimate("CosRA", "auc_within_user").mean == approx(within)


def test_held_out_diversity_is_that_of_distinct_pairs_on_a_lists_footing():
    results = rd.compare([rd.EASE()], DATA, first=1, length=4)
    test = literal.ratings_of(results.protocol.train_test(DATA)[1])
    user = next(u for u, own in test.items() if len(own) == 3)
    held_out = (1 - literal.eq11(test[user], DATA.genres) / 3) * 3 / 4
    listed = literal.eq5(results.lists("EASE")[user], DATA.genres)
    assert results.per_user("EASE", "held_out_diversity_error")[0, user] == approx(
        abs(held_out - listed)
    )


def test_only_the_seed_changes_the_numbers(monkeypatch):
    models = [rd.PCF(), rd.SVD(), rd.DiversityMatched()]
    first = rd.evaluate(models, DATA)
    monkeypatch.setenv("RECDIV_THREADS", "5")
    shuffled = rd.Dataset.from_frames(*(frame.sample(frac=1, random_state=0) for frame in FRAMES))
    assert_frame_equal(rd.evaluate(models, shuffled), first, check_exact=True)
    assert (rd.evaluate(models, DATA, seed=1)["mean"] != first["mean"]).mean() > 0.7
    assert not hasattr(models[0], "data")


def test_an_own_split_may_hold_new_users_and_counts_them():
    ratings, items = FRAMES
    is_test = (np.arange(len(ratings)) % 4 == 0) | (ratings["user"] == 100)
    train, test = rd.Dataset.from_frames(ratings[~is_test], items), ratings[is_test]
    table = rd.evaluate([rd.UBCF()], train, test=test).set_index("metric")
    known = test["user"].isin(train.users)
    predicted = rd.UBCF().fit(train).predict(test["user"][known], test["item"][known])
    errors = [*abs(test["rating"][known] - predicted), *abs(test["rating"][~known] - train.mean)]
    assert table.loc["mae_clipped", "mean"] == approx(fmean(errors), rel=1e-5)
    assert table.loc["personal_diversity_error", "note"].endswith("1 of 90 cases")
    assert (table.loc[table.isna().any(axis=1), "note"] != "").all()
    linked = rd.compare([rd.CosRA()], train, "triangle", test=test)
    assert linked.runs["CosRA"][0].metrics["auc"].sums[0].sum() == (test["rating"] >= 3).sum()


def test_a_rating_of_zero_is_a_rating_and_the_threshold_follows_the_scale():
    data = made_up.dataset(scale=(0, 10))
    results = rd.compare([rd.UBCF()], data, length=25, candidates="test")
    assert results.estimate("UBCF", "precision").mean * 25 * 5 * data.n_users == approx(
        (data.rating > 5).sum()
    )
    assert sum(run.metrics["mae"].sums[0].sum() for run in results.runs["UBCF"]) == len(data)


def test_models_that_share_a_class_are_named_by_what_differs():
    results = rd.compare([rd.PCF(0.1), rd.PCF(), rd.MMR(), rd.UBCF(), rd.UBCF()], DATA, first=1)
    assert results.models == ["PCF(alpha=0.1)", "PCF(alpha=0.2)", "MMR(EASE)", "UBCF #1", "UBCF #2"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"protocol": "pfc"}, "pfc"),
        ({"lenght": 5}, "lenght"),
        ({"folds": 1}, "folds"),
        ({"models": [rd.PCF]}, "not a model"),
        ({"models": "PCF"}, "not a model"),
        ({"models": []}, "at least one"),
        ({"data": FRAMES[0]}, "Dataset"),
        ({"split": "time"}, "time"),
        ({"only": ["nDCG"]}, "nDCG"),
        ({"metrics": ["ndcg"]}, "only="),
        ({"metrics": {"ndcg": len}}, "already"),
        ({"metrics": {"mine": lambda *_: 0.5}}, "'mine' must return a number for each"),
        ({"metrics": {"mine": lambda *_: ["a"] * 90}}, "'mine' must return a number for each"),
        ({"metrics": {"mine": lambda *_: [np.inf] * 90}}, "infinity"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(rd.RecdivError, match=named):
        rd.evaluate(**{"models": [rd.PCF()], "data": DATA} | arguments)


@pytest.mark.parametrize(
    ("ask", "named"),
    [
        (lambda r: r.per_user("PFC", "mae"), "PFC"),
        (lambda r: r.per_user("PCF", "mea"), "mea"),
        (lambda r: r.per_user("PCF", "gini"), "all the lists"),
        (lambda r: r.by_fold("PFC", "mae"), "PFC"),
        (lambda r: r.by_fold("EASE", "mae"), "metric of EASE"),
        (lambda r: r.difference("PCF", "ease", "ndcg"), "ease"),
        (lambda r: r.lists("PCF", 2), "fold"),
        (lambda r: r.table(["mea"]), "mea"),
        (lambda r: r.estimate("PCF", "mae", users=[4]), "True or False"),
        (lambda r: r.estimate("PCF", "mae", users=np.ones(90, int)), "True or False"),
        (lambda r: r.add_metrics({"ndcg": lambda *_: np.ones(90)}), "already"),
    ],
)
def test_a_wrong_question_to_the_results_is_named(ask, named):
    with pytest.raises(rd.RecdivError, match=named):
        ask(rd.compare([rd.PCF(), rd.EASE()], DATA, first=2))


def test_an_estimate_over_some_users_is_theirs_alone():
    results, some = rd.compare(rd.EASE(), DATA, length=5), DATA.users.isin([104, 107, 120])
    theirs = results.per_user("EASE", "popularity")[:, some]
    estimate = results.estimate("EASE", "popularity", users=some)
    assert estimate.mean == approx(theirs.mean())
    assert estimate.folds == approx(theirs.mean(axis=1))
    assert estimate.low < estimate.mean < estimate.high


def test_an_own_metric_gets_the_same_paired_intervals_and_can_harm_nothing():
    def my_recall(lists, train, test):
        assert len(train) + len(test) == len(DATA)
        wanted = [{i for i, r in own.items() if r > 3} for own in literal.ratings_of(test).values()]
        pairs = zip(wanted, lists.tolist(), strict=True)
        lists[:] = 0
        return [len(own & set(listed)) / len(own) if own else np.nan for own, listed in pairs]

    own = {"mine": my_recall, "again": my_recall}
    results = rd.compare([rd.EASE(), rd.PCF()], DATA, length=5, only="recall", metrics=own)
    assert results.metrics == ["recall", "mine", "again"]
    ours = results.difference("EASE", "PCF", "recall").row()
    assert results.difference("EASE", "PCF", "again").row() == approx(ours)
    note = results.table("recall")["note"][0].partition(", ")[2]
    assert results.table("mine")["note"][0] == f"without users given NaN, {note}"


def test_asking_for_fewer_metrics_changes_none():
    models = [rd.PCF(), rd.IICF(), rd.MMR(rd.SVD())]
    everything = rd.compare(models, DATA, first=2)
    for metric in ("mae", "ndcg", "recall_test_items"):
        assert_frame_equal(
            rd.evaluate(models, DATA, first=2, only=metric), everything.table(metric)
        )


def test_rank_clipped_ties_all_that_reach_the_top_of_the_scale():
    model, (train, _) = rd.UBCF(lists="predicted"), next(rd.folds(DATA))
    lists = rd.compare(model, DATA, first=1, length=3, rank_clipped=True).lists("UBCF")
    scores = model.fit(train).score(np.arange(90)).clip(1, 5)
    for user, listed in enumerate(lists):
        unseen = [i for i in model.tie_order if i not in train.item[train.user == user]]
        assert listed.tolist() == sorted(unseen, key=lambda i: -scores[user, i])[:3]
