from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import made_up
import recdiv as rd

FRAMES = made_up.frames(users=90, items=40)
DATA = rd.Dataset.from_frames(*FRAMES)


def histories(data):
    by_user = data.to_frame().sort_values("timestamp").groupby("user")["item"].agg(list)
    return [by_user.get(user, []) for user in data.users]


@given(st.integers(0, 10**6), st.integers(2, 10))
def test_every_rating_is_held_out_exactly_once(seed, folds):
    held = np.array([rd.Protocol(folds, seed=seed).parts(DATA, fold)[1] for fold in range(folds)])
    assert (held.sum(axis=0) == 1).all()
    assert np.ptp(held.sum(axis=1)) <= 1


@pytest.mark.parametrize("split", ["random", "temporal", "last", "rolling"])
def test_validation_never_touches_the_test_set(split):
    train, _ = rd.Protocol(split=split).train_test(DATA, 2)
    parts = [
        part.to_frame() for part in rd.Protocol(split=split, validation=True).train_test(DATA, 2)
    ]
    assert_frame_equal(
        pd.concat(parts).sort_values(["user", "item"], ignore_index=True), train.to_frame()
    )


def test_the_temporal_split_holds_out_each_users_latest_fifth():
    train, test = (
        part.to_frame().groupby("user") for part in rd.Protocol(split="temporal").train_test(DATA)
    )
    first_test = test["timestamp"].min()
    assert (train["timestamp"].max()[first_test.index] < first_test).all()
    assert test.size().tolist() == [n // 5 for n in DATA.user_degree if n >= 5]


def test_leave_last_out_holds_out_one_rating_and_never_a_users_only_one():
    data = made_up.dataset(density=0.08)
    ((train, test),) = rd.folds(data, split="last")
    assert {1, 2} <= set(data.user_degree)
    assert histories(train) == [own[:-1] or own for own in histories(data)]
    assert histories(test) == [own[1:][-1:] for own in histories(data)]


def test_rolling_folds_tile_the_later_half_and_train_only_on_what_came_before():
    parts = [tuple(map(histories, fold)) for fold in rd.folds(DATA, split="rolling", folds=3)]
    assert len(parts) == 3
    for user, own in enumerate(histories(DATA)):
        stretches = [test[user] for _, test in reversed(parts)]
        assert [item for part in stretches for item in part] == own[len(own) - len(own) // 2 :]
        assert np.ptp([len(part) for part in stretches]) <= 1
        for train, test in parts:
            assert train[user] + test[user] == own[: len(train[user]) + len(test[user])]


@pytest.mark.parametrize("split", ["temporal", "last", "rolling"])
def test_a_split_by_time_needs_times(split):
    with pytest.raises(rd.RecdivError, match="no timestamps"):
        rd.compare(rd.EASE(), replace(DATA, timestamp=None), split=split)


@pytest.mark.parametrize("protocol", ["pcf", "triangle"])
@pytest.mark.parametrize("split", ["random", "last", "rolling"])
def test_folds_gives_what_compare_trains_and_tests_on(protocol, split):
    met, options = [], {"split": split, "seed": 3, "folds": 3}

    def spy(lists, train, test):
        met.append((train.checksum, test.checksum))
        return lists[:, 0]

    rd.compare(rd.Random(), DATA, protocol, metrics={"spy": spy}, **options)
    assert met == [(a.checksum, b.checksum) for a, b in rd.folds(DATA, protocol, **options)]


def test_a_test_rating_cannot_widen_the_training_scale():
    ratings, items = FRAMES
    train, test = rd.Dataset.from_frames(ratings[::2], items), ratings[1::2]
    odd = test.assign(rating=np.where(test.index == 1, 0, test["rating"]))
    with pytest.raises(rd.RecdivError, match="scale"):
        rd.compare(rd.EASE(), train, test=odd)


def test_validation_with_an_own_test_set_never_looks_at_it():
    ratings, items = FRAMES
    train, test = rd.Dataset.from_frames(ratings[::2], items), ratings[1::2]
    tables = [
        rd.evaluate(rd.UBCF(), train, test=each, validation=True)
        for each in (test, test.assign(rating=6 - test["rating"]))
    ]
    assert_frame_equal(*tables)
    assert_frame_equal(tables[0], rd.evaluate(rd.UBCF(), train, first=1))
