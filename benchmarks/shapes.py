"""Generated ratings, with the skew of real ones in users' activity and items' popularity."""

import numpy as np
import pandas as pd

import recdiv as rd


def generate(users: int, items: int, ratings: int) -> rd.Dataset:
    rng = np.random.default_rng(0)
    activity, appeal = rng.lognormal(0, 1.1, users), rng.lognormal(0, 1.9, items)
    appeal = np.minimum(appeal, np.quantile(appeal, 0.998))
    cells = np.arange(users) * items + rng.choice(items, users, p=appeal / appeal.sum())
    while missing := ratings - len(cells):  # a pair that is drawn twice counts once
        user = rng.choice(users, missing, p=activity / activity.sum())
        item = rng.choice(items, missing, p=appeal / appeal.sum())
        cells = np.sort(np.append(cells, user * items + item))
        cells = cells[np.append(True, np.diff(cells) > 0)]
    user, item = np.divmod(cells, items)
    taste = rng.normal(0, 0.5, users)[user] * rng.normal(0, 1, items)[item]
    rating = 3.5 + rng.normal(0, 0.5, items)[item] + taste + rng.normal(0, 0.8, ratings)
    frame = {"user": user, "item": item, "rating": rating.round().clip(1, 5)}
    genres = [[f"g{g}" for g in rng.choice(20, rng.integers(1, 4), False)] for _ in range(items)]
    return rd.Dataset.from_frames(
        pd.DataFrame(frame | {"timestamp": 10**9 + rng.integers(10**8, size=ratings)}),
        pd.DataFrame({"item": range(items), "genres": genres}),
    )
