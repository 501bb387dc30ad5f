"""One model on one fold: a single pass over its scores, gathering what the metrics need."""

from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from recdiv.arrays import NO_ITEM, BoolArray, FloatArray, IntArray, random_stream
from recdiv.data.dataset import Dataset
from recdiv.metrics import accuracy, diversity
from recdiv.models.base import Model
from recdiv.models.naming import fingerprint
from recdiv.models.ranking import HIDDEN
from recdiv.models.reranking import Reranker
from recdiv.study.protocol import Protocol

ABSENT_LINKS = 500_000  # drawn for AUC, and each compared with every test link


@dataclass(eq=False)
class Fold:
    """A split, and what every model's metrics need to know about it."""

    train: Dataset
    test: Dataset
    protocol: Protocol
    _latest: dict[str | None, Model] = field(default_factory=dict)
    _shared: dict[object, Any] = field(default_factory=dict)

    def fitted(self, model: Model) -> Model:
        """A fitted copy. Re-rankers that follow their base model, or each other, share its fit."""
        if isinstance(model, Reranker):
            bare = copy(model)
            base, bare.base = self.fitted(model.base), Model()
            bare = deepcopy(bare)
            bare.base = base
            return bare.fit(self.train)
        key = fingerprint(model)
        if key is None or key not in self._latest:
            self._latest.clear()  # before the next fit needs the memory
            self._latest[key] = deepcopy(model).fit(self.train)
            self._latest[key].share_work(self._shared)
        return self._latest[key]

    @cached_property
    def wanted(self) -> Dataset:
        return accuracy.relevant(self.test, self.protocol.relevant_above(self.test))

    @cached_property
    def past_diversity(self) -> FloatArray:
        return diversity.past_diversity(self.train, self.protocol.item_similarity)

    @cached_property
    def held_out_diversity(self) -> FloatArray:
        length, kind = self.protocol.length, self.protocol.item_similarity
        return diversity.held_out_diversity(self.test, length, kind)

    @cached_property
    def random_cells(self) -> IntArray:
        """Positions in the users x items matrix, flattened and sorted."""
        cells = self.train.n_users * self.train.n_items
        if cells <= ABSENT_LINKS:
            return np.arange(cells)
        return np.sort(random_stream(self.protocol.seed, "auc").integers(cells, size=ABSENT_LINKS))

    def held_out(self, users: IntArray) -> tuple[slice, tuple[IntArray, IntArray]]:
        """The test ratings of some consecutive users, and their cells in those users' scores."""
        ratings = slice(*self.test.seen.indptr[[users[0], users[-1] + 1]])
        return ratings, (self.test.user[ratings] - users[0], self.test.item[ratings])


class Outcome:
    """What was made of a fold. `needs` names the parts that are wanted besides the lists."""

    def __init__(self, fold: Fold, needs: frozenset[str] = frozenset()) -> None:
        self.fold, self.train, self.test, self.needs = fold, fold.train, fold.test, needs
        self.lists = np.full((self.train.n_users, fold.protocol.length), NO_ITEM, np.int32)
        self.test_item_lists = self.lists.copy() if "test items" in needs else self.lists
        self.predicted, self.test_scores, self.wins = np.empty((3, len(self.test)))

    def run(self, model: Model) -> "Outcome":
        model = self.fold.fitted(model)
        absent = model.by_block(partial(self._score, model), np.arange(self.train.n_users))
        self.absent_scores = np.concatenate(absent)
        return self

    def _score(self, model: Model, users: IntArray) -> FloatArray:
        """Fill in a block's share of everything, and return its sampled absent links' scores."""
        protocol, n_items = self.fold.protocol, self.train.n_items
        ratings, held_out = self.fold.held_out(users)
        if "ratings" in self.needs:
            predicted, scores = model.both_scores(users)
            self.predicted[ratings] = predicted[held_out]
        else:
            scores = model.list_scores(users)
        if protocol.rank_clipped and model.predicts_ratings and model.ranks_by_score:
            scores = scores.clip(*self.train.scale)
        test_scores = scores[held_out]

        if protocol.candidates == "unseen":
            self.lists[users] = model.select(users, model.hide_seen(users, scores), protocol.length)
        if protocol.candidates == "test" or "test items" in self.needs:
            only_test = np.full_like(scores, HIDDEN)
            only_test[held_out] = test_scores
            self.test_item_lists[users] = model.select(users, only_test, protocol.length)
        if protocol.candidates == "test":
            self.lists[users] = self.test_item_lists[users]
        if "absent links" not in self.needs:
            return np.empty(0)

        model.hide_seen(users, scores)[held_out] = HIDDEN
        self.test_scores[ratings] = test_scores
        self.wins[ratings] = accuracy.wins_within_user(test_scores, held_out[0], scores)
        cells, first, end = self.fold.random_cells, users[0] * n_items, (users[-1] + 1) * n_items
        sampled = scores.ravel()[cells[slice(*np.searchsorted(cells, [first, end]))] - first]
        return sampled[sampled != HIDDEN]

    @cached_property
    def clipped(self) -> FloatArray:
        return self.predicted.clip(*self.train.scale)

    @cached_property
    def hits(self) -> BoolArray:
        return accuracy.true_positives(self.lists, self.fold.wanted)

    @cached_property
    def test_item_hits(self) -> BoolArray:
        return accuracy.true_positives(self.test_item_lists, self.fold.wanted)

    @cached_property
    def list_diversity(self) -> FloatArray:
        return diversity.list_diversity(self.lists, self.train, self.fold.protocol.item_similarity)

    @property
    def n_wanted(self) -> IntArray:
        return self.fold.wanted.user_degree
