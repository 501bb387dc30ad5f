"""Lists that another library made."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd

DATA = made_up.dataset(users=70, items=40)


def exported(model, n, *protocol, **options):
    folds = enumerate(rd.folds(DATA, *protocol, **options))
    return pd.concat(model.fit(train).recommend(n).assign(fold=fold) for fold, (train, _) in folds)


@pytest.mark.parametrize("protocol", ["pcf", "triangle"])
@pytest.mark.parametrize("split", ["random", "last"])
def test_a_models_own_lists_score_as_it_does(protocol, split):
    options = {"split": split, "seed": 3, "folds": 3, "length": 5}
    frame = exported(rd.EASE(), 8, protocol, **options).sample(frac=1, random_state=0)
    table = rd.evaluate(rd.Lists(frame, "EASE"), DATA, protocol, **options)
    expected = rd.evaluate(rd.EASE(), DATA, protocol, only=table["metric"], **options)
    assert_frame_equal(table, expected)
    assert {"precision", "ndcg", "gini"} <= set(table["metric"])
    assert not {"auc", "recall_test_items"} & set(table["metric"])


@pytest.mark.parametrize("wrap", [lambda model: model, rd.MMR, rd.DPP, rd.DiversityMatched])
def test_a_short_list_stays_short_and_a_missing_one_is_empty(wrap):
    frame = exported(rd.EASE(), 8).query("rank <= user % 4")
    results = rd.compare({"it": wrap(rd.Lists(frame)), "EASE": rd.EASE()}, DATA, length=8)
    kept = np.arange(8) < DATA.users.to_numpy()[:, None] % 4
    for fold in range(5):
        expected = np.where(kept, results.lists("EASE", fold), -1)
        np.testing.assert_array_equal(results.lists("it", fold), expected)
    assert "empty list" in results.table("popularity")["note"][0]


def test_a_file_names_its_model_and_ranks_may_have_gaps(tmp_path):
    unseen = DATA.items[DATA.seen[[0]].toarray()[0] == 0][:3]
    frame = pd.DataFrame({"user": 100, "rank": [10, 0, 7], "item": unseen})
    frame.to_csv(tmp_path / "other.csv", index=False)
    model = rd.Lists(tmp_path / "other.csv").fit(DATA)
    assert model.name == "other"
    assert model.recommend()["item"].tolist() == unseen[[1, 2, 0]].tolist()


@pytest.mark.parametrize("options", [{"first": 1}, {"split": "temporal"}])
def test_one_split_needs_no_fold_column(options):
    lists = rd.Lists(exported(rd.EASE(), 5, **options).drop(columns="fold"))
    results = rd.compare([lists, rd.EASE()], DATA, length=5, **options)
    np.testing.assert_array_equal(results.lists("Lists"), results.lists("EASE"))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.query("fold == 0").drop(columns="fold"), "5 folds: add a fold"),
        (lambda frame: frame.assign(fold=frame["fold"] + 1), "count from 0"),
        (lambda frame: frame.assign(fold=4 - frame["fold"]), "training ratings"),
        (lambda frame: frame.assign(item=frame["item"] - 500), "Lists: unknown item"),
        (lambda frame: frame.assign(user=frame["user"] - 100), "Lists: unknown user"),
        (lambda frame: frame.assign(rank=1), "twice"),
        (lambda frame: frame.drop(columns="rank"), "rank"),
    ],
)
def test_lists_that_do_not_fit_the_folds_are_refused(spoil, cause):
    with pytest.raises(rd.RecdivError, match=cause):
        rd.compare(rd.Lists(spoil(exported(rd.EASE(), 5))), DATA)
