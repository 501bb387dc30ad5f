import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import recdiv as rd
from recdiv.data.holdout import join, load_test


def frame(*rows):
    return pd.DataFrame(rows, columns=["user", "item", "rating"])


@given(seed=st.integers(0, 999), as_dataset=st.booleans())
def test_joining_undoes_a_split(seed, as_dataset):
    data = made_up.dataset(seed)
    held = np.random.default_rng(seed).random(len(data)) < 0.3
    train, test = data.subset(~held), data.subset(held)
    both, mask = join(train, test if as_dataset else load_test(test.to_frame()[::-1], train))
    assert both.checksum == data.checksum
    assert mask.tolist() == held.tolist()


def test_a_file_with_a_new_user_a_lower_rating_and_no_times(folder, tmp_path):
    train = rd.load(folder())
    (tmp_path / "test.csv").write_text("Held out\nUser ID;movie;stars\nzoe;10;0,5\n1;40;4\n")
    both, mask = join(train, load_test(tmp_path / "test.csv", train, columns={"rating": "stars"}))
    assert both.to_frame()[mask].iloc[:, :3].to_numpy().tolist() == [[1, 40, 4], ["zoe", 10, 0.5]]
    assert both.timestamp[~mask].tolist() == train.timestamp.tolist()
    assert (both.scale, both.threshold) == (train.scale, train.threshold)


def test_a_movielens_test_file_has_no_header(folder, tmp_path):
    (tmp_path / "u1.test").write_text("1\t40\t4\t900\n")
    test = load_test(str(tmp_path / "u1.test"), rd.load(folder()))
    assert test.to_numpy().tolist() == [[1, 40, 4, 900]]


def test_ids_take_the_training_type(folder):
    train = rd.load(folder("user,item,rating\n007,10,1\n12,10,5"))
    assert load_test(frame((12, "20", 3)), train).to_numpy().tolist() == [["12", 20, 3]]


def test_no_test_rating_changes_the_training_data():
    train = made_up.dataset()
    both, mask = join(train, load_test(frame((1, 500, 0.5), (2, 501, 6)), train))
    rest = both.subset(~mask)
    assert rest.to_frame().equals(train.to_frame())
    assert rest.user.tolist() == train.user.tolist()
    assert (rest.scale, rest.threshold, both.rating[mask].tolist()) == ((1, 5), 3, [0.5, 6])
    for stray in (-1, 45):
        with pytest.raises(rd.RecdivError, match=f"row 0: rating '{stray}' stands apart"):
            load_test(frame((1, 500, stray)), train)
    with pytest.raises(rd.RecdivError, match="outside the scale"):
        load_test(frame((1, 500, 6)), train, scale=(1, 5))


def test_the_options_of_the_training_data_suit_its_test(folder):
    path = folder("user,item,stars\n1,10,5\n1,20,1\n2,10,2\n2,20,4\n3,30,3\n3,10,-1")
    options = {"items": path / "items.csv", "columns": {"rating": "stars"}, "unrated": -1}
    options |= {"min_ratings": 2, "top_genres": 2, "threshold": 4, "name": "x"}
    train = rd.load(path, **options)
    train = train.subset(train.rating > 1)
    test = load_test(frame((1, 20, 3), (1, 30, 4), (3, 20, 4), (2, 40, -1)), train, **options)
    both, mask = join(train, load_test(test, train))
    assert both.to_frame()[mask].to_numpy().tolist() == [[1, 20, 3]]
    assert [note[:23] for note in both.dropped[len(train.dropped) :]] == [
        "Test ratings: Dropped 1"
    ] * 3


def test_clicks(folder):
    train = rd.load(folder(), clicks=True)
    both, mask = join(train, load_test(pd.DataFrame({"user": [1, 1], "item": 40}), train))
    assert (both.clicks, both.threshold, mask.sum()) == (True, 0, 1)


def test_bad_tests(folder, tmp_path):
    train = rd.load(folder())
    with pytest.raises(rd.RecdivError, match="user '2' and item '30' are in both"):
        join(train, load_test(frame((1, 40, 3), (2, 30, 1)), train))
    with pytest.raises(rd.RecdivError, match="test, row 0: item '99' is not in the items of films"):
        load_test(frame((1, 99, 3)), train)
    with pytest.raises(rd.RecdivError, match=r"cannot read absent\.csv"):
        load_test(tmp_path / "absent.csv", train)
