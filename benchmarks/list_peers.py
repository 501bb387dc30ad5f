"""The compiled top-N libraries, in the peers' environment: `list_peers.py LIBRARY JOB FOLDER`.

implicit and irspack fit on FOLDER/train.csv and list 20 unseen items a user. pyversity chooses 20
from each pool in FOLDER/pools.npz. Reading and converting the data is not timed.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from clock import seconds
from scipy.sparse import csr_matrix


def ratings(folder: Path) -> csr_matrix:
    train = pd.read_csv(folder / "train.csv")
    cells = [pd.factorize(train[column])[0].astype(np.int32) for column in ("user", "item")]
    return csr_matrix((train["rating"].to_numpy(float), cells))


def implicit(job: str, folder: Path) -> Callable[[], object]:
    from implicit.nearest_neighbours import CosineRecommender

    matrix = ratings(folder)

    def work() -> object:
        model = CosineRecommender(K=41)  # an item counts as its own neighbour
        model.fit(matrix, show_progress=False)
        return model.recommend(np.arange(matrix.shape[0]), matrix, N=20)

    return work


def irspack(job: str, folder: Path) -> Callable[[], object]:
    import irspack
    from irspack.utils.id_mapping import retrieve_recommend_from_score

    matrix = ratings(folder)
    make = {
        "item kNN": lambda: irspack.CosineKNNRecommender(matrix, 0, True, 40, n_threads=2),
        "user kNN": lambda: irspack.CosineUserKNNRecommender(matrix, top_k=40, n_threads=2),
        "EASE": lambda: irspack.DenseSLIMRecommender(matrix, reg=500),
    }[job]

    def work() -> object:
        scores = make().learn().get_score_remove_seen(np.arange(matrix.shape[0]))
        return retrieve_recommend_from_score(scores, [], 20, 2)

    return work


def pyversity(job: str, folder: Path) -> Callable[[], object]:
    import pyversity

    stored, choose = np.load(folder / "pools.npz"), getattr(pyversity, job.lower())
    pools = list(zip(stored["genres"][stored["pools"]], stored["relevance"], strict=True))
    return lambda: [choose(genres, relevance, 20) for genres, relevance in pools]


if __name__ == "__main__":
    library, job_name, place = sys.argv[1:]
    prepare = {"implicit": implicit, "irspack": irspack, "pyversity": pyversity}[library]
    print(json.dumps({"seconds": seconds(prepare(job_name, Path(place)))}))
