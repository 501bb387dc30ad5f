import numpy as np
import pytest

import made_up
import recdiv as rd

surprise = pytest.importorskip("surprise")


def check_every_prediction(data, k):
    train, test = rd.Protocol().train_test(data)
    reader = surprise.Reader(rating_scale=data.scale)
    theirs = surprise.KNNWithMeans(k, sim_options={"name": "pearson"}, verbose=False)
    frame = train.to_frame()[["user", "item", "rating"]]
    trainset = surprise.Dataset.load_from_df(frame, reader).build_full_trainset()
    theirs.fit(trainset)
    known = (train.user_degree[test.user] > 0) & (train.item_degree[test.item] > 0)
    pairs = test.subset(known).to_frame()
    ours = rd.UBCF(means="common", denominator="positive", neighbours=k).fit(train)
    predicted, compared = ours.predict(pairs["user"], pairs["item"]), 0
    for user, item, prediction in zip(pairs["user"], pairs["item"], predicted, strict=True):
        voters = [voter for voter, _ in trainset.ir[trainset.to_inner_iid(item)]]
        nearest = -np.sort(-theirs.sim[trainset.to_inner_uid(user), voters])
        tied = len(nearest) > k and nearest[k] > 0 and nearest[k - 1] - nearest[k] < 1e-5
        if not tied:  # Surprise breaks ties by row order, and we never do
            assert prediction == pytest.approx(theirs.predict(user, item).est, abs=2e-4)
            compared += 1
    assert compared > 0.8 * len(pairs)


@pytest.mark.parametrize("k", [10, 40, 1000])
def test_knn_with_means_is_reproduced(k):
    check_every_prediction(made_up.dataset(users=120, items=80, density=0.4), k)


def test_knn_with_means_is_reproduced_on_movielens(ml_100k):
    check_every_prediction(ml_100k, 40)
