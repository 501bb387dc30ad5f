"""The PCF paper under hundreds of readings, which share nearly all their work.

One block of similarities serves every model, and the k nearest users are a prefix of one ordering,
so each larger neighbourhood only adds to the sums of the last.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray
from recdiv.blocks import map_blocks, progress
from recdiv.data.dataset import Dataset
from recdiv.errors import check_choice
from recdiv.models.item_based import IICF
from recdiv.models.neighbours import nearest, predicted_rating
from recdiv.models.ranking import HIDDEN, top_items
from recdiv.models.simple import Random
from recdiv.models.user_based import PCF, UBCF, DivClust
from recdiv.products import product, row_major, sum_rows
from recdiv.study.claims.verdicts import Measurements
from recdiv.study.fold import Fold, Outcome
from recdiv.study.measures import tally
from recdiv.study.multiverse.summary import Choices, combinations
from recdiv.study.protocol import Protocol
from recdiv.study.statistics import resample

ERRORS = ("mae", "rmse")
DIVERSITIES = ("intra_list_diversity", "personal_diversity_error", "diversity_correlation")
OF_LISTS = ("precision", "recall", *DIVERSITIES)
METRICS = {"unseen": OF_LISTS, "test": OF_LISTS, "errors": ERRORS}
RULES = ("votes", "signed", "absolute", "positive")  # votes, or Eq. 2 with each denominator
Key = tuple[Any, ...]  # "errors" or the candidates, then the model, min_common, k and the rule


def pcf_multiverse(
    data: Dataset, choices: Choices, alpha: float = 0.2, seed: int = 0
) -> Measurements:
    """The paper's four models, a shuffled PCF and random lists, under every reading.

    `choices` gives values for `neighbours` (numbers, or "all"), `min_common`, `lists` and
    `denominator`, as `UBCF` takes them with `nearest="users"`; for Div-Clust's `on`; and for the
    protocol's `candidates` and `split`. IICF follows only the list rule and the protocol.
    """
    allowed = {"lists": ("votes", "predicted"), "denominator": RULES[1:]}
    for name, values in (allowed | {"candidates": ("unseen", "test")}).items():
        for value in choices[name]:
            check_choice(name, value, values)
    protocols = {split: Protocol(split=split, seed=seed) for split in choices["split"]}
    by_split = {split: _estimates(data, each, choices, alpha) for split, each in protocols.items()}
    named = {}
    for name, reading in combinations(choices).items():
        found, denominator = by_split[reading["split"]], reading["denominator"]
        rule = "votes" if reading["lists"] == "votes" else denominator
        for model in ("UBCF", "PCF", "PCF, shuffled", "Div-Clust", "IICF", "Random"):
            who = reading["on"] if model == "Div-Clust" else model
            errors: Key = who, reading["min_common"], reading["neighbours"], denominator
            lists = *errors[:-1], rule
            if model in ("IICF", "Random"):
                errors, lists = (model, "predicted"), (model, reading["lists"])
            of_lists = found[reading["candidates"], *lists]
            named[f"{model}, {name}"] = found.get(("errors", *errors), {}) | of_lists
    return Measurements(data, named)


def _estimates(data: Dataset, protocol: Protocol, choices: Choices, alpha: float) -> dict[Key, Any]:
    pooled: dict[Key, Any] = {}  # as we go, since every fold's tallies would fill gigabytes
    for number in progress(range(protocol.n_runs), protocol.n_runs, f"{protocol.split} folds"):
        fold = Fold(*protocol.train_test(data, number), protocol)
        for key, made in _predictions_and_lists(fold, choices, alpha):
            outcome = Outcome(fold)
            outcome.predicted = outcome.lists = made  # each metric reads the one that it is
            for metric in METRICS[key[0]]:
                new = tally(metric, outcome)
                pooled[key, metric] = pooled[key, metric] + new if number else new
    estimates: dict[Key, Any] = {key: {} for key, _ in pooled}
    resampled = resample(list(pooled.values()), protocol.seed)
    for (key, metric), estimate in zip(pooled, resampled, strict=True):
        estimates[key][metric] = estimate
    return estimates


def _predictions_and_lists(fold: Fold, choices: Choices, alpha: float) -> Iterator[tuple[Key, Any]]:
    for rule in ("votes", "predicted"):
        for rival in (IICF(lists=rule), Random()):
            predicts = rule == "predicted" and rival.predicts_ratings
            outcome = Outcome(fold, frozenset(["test items"] + ["ratings"] * predicts)).run(rival)
            yield ("unseen", rival.name, rule), outcome.lists
            yield ("test", rival.name, rule), outcome.test_item_lists
            yield from [(("errors", rival.name, rule), outcome.predicted)] * predicts
    models = {"UBCF": UBCF(), "PCF": PCF(alpha), "PCF, shuffled": PCF(alpha, control="shuffled")}
    models |= {on: DivClust(on=on) for on in choices["on"]}
    models = {name: model.fit(fold.train) for name, model in models.items()}
    for least in choices["min_common"]:
        plain: Any = UBCF(min_common=least).fit(fold.train)
        plain.ratings_by_item = plain.ratings.T.tocsr()
        sweep = partial(_sweep, fold, plain, models, choices["neighbours"])
        blocks = map_blocks(sweep, np.arange(fold.train.n_users))
        for key in list(blocks[0]):
            yield key, np.concatenate([block.pop(key) for block in blocks])


def _sweep(
    fold: Fold, plain: UBCF, models: dict[str, UBCF], sizes: Any, users: IntArray
) -> dict[Key, Any]:
    """Some users' predictions and lists, for every model, neighbourhood and rule."""
    by_ratings, length = plain.rating_similarity(users), fold.protocol.length
    mean, (_, held_out) = fold.train.user_mean[users, None].astype(np.float32), fold.held_out(users)
    # Each user's test items side by side, in the order of ties, so that ranking them is quick.
    is_test = np.full((len(users), fold.train.n_items), HIDDEN, np.float32)
    is_test[held_out] = 0
    tested = top_items(is_test, 1 + fold.test.user_degree[users].max(), plain.tie_order)
    rows, in_order = np.arange(len(users))[:, None], np.arange(tested.shape[1], dtype=np.uint32)

    def use(scores: FloatArray) -> dict[str, Any]:
        among_test = np.where(tested == NO_ITEM, HIDDEN, scores[rows, tested])
        errors, test = scores[held_out], tested[rows, top_items(among_test, length, in_order)]
        unseen = plain.select(users, plain.hide_seen(users, scores), length)
        return {"errors": errors, "test": test, "unseen": unseen}

    made: dict[Key, Any] = {}
    for name, model in models.items():
        similarity = model.combine(by_ratings, users)
        for k, (votes, top, bottom, *negative) in _sums(plain, similarity, users, sizes):
            by_rule = dict.fromkeys(RULES, use(predicted_rating(mean, top, bottom)))
            by_rule["votes"] = use(votes.copy())
            if negative:
                top, against = top + negative[0], negative[1]
                by_rule["signed"] = use(predicted_rating(mean, top, bottom + against))
                by_rule["absolute"] = use(predicted_rating(mean, top, bottom - against))
            for rule, parts in by_rule.items():
                made |= {(kind, name, plain.min_common, k, rule): parts[kind] for kind in parts}
            del made["errors", name, plain.min_common, k, "votes"]
    return made


