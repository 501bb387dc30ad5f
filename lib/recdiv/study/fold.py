"""One model on one fold: a single pass over its scores, gathering what the metrics need."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recdiv.arrays import NO_ITEM, FloatArray, IntArray, random_stream
from recdiv.blocks import map_blocks
from recdiv.data.dataset import Dataset
from recdiv.metrics import accuracy, diversity
from recdiv.models.base import Model
from recdiv.models.ranking import HIDDEN
from recdiv.study.protocol import Protocol

ABSENT_LINKS = 500_000  # drawn for AUC, and each compared with every test link


@dataclass(eq=False)
class Fold:
    """A split, and what every model's metrics need to know about it."""

    train: Dataset
    test: Dataset
    protocol: Protocol

    @cached_property
    def wanted(self) -> Dataset:
        return accuracy.relevant(self.test, self.protocol.relevant_above(self.test))

    @cached_property
    def past_diversity(self) -> FloatArray:
        return diversity.past_diversity(self.train, self.protocol.item_similarity)

    @cached_property
    def held_out_diversity(self) -> FloatArray:
        """Eq. 5 on the test items, rescaled so that its self-pairs weigh what they do in a list."""
        raw = diversity.past_diversity(self.test, self.protocol.item_similarity)
        n = self.test.user_degree
        return np.where(n > 1, raw * n / np.maximum(n - 1, 1), np.nan) * (
            1 - 1 / self.protocol.length
        )

    @cached_property
    def random_cells(self) -> IntArray:
        """Positions in the users x items matrix, flattened and sorted."""
        cells = self.train.n_users * self.train.n_items
        if cells <= ABSENT_LINKS:
            return np.arange(cells)
        return np.sort(random_stream(self.protocol.seed, "auc").integers(cells, size=ABSENT_LINKS))


class Outcome:
    """What a model made of a fold."""

    def __init__(self, model: Model, fold: Fold) -> None:
        self.fold, self.train, self.test = fold, fold.train, fold.test
        self.model = deepcopy(model).fit(fold.train)
        shape = self.train.n_users, fold.protocol.length
        self.lists = np.full(shape, NO_ITEM, np.int32)
        self.test_item_lists = self.lists.copy()
        self.predicted = np.empty(len(self.test))
        self.wins = np.empty(len(self.test))
        absent = map_blocks(self._score, np.arange(shape[0]), self.model.block_size)
        self.absent_scores = np.concatenate(absent)
        if fold.protocol.candidates == "test":
            self.lists = self.test_item_lists

    def _score(self, users: IntArray) -> FloatArray:
        """Fill in a block's share of everything, and return its sampled absent links' scores."""
        model, protocol, n_items = self.model, self.fold.protocol, self.train.n_items
        scores = model.checked_scores(users)
        first, end = users[0], users[-1] + 1
        ratings = slice(*self.test.seen.indptr[[first, end]])
        held_out = self.test.user[ratings] - first, self.test.item[ratings]
        self.predicted[ratings] = scores[held_out]
        if protocol.rank_clipped and model.predicts_ratings:
            scores = scores.clip(*self.train.scale)
        test_scores = scores[held_out]

        if protocol.candidates == "unseen":
            self.lists[users] = model.select(users, model.hide_seen(users, scores), protocol.length)
        if protocol.candidates == "test" or not protocol.links:
            only_test = np.full_like(scores, HIDDEN)
            only_test[held_out] = test_scores
            self.test_item_lists[users] = model.select(users, only_test, protocol.length)
        if not protocol.links:
            return np.empty(0)

        model.hide_seen(users, scores)[held_out] = HIDDEN
        self.wins[ratings] = accuracy.wins_within_user(test_scores, held_out[0], scores)
        cells = self.fold.random_cells
        ours = cells[slice(*np.searchsorted(cells, [first * n_items, end * n_items]))]
        sampled = scores.ravel()[ours - first * n_items]
        return sampled[sampled != HIDDEN]

    @cached_property
    def clipped(self) -> FloatArray:
        return self.predicted.clip(*self.train.scale)

    @cached_property
    def hits(self) -> np.ndarray:
        return accuracy.true_positives(self.lists, self.fold.wanted)

    @cached_property
    def test_item_hits(self) -> np.ndarray:
        return accuracy.true_positives(self.test_item_lists, self.fold.wanted)

    @cached_property
    def list_diversity(self) -> FloatArray:
        kind = self.fold.protocol.item_similarity
        return diversity.list_diversity(self.lists, self.train.genres, kind)

    @property
    def n_wanted(self) -> IntArray:
        return self.fold.wanted.user_degree
