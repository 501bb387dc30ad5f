"""The seven steps put together, and ways to look inside them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from recdiv.arrays import FloatArray, IntArray, random_stream
from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError, check_choice, check_number
from recdiv.models.base import Model, is_built_in
from recdiv.models.triangle import area, chain, clusters, sides
from recdiv.products import columns, product, row_major

SHARED_CELLS = 30_000_000  # 240 MB of side a


@dataclass
class Triangle(Model):
    """TR (Cai et al. 2018), reconstructed from the prose: items rank by the area of a triangle.

    Its sides join user and item (a), item and category (b), and user and category (c).

    Args:
        third: "genre", "decade" or a column of the catalogue; two of them, whose areas are summed;
            or None, to rank by side a alone.
        steps: how far the Markov chain is walked.
        n_clusters: k; by default the number of distinct overlaps with the target.
        join: the target joins the "nearest" cluster of the others, or is clustered "together".
        rescale: whether each side is first divided by its greatest length for that user.
        correction: where no triangle forms, the area with c at the "middle" of the lengths that
            close it, divided by x; Heron's with "absolute" factors; or "absolute-divided" by x.
        keep_unreached: an item that the chain never reaches (a = 0) scores 0, unless this lets it
            keep the area that absolute factors give it.
        fill: items that score 0 fill a short list in each user's "own" order, or a "shared" one.
    """

    third: str | tuple[str, str] | None = "genre"
    steps: int = 3
    n_clusters: int | None = None
    join: str = "nearest"
    rescale: bool = False
    correction: str = "middle"
    keep_unreached: bool = False
    fill: str = "own"

    def __post_init__(self) -> None:
        third: Any = self.third
        is_pair = isinstance(third, tuple) and [isinstance(t, str) for t in third] == [True, True]
        if not (third is None or isinstance(third, str) or is_pair):
            raise RecdivError(f"third must be an attribute, a tuple of two or None, not {third!r}")
        check_number("steps", self.steps, 1, whole=True)
        if self.n_clusters is not None:
            check_number("n_clusters", self.n_clusters, 1, whole=True)
        check_choice("join", self.join, clusters.JOINS)
        check_choice("rescale", self.rescale, (False, True))
        check_choice("correction", self.correction, area.CORRECTIONS)
        check_choice("keep_unreached", self.keep_unreached, (False, True))
        check_choice("fill", self.fill, ("own", "shared"))

    @property
    def dimensions(self) -> tuple[str, ...]:
        return (self.third,) if isinstance(self.third, str) else self.third or ()

    def fit(self, data: Dataset) -> Self:
        self._categories = {name: sides.item_categories(data, name) for name in self.dimensions}
        self._history = data.item[data.time_order(self.seed)].astype(np.uint32)
        self._walked: dict[bytes, Any] | None = None
        self._fill_start = random_stream(self.seed, "fill").choice(data.n_items, data.n_users)
        self._ratings = data.positive_rating
        self._rating_sum: Any = np.bincount(data.item, self._ratings, data.n_items)
        self._active = np.flatnonzero(data.user_degree)
        self._draws = random_stream(self.seed, "k-means").random(2 * data.n_users)
        return self

    def score(self, users: IntArray) -> FloatArray:
        walked = self._side_a(users)
        areas = [self._area(*self._sides(users, walked, name)) for name in self.dimensions]
        return sum(areas[1:], areas[0]) if areas else walked

    def select(self, users: IntArray, scores: FloatArray, n: int) -> IntArray:
        lists = super().select(users, scores, n)
        short = (np.take_along_axis(scores, lists, axis=1) == 0).any(axis=1) & (self.fill == "own")
        # Each user enters the seeded order of ties at a place of their own.
        place = np.argsort(self.tie_order) + self._fill_start[users[short], None]
        filled = np.where(scores[short] == 0, -1 - place % self.data.n_items, scores[short])
        lists[short] = super().select(users[short], filled, n)
        return lists

    def share_work(self, store: dict[object, Any]) -> None:
        """Side a is most of the work, and is the same under every reading of the triangle."""
        if is_built_in(self) and self.data.n_users * self.data.n_items < SHARED_CELLS:
            walk = self.steps, self.n_clusters, self.join, self.seed
            if store.get("walk") != walk:
                store.update(walk=walk, walked={})
            self._walked = store["walked"]

    def sides(self, users: IntArray, third: str | None = None) -> tuple[FloatArray, ...]:
        """a, b and c, each shaped like `score(users)`. `third` picks one of two dimensions."""
        self._fitted_data()
        if not self.dimensions:
            raise RecdivError("with third=None there are no triangles: the score is side a")
        third = third or self.dimensions[0]
        check_choice("third", third, self.dimensions)
        return self._sides(users, self._side_a(users), third)

    def triangles(self, user: Any, third: str | None = None) -> pd.DataFrame:
        """A row an item: item, a, b, c, forms, x, raw_area (Heron's, uncorrected), area, seen."""
        target = self._position(user)
        a, b, c = (side[0] for side in self.sides(target, third))
        return pd.DataFrame({"item": self.data.items, "a": a, "b": b, "c": c}).assign(
            forms=area.forms_triangle(a, b, c),
            x=area.scale_factor(a, b, c),
            raw_area=area.heron(a, b, c),
            area=self._area(a, b, c),
            seen=self.data.seen[target].toarray()[0] > 0,
        )

    def clusters(self, user: Any) -> pd.DataFrame:
        """A row for each other user with a link: user, common, different, cluster, with_target."""
        target = self._position(user)
        common = self._overlaps(target)[0]
        others, cluster, own = self._cluster(target[0], common)
        x, y = clusters.user_points(common[others], self.data.user_degree[others])
        points = pd.DataFrame({"user": self.data.users[others], "common": x, "different": y})
        return points.assign(cluster=cluster, with_target=cluster == own)

    def transitions(self, user: Any) -> pd.DataFrame:
        """The chain of the user's cluster, a row a move: item, next, count, probability."""
        target = self._position(user)
        x, y, share = self._chain(target[0], self._overlaps(target)[0])
        moves = pd.DataFrame({"item": self.data.items[x], "next": self.data.items[y], "p": share})
        by_move = moves.groupby(["item", "next"], as_index=False)
        return by_move.agg(count=("p", "size"), probability=("p", "sum"))

    def _position(self, user: Any) -> IntArray:
        return self._fitted_data().user_positions([user])

    def _overlaps(self, users: IntArray) -> IntArray:
        seen = self.data.seen
        return row_major(product(seen, columns(seen, users)).T).astype(np.int32)

    def _cluster(self, target: int, common: IntArray) -> tuple[IntArray, IntArray, int]:
        others = self._active[self._active != target]
        everyone = np.append(others, target)
        x, y = clusters.user_points(common[everyone], self.data.user_degree[everyone])
        k = self.n_clusters or max(clusters.cluster_count(common[others]), 1)
        # Each target has a stretch of the draws, so its start is the same in any block.
        return others, *clusters.cluster_users(x, y, self._draws[target:][:k], self.join)

    def _chain(self, target: int, common: IntArray) -> chain.Chain:
        others, cluster, own = self._cluster(target, common)
        members = np.append(others.compress(cluster == own), target)
        return chain.transitions(self._history, self.data.seen.indptr, members, self.data.n_items)

    def _side_a(self, users: IntArray) -> FloatArray:
        walked = {} if self._walked is None else self._walked
        if users.tobytes() not in walked:
            walked[users.tobytes()] = self._walk(users)
        return walked[users.tobytes()]

    def _walk(self, users: IntArray) -> FloatArray:
        a, starts = np.zeros((len(users), self.data.n_items)), self.data.seen.indptr
        for row, (target, common) in enumerate(zip(users, self._overlaps(users), strict=True)):
            rated = slice(starts[target], starts[target + 1])
            a[row, self.data.item[rated]] = self._ratings[rated]
            a[row] = chain.walk(a[row], self._chain(target, common), self.steps)
        return a

    def _sides(self, users: IntArray, a: FloatArray, third: str) -> tuple[FloatArray, ...]:
        categories = self._categories[third]
        b = sides.item_category_weight(self._rating_sum, self.data.n_users, categories)
        c = sides.user_category_weight(self.data.seen[users], categories)
        if self.rescale:
            a, b, c = map(sides.to_unit_range, (a, b, c))
        return a, np.broadcast_to(b, a.shape), c

    def _area(self, a: FloatArray, b: FloatArray, c: FloatArray) -> FloatArray:
        areas, reached = np.zeros(a.shape), np.flatnonzero((a > 0) | self.keep_unreached)
        sides = np.array([side.ravel().take(reached) for side in (a, b, c)])
        parts = np.array_split(sides, 1 + sides.size // 65_536, axis=1)  # to stay in the cache
        found = [area.corrected_area(a, b, c, self.correction) for a, b, c in parts]
        areas.ravel()[reached] = np.concatenate(found)
        return areas