def _sums(
    plain: Any, similarity: FloatArray, users: IntArray, sizes: Any
) -> Iterator[tuple[Any, list[FloatArray]]]:
    """The votes; Eq. 2's two sums over positive weights; and, if there are any, over negative."""

    def weights(w: FloatArray) -> list[FloatArray]:
        return [w, *[np.maximum(w, 0)] * 2, *[np.minimum(w, 0)] * (2 if w.min() < 0 else 0)]

    finite = sorted(k for k in sizes if k != "all")
    near, weight = nearest(similarity, users, max(finite, default=1), plain.user_tie_order)
    tables = [plain.ratings, *[plain.by_user.deviation, plain.by_user.rated] * 2]
    totals: list[Any] = [None] * len(tables)
    for done, k in zip([0, *finite], finite, strict=False):
        parts = weights(weight[:, :k])
        for n, w in enumerate(parts):
            totals[n] = sum_rows(tables[n], near[:, done:k], w[:, done:], totals[n])
        yield k, totals[: len(parts)]
    if "all" in sizes:
        tables = [plain.ratings_by_item, *[plain.by_item.deviation, plain.by_item.rated] * 2]
        similarity = similarity * (np.arange(len(similarity))[:, None] != users)
        pairs = zip(tables, weights(similarity), strict=False)
        yield "all", [row_major(product(table, w).T) for table, w in pairs]
