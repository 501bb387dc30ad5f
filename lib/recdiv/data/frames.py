"""Checking two tables and turning them into a Dataset."""

import numpy as np
import pandas as pd

from recdiv.data.dataset import Dataset


def default_threshold(low: float, high: float) -> float:
    """The middle of the scale, counting star scales from 1: 3 on MovieLens, 5 on 0-10."""
    return ((1 if 0 < low <= 3 < high else low) + high) / 2


def from_frames(ratings: pd.DataFrame, items: pd.DataFrame, name: str = "your data") -> Dataset:
    catalogue = items.set_index("item").sort_index()
    ratings = ratings.sort_values(["user", "item"])
    user, users = pd.factorize(ratings["user"], sort=True)
    genres = catalogue["genres"].str.get_dummies("|")
    scale = float(ratings["rating"].min()), float(ratings["rating"].max())
    return Dataset(
        name=name,
        users=users,
        items=catalogue.index,
        user=user.astype(np.int32),
        item=catalogue.index.get_indexer(ratings["item"]).astype(np.int32),
        rating=ratings["rating"].to_numpy(float),
        timestamp=ratings["timestamp"].to_numpy(np.int64) if "timestamp" in ratings else None,
        catalogue=catalogue,
        genres=np.ascontiguousarray(genres.to_numpy(bool)),
        genre_names=tuple(genres.columns),
        scale=scale,
        threshold=default_threshold(*scale),
    )
