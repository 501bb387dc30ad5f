import os
import subprocess
import sys
from importlib.util import find_spec

import pandas as pd
import pytest

import made_up
import recdiv as rd

# In a process of its own, where Numba can be off: ranx takes a minute to compile.
PEER = """
import pandas as pd, ranx
wanted, lists = (pd.read_csv(f"{name}.csv", dtype={"q_id": object, "doc_id": object})
                 for name in ("wanted", "lists"))
names = ["precision@10", "recall@10", "map@10", "ndcg@10"]
found = ranx.evaluate(ranx.Qrels.from_df(wanted), ranx.Run.from_df(lists), names,
                      make_comparable=True, return_mean=False)
pd.DataFrame(found, sorted(set(wanted["q_id"]))).to_csv("found.csv")
"""


@pytest.mark.skipif(not find_spec("ranx"), reason="needs ranx")
def test_precision_recall_map_and_ndcg_are_those_of_ranx(tmp_path):
    ratings, items = made_up.frames(users=120, items=50, density=0.6)
    sparse = (ratings["user"] < 130) & (ratings.index % 6 > 0)  # who want few items, or none
    data = rd.Dataset.from_frames(ratings[~sparse], items)
    train, test = next(rd.folds(data, folds=2))
    wanted = test.to_frame().query("rating > 3").assign(score=1)
    lists = rd.EASE(5).fit(train).recommend(10).eval("score = 1 / rank")
    assert wanted["user"].value_counts().max() > 10
    for name, frame in {"wanted": wanted, "lists": lists}.items():
        frame.rename(columns={"user": "q_id", "item": "doc_id"}).to_csv(tmp_path / f"{name}.csv")
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "IR_DATASETS_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PEER], cwd=tmp_path, env=environment, check=True)
    theirs = pd.read_csv(tmp_path / "found.csv", index_col=0)
    results = rd.compare(rd.EASE(5), data, folds=2, first=1, length=10)
    assert len(theirs) < data.n_users
    for metric in ("precision", "recall", "map", "ndcg"):
        expected = theirs[f"{metric}@10"].reindex(data.users)
        if metric == "precision":  # Eq. 14 also counts the users who want nothing
            expected = expected.fillna(0)
        assert results.per_user("EASE", metric)[0] == pytest.approx(list(expected), nan_ok=True)
        assert results.estimate("EASE", metric).mean == pytest.approx(expected.mean())
