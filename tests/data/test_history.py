import pandas as pd
import pytest

import recdiv as rd
from recdiv.data.history import read_history

TITLES = {
    1: "Harbour, The (1999)",
    2: "Harbour Lights, The (2003)",
    3: "Zoé (Étrange été de Zoé, L') (2001)",
    4: "Nine (a.k.a. N1ne) (1995)",
    5: "Frost (1972)",
    6: "Frost (1995)",
    7: "Frost, The (2013)",
    8: "300 (2007)",
    9: "Cats & Kings: Ann's Story (1988)",
    10: "1984",
    300: "Quiz (1994)",
    1984: "Masks (1982)",
}
RATINGS = pd.DataFrame(
    {"user": [2, 2, 10, 10], "item": [2, 6, 2, 1], "rating": [1, 5, 4, 3], "timestamp": range(4)}
)
ITEMS = pd.DataFrame({"item": TITLES.keys(), "title": TITLES.values(), "genres": "A"})
DATA = rd.load(RATINGS, items=ITEMS)


def watched(data):
    """The last user's items and ratings, earliest first."""
    rows = data.to_frame()[data.user == data.n_users - 1].sort_values("timestamp")
    return list(zip(rows["item"], rows["rating"], strict=True))


@pytest.mark.parametrize(
    ("item", "keys"),
    [
        (1, ["the harbour", "HARBOUR", "The Harbour (1999)", "harbour, the", " harbour 1999", "1"]),
        (3, ["zoe", "L’étrange été de Zoé", "Zoé (2001)"]),
        (4, ["nine", "n1ne"]),
        (6, ["frost (1995)"]),
        (7, ["the frost"]),
        (8, ["300 (2007)"]),
        (9, ["cats and kings - anns story"]),
        (10, ["1984"]),
        (300, [300]),
        (1984, [1984]),
    ],
)
def test_titles_as_people_type_them(item, keys):
    for key in keys:
        assert watched(DATA.with_user("me", {key: 4})) == [(item, 4)]


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ({"frost": 4}, r"several items: did you mean 'Frost \(1995\)' \(id 6\) or 'Frost \(1972"),
        ({"300": 4}, r"several items.*'300 \(2007\)' \(id 8\)"),
        ({"lights": 4}, "not a title in your data: did you mean 'Harbour Lights, The"),
        ({"the harbuor": 4}, r"did you mean 'Harbour, The \(1999\)'"),
        ({"": 4}, "not a title in your data$"),
        ({77: 4}, "unknown item id '77'"),
        ({"nine": 4, 4: 5}, "'nine' and 4 are the same item"),
        ({"nine": 9}, r"the rating of 'nine' must be a number in \[1, 5\], not 9"),
        ({"nine": float("nan")}, "must be a number"),
        (["nine"], "give each title a rating"),
        ({}, "the history is empty"),
    ],
)
def test_bad_histories(history, message):
    with pytest.raises(rd.RecdivError, match=message):
        DATA.with_user("me", history)


def test_find():
    assert DATA.find("harbour").index.tolist() == [1, 2]
    assert DATA.find("FROST").index.tolist() == [6, 5, 7]
    assert DATA.find("lights the").equals(DATA.catalogue.loc[[2]])
    assert DATA.find("(.*").empty


def test_the_others_keep_their_ids_and_places():
    data = DATA.with_user("me", {"nine": 5, 1: 2}).with_user("1", {"zoe": 1, 2: 2})
    assert data.users.tolist() == [2, 10, "me", 1]
    assert data.user_positions([10, "2", 2.0, "me", "1"]).tolist() == [1, 0, 0, 2, 3]
    assert data.to_frame()[:4].to_numpy().tolist() == DATA.to_frame().to_numpy().tolist()
    assert (data.scale, data.threshold, len(DATA)) == (DATA.scale, DATA.threshold, 4)
    assert watched(data) == [(3, 1), (2, 2)]
    for taken in (2, "2", "me"):
        with pytest.raises(rd.RecdivError, match="taken in your data"):
            data.with_user(taken, {1: 3})


def test_clicks_take_a_list():
    clicks = rd.load(RATINGS, items=ITEMS, clicks=True)
    assert watched(clicks.with_user("me", ["nine", 1])) == [(4, 1), (1, 1)]


@pytest.mark.parametrize("model", ["Triangle", "PCF", "EASE"])
def test_models_serve_the_new_user(model):
    data = rd.example().with_user(7, {"Canyon Chase": 5, "A": 4})
    lists = getattr(rd, model)().fit(data).recommend(6, [7])
    assert sorted(lists["item"]) == ["B", "D", "E", "F"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('title,rating\n"Harbour, The", 4.5\n300,2', {"Harbour, The": 4.5, "300": 2}),
        ("\nHarbour, The;4,5\n\nFilm;2\n", {"Harbour, The": 4.5, "Film": 2}),
        ("Zoé, 4\nnine, 2", {"Zoé": 4, "nine": 2}),
        ("Stars\tItem\n4\t300\n2\tnine", {300: 4, "nine": 2}),
        ("nine\nHarbour, The", ["nine", "Harbour, The"]),
        ("Title\nnine\nApollo 13", ["nine", "Apollo 13"]),
    ],
)
def test_history_files(tmp_path, text, expected):
    (tmp_path / "me.csv").write_text(text, "utf-8")
    history = read_history(tmp_path / "me.csv", columns={"rating": "x"}, min_ratings=5)
    assert (history, list(history)) == (expected, list(expected))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nine,4\nzoe,3\nnine,5", "line 3: item 'nine' is given twice"),
        ("nine,4\nHarbour, The,3", "line 2: expected 2 fields, found 3.*quotes"),
        ("Harbour, The,3", "line 1: rating 'The' is not a number; put quotes"),
    ],
)
def test_bad_history_files(tmp_path, text, message):
    (tmp_path / "me.csv").write_text(text)
    with pytest.raises(rd.RecdivError, match=message):
        read_history(tmp_path / "me.csv")
