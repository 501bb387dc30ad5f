"""One peer's job, run in the peers' environment: `python peers.py LIBRARY JOB FOLDER`.

Each fits on FOLDER/train.csv, predicts test.csv and lists 20 items a user. Where that is slow, one
user in EVERY is served and the time multiplied up. Reading and converting the data is not timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

EVERY = 10


def lenskit(job: str, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    from lenskit import batch
    from lenskit.als import BiasedMFScorer
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.knn import EASEScorer, ItemKNNScorer, UserKNNScorer
    from lenskit.pipeline import topn_pipeline

    scorers = {
        "user kNN": lambda: UserKNNScorer(max_nbrs=40),
        "item kNN": lambda: ItemKNNScorer(max_nbrs=40),
        "EASE": lambda: EASEScorer(regularization=500),
        "MF": BiasedMFScorer,
    }
    names = {"user": "user_id", "item": "item_id"}
    data = from_interactions_df(train.rename(columns=names))
    users = np.unique(train["user"])[::EVERY]
    asked = test[test["user"].isin(users)].rename(columns=names)
    queries = ItemListCollection.from_df(asked, "user_id")
    pipeline = topn_pipeline(scorers[job](), predicts_ratings=job != "EASE")
    start = time.perf_counter()
    pipeline.train(data)
    fitted = time.perf_counter()
    predicted = (batch.score if job == "EASE" else batch.predict)(pipeline, queries).to_df()
    batch.recommend(pipeline, users, 20)
    serving = (time.perf_counter() - fitted) * EVERY
    both = asked.merge(predicted[["user_id", "item_id", "score"]])
    return {"seconds": fitted - start + serving, "rmse": rmse(both["rating"], both["score"])}


def cornac(job: str, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """One call of `score` a user yields both the list and the predictions: Cornac's best case."""
    from cornac import models
    from cornac.data import Dataset

    makers = {
        "user kNN": lambda: models.UserKNN(k=40, similarity="pearson", verbose=False),
        "item kNN": lambda: models.ItemKNN(k=40, mean_centered=True, verbose=False),
        "EASE": lambda: models.EASE(lamb=500, posB=False, verbose=False),
        "MF": lambda: models.MF(k=64, verbose=False),
    }
    data = Dataset.from_uir(list(train.itertuples(index=False)))
    test = test.assign(user=test["user"].map(data.uid_map), item=test["item"].map(data.iid_map))
    asked = {int(user): rows for user, rows in test.dropna().groupby("user")}
    items = {user: rows["item"].to_numpy(int) for user, rows in asked.items()}
    every, seen, predicted = EVERY if "kNN" in job else 1, data.csr_matrix, {}
    start = time.perf_counter()
    model = makers[job]().fit(data)
    fitted = time.perf_counter()
    for user in range(0, data.num_users, every):
        scores = np.ravel(model.score(user))
        if user in items:
            predicted[user] = scores[items[user]]
        scores[seen.indices[seen.indptr[user] : seen.indptr[user + 1]]] = -np.inf
        best = np.argpartition(-scores, 20)[:20]
        best[np.argsort(-scores[best])]
    serving = (time.perf_counter() - fitted) * every
    actual = np.concatenate([asked[user]["rating"] for user in predicted])
    error = rmse(actual, np.concatenate(list(predicted.values())))
    return {"seconds": fitted - start + serving, "rmse": error}


def surprise(job: str, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Surprise has no ranking, so this is the fit and the test predictions only."""
    from surprise import SVD, Dataset, KNNWithMeans, Reader

    options = {"name": "pearson", "user_based": job == "user kNN"}
    model = SVD(random_state=0) if job == "MF" else KNNWithMeans(40, 1, options, verbose=False)
    data = Dataset.load_from_df(train, Reader(rating_scale=(1, 5))).build_full_trainset()
    every = EVERY if "kNN" in job else 1
    asked = test[test["user"].isin(np.unique(train["user"])[::every])]
    pairs = list(asked.itertuples(index=False))
    start = time.perf_counter()
    model.fit(data)
    fitted = time.perf_counter()
    predicted = [prediction.est for prediction in model.test(pairs)]
    serving = (time.perf_counter() - fitted) * every
    return {"seconds": fitted - start + serving, "rmse": rmse(asked["rating"], predicted)}


def rmse(actual: pd.Series, predicted: pd.Series) -> float:
    return float(np.sqrt(np.nanmean((np.asarray(actual) - np.clip(predicted, 1, 5)) ** 2)))


if __name__ == "__main__":
    library, job_name, folder = sys.argv[1:]
    parts = (pd.read_csv(Path(folder) / f"{part}.csv") for part in ("train", "test"))
    run = {"LensKit": lenskit, "Cornac": cornac, "Surprise": surprise}[library]
    print(json.dumps(run(job_name, *parts)))
