"""Small seeded data sets for tests."""

import numpy as np
import pandas as pd

import recdiv as rd

GENRES = ["Action", "Comedy", "Drama", "Horror", "Romance"]


def frames(seed=0, users=30, items=25, density=0.35, scale=(1, 5)):
    rng = np.random.default_rng(seed)
    rated = rng.random((users, items)) < density * rng.uniform(0.3, 1.7, items)
    rated[0, 0] = True
    user, item = np.nonzero(rated)
    ratings = pd.DataFrame(
        {
            "user": user + 100,
            "item": item + 500,
            "rating": rng.integers(scale[0], scale[1] + 1, len(user)),
            "timestamp": rng.permutation(len(user)) + 10**9,
        }
    )
    catalogue = pd.DataFrame(
        {
            "item": np.arange(items) + 500,
            "title": [f"Film {i} ({1960 + 7 * i % 50})" for i in range(items)],
            "genres": [
                "|".join(rng.choice(GENRES, rng.integers(1, 4), replace=False))
                for _ in range(items)
            ],
        }
    )
    return ratings, catalogue


def dataset(seed=0, **shape):
    return rd.Dataset.from_frames(*frames(seed, **shape))


def from_rows(rows, genres=None, **options):
    """From (user, item, rating) rows, and a dictionary of the items' genres."""
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    genres = genres or dict.fromkeys(ratings["item"], "Drama")
    items = pd.DataFrame(genres.items(), columns=["item", "genres"])
    return rd.Dataset.from_frames(ratings, items, **options)
