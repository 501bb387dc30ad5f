"""One of our jobs, in a process of its own: `python ours.py JOB PICKLED_DATA MODEL`."""

import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from clock import seconds

import recdiv as rd
from recdiv.blocks import map_blocks
from recdiv.models.by_name import model_from_text
from recdiv.models.reranking import pool_relevance


def lists(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    """Fit on 80%, and the top 20 for everyone. A fresh Dataset each time has nothing prepared."""
    train, _ = next(rd.folds(data))
    return {"seconds": seconds(lambda: model.fit(replace(train)).recommend(20))}


def ratings(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    """Fit, predict the test ratings, and the top 20 for everyone."""
    train, test = next(rd.folds(data))
    pairs = test.users[test.user], test.items[test.item]
    taken = seconds(lambda: (model.fit(replace(train)).predict(*pairs), model.recommend(20)))
    error = model.predict(*pairs) - test.rating
    return {"seconds": taken, "rmse": float(np.sqrt(np.mean(error**2)))}


def pools(data: rd.Dataset) -> tuple[rd.Model, np.ndarray, np.ndarray]:
    """EASE, each user's 100 best items, and their relevance."""
    ease, users = rd.EASE().fit(next(rd.folds(data))[0]), np.arange(data.n_users)
    scores = ease.hide_seen(users, ease.list_scores(users))
    pool = ease.select(users, scores, 100)
    return ease, pool.astype(np.uint32), pool_relevance(scores, pool)


def reranking(data: rd.Dataset, model: rd.Reranker) -> dict[str, float]:
    """Choosing 20 from pools that are given; and, for scale, all that re-ranking adds to EASE."""
    model.base, pool, relevance = pools(data)
    fit, size = seconds(lambda: model.fit(model.base.data)), np.full(len(pool), 100)

    def choose(users: np.ndarray) -> np.ndarray:
        return model.choose_places(users, pool[users], size[users], relevance[users], 20)

    taken = seconds(lambda: map_blocks(choose, np.arange(len(pool)), model.block_size))
    added = seconds(model.recommend) - seconds(model.base.recommend)
    return {"seconds": taken, "added": added, "fit": fit}


def fold(data: rd.Dataset, model: rd.Model) -> dict[str, float]:
    """The split, the fit, the lists and every metric."""
    return {"seconds": seconds(lambda: rd.compare(model, data, first=1))}


if __name__ == "__main__":
    job, file, text = sys.argv[1:]
    rd.compare(model_from_text(text), rd.example())  # load the compiled loops, as the peers' are
    run = {each.__name__: each for each in (lists, ratings, reranking, fold)}[job]
    print(json.dumps(run(pickle.loads(Path(file).read_bytes()), model_from_text(text))))
