import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import made_up
import recdiv as rd
from recdiv.data.ratings import default_threshold
from recdiv.data.sources import LIMITS


def build(rows, genres=("A", "B"), ids=(1, 2), **options):
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"][: len(rows[0])])
    if "clicks" not in options and ratings["rating"].nunique() == 1:
        options = {"scale": (1, 5)} | options
    return rd.Dataset.from_frames(ratings, pd.DataFrame({"item": ids, "genres": genres}), **options)


def test_the_callers_frames_are_left_alone():
    ratings, items = made_up.frames()
    rd.Dataset.from_frames(ratings, items, duplicates="latest")
    for used, fresh in zip((ratings, items), made_up.frames(), strict=True):
        pd.testing.assert_frame_equal(used, fresh)


def test_frames_of_other_types_give_the_same_data():
    ratings, items = made_up.frames()
    ratings = ratings.astype({"user": "category", "item": float, "rating": "Int64"})
    items = items.assign(genres=items["genres"].str.split("|")).set_index("item")
    assert rd.Dataset.from_frames(ratings[::-1], items[::-1]).checksum == made_up.dataset().checksum


def test_ids_are_integers_only_if_all_are():
    assert build([("10", 1, 3), ("9", 1, 4)]).users.tolist() == [9, 10]
    assert build([("007", 1, 3), ("7", 1, 4), ("NA", 1, 4)]).users.tolist() == ["007", "7", "NA"]
    assert build([(2**63 - 1, 1, 3)]).users.tolist() == [2**63 - 1]
    assert build([(str(2**63), 1, 3)]).users.tolist() == [str(2**63)]
    assert build([(1, 7, 3)], ids=["7", "x"]).to_frame()["item"].tolist() == ["7"]


@pytest.mark.parametrize(
    ("scale", "threshold"), [((1, 5), 3), ((0.5, 5), 3), ((0, 10), 5), ((-10, 10), 0)]
)
def test_the_threshold_follows_the_scale(scale, threshold):
    data = build([(1, 1, scale[0]), (1, 2, scale[1])])
    assert (data.scale, data.threshold, len(data)) == (scale, threshold, 2)
    assert default_threshold(*scale) == threshold


def test_a_given_scale_and_threshold():
    data = build([(1, 1, 4)], scale=[0, 10], threshold=7)
    assert (data.scale, data.threshold) == ((0, 10), 7)
    with pytest.raises(rd.RecdivError, match="row 1: rating '99' is outside the scale, 1 to 5"):
        build([(1, 1, 4), (1, 2, 99)], scale=(1, 5))


def test_latest_goes_by_time_and_then_by_row():
    rows = [(1, 1, 2, 1706702400900), (1, 2, 3, 1706702400000), (1, 1, 5, 1706702400100)]
    assert build(rows, duplicates="latest").rating.tolist() == [2, 3]
    assert build([row[:3] for row in rows], duplicates="latest").rating.tolist() == [5, 3]


def test_repeated_clicks_are_one_link():
    data = build([(1, 1, "x", 9), (1, 1, "x", 5), (2, 2, "x", 7)], clicks=True)
    assert data.to_frame().to_numpy().tolist() == [[1, 1, 1, 5], [2, 2, 1, 7]]
    assert (data.scale, data.threshold, data.clicks) == ((1, 1), 0, True)
    assert len(build([(1, 1), (1, 2)], clicks=True).links()) == 2


@pytest.mark.parametrize("nothing", ["", None, np.nan, [], "[]", "(no genres listed)", "NA"])
def test_an_item_with_no_category(nothing):
    data = build([(1, 1, 3)], genres=["A", nothing])
    assert data.genres.tolist() == [[True], [False]]
    assert data.catalogue.loc[2].to_dict() == {"title": "2", "genres": ""}


def test_categories_with_commas():
    with pytest.raises(
        rd.RecdivError, match=r"row 0: genres 'B, A' could.*--genre-separator \",\""
    ):
        build([(1, 1, 3)], genres=["B, A", "A"])
    for genres, separator, names in [
        (["B, A", "A"], ",", ("A", "B")),
        (["B, A", "A"], "|", ("A", "B, A")),
        (["B, C|A", "A"], None, ("A", "B, C")),
        (["['B', 'A']", "['A']"], None, ("A", "B")),
        (["['B'\n 'A']", "[]"], None, ("A", "B")),
        (["[B b, A's]", "[A's]"], ",", ("A's", "B b")),
        (['{B,"A, a"}', "{B}"], None, ("A, a", "B")),
        (["{'B', 'A'}", "('A',)"], None, ("A", "B")),
        (["['A, a']", '["\\u00c9"]'], None, ("A, a", "É")),
        (["[A]|[B]", "(C)"], None, ("(C)", "[A]", "[B]")),
        (["A|None", "#N/A|-"], None, ("A",)),
    ]:
        assert build([(1, 1, 3)], genres=genres, genre_separator=separator).genre_names == names


def test_mapped_columns_and_attributes(folder):
    path = folder(
        "reviewer,business_id,stars,Date\nann,b2,4,2020-01-01\nbob,b1,0,2020-01-02",
        "id,name,categories,Price Range,opened\nb2,Café,Thai,$$,1999.0\nb1,Bar,Pub,,2005",
    )
    columns = {"user": "reviewer", "item": "business_id", "rating": "stars", "genres": "categories"}
    data = rd.load(path, columns=columns)
    assert data.rating.tolist() == [4, 0]
    assert data.timestamp.tolist() == [1577836800, 1577923200]
    assert data.catalogue.to_dict("list") == {
        "title": ["Bar", "Café"],
        "genres": ["Pub", "Thai"],
        "opened": ["2005", "1999"],
        "price_range": ["", "$$"],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"duplicate": "latest"}, "not 'duplicate'"),
        ({"duplicates": "first"}, "duplicates must be one of error, latest"),
        ({"columns": {"stars": "rating"}}, "not 'stars'"),
        ({"columns": {"timestamp": "when"}}, "no timestamp column"),
        ({"columns": {"item": "isbn"}}, "neither ratings nor items has a column 'isbn'"),
        ({"scale": (5, 1)}, "scale must be"),
        ({"scale": 5}, "scale must be"),
        ({"threshold": 30}, "above the scale"),
        ({"clicks": True, "threshold": 1}, "no scale, threshold or unrated"),
        ({"unknown_items": "keep"}, "unknown_items must be one of error, drop"),
        ({"min_ratings": 0}, "min_ratings must be a whole number"),
        ({"top_genres": 2.5}, "top_genres must be a whole number"),
        ({"min_ratings": 2}, "--min-ratings 2.* leaves nothing"),
        ({"genres": ["", ""]}, "no item in your data has a category"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(rd.RecdivError, match=message):
        build([(1, 1, 3)], **options)


def categories(genres, **options):
    return build([(1, 1, 3)], genres, range(len(genres)), **options).genre_names


@pytest.mark.parametrize(
    ("genres", "separator"),
    [
        (["A B", "A C", "B C", "A"], " "),
        (["A/B", "A", "B / C"], "/"),
        (["A|B", "A, C", "B; C"], ",;"),
        (["A|B", "C", "A, C"], ","),
    ],
)
def test_combinations_never_pass_for_categories(genres, separator):
    with pytest.raises(rd.RecdivError, match=f'--genre-separator "{separator}"'):
        categories(genres)
    assert categories(genres, genre_separator=separator) == ("A", "B", "C")
    assert genres[1] in categories(genres, genre_separator="|")


@pytest.mark.parametrize(
    "genres",
    [
        ["Comedy", "Romantic Comedy", "Science Fiction"],
        ["Car Audio", "Home Audio", "Home Video"],
        ["AC/DC", "Hip-Hop/Rap", "Rap"],
    ],
)
def test_phrases_stay_whole(genres):
    assert categories(genres) == tuple(genres)


def test_tags_one_to_a_row_and_the_commonest_of_them(monkeypatch):
    plays = pd.DataFrame({"userID": [1, 2], "artistID": [7, 8], "weight": [13883, 2]})
    rows = [(1, 7, "rock"), (2, 7, "Rock"), (1, 7, "pop"), (2, 8, "rock"), (2, 8, "pop")]
    tags = pd.DataFrame(
        [*rows, (1, 9, "ska"), (2, 9, "ska")], columns=["userID", "artistID", "tag"]
    )
    options = {"items": tags, "columns": {"item": "artistID"}, "clicks": True}
    assert rd.load(plays, **options).catalogue.to_dict("list") == {
        "title": ["7", "8", "9"],
        "genres": ["pop|Rock", "pop|Rock", "ska"],
    }
    monkeypatch.setitem(LIMITS, "categories", 2)
    with pytest.raises(rd.RecdivError, match=r"holds 3 categories.*--top-genres"):
        rd.load(plays, **options)
    data = rd.load(plays, top_genres=2, **options)
    assert (data.genre_names, data.genres.sum(axis=1).tolist()) == (("pop", "Rock"), [2, 2, 0])
    assert data.catalogue.loc[9, "genres"] == ""
    assert data.dropped == (
        "Kept the 2 commonest of 3 categories, leaving 1 of 3 items with none.",
    )


def test_one_frame_is_enough():
    ratings, items = made_up.frames()
    both = ratings.merge(items).assign(review=range(len(ratings)))
    expected = rd.load(ratings, items=items[items["item"].isin(ratings["item"])])
    assert rd.load(both).checksum == rd.Dataset.from_frames(both).checksum == expected.checksum
    with pytest.raises(rd.RecdivError, match=r"no genres column.*--items FILE"):
        rd.load(ratings)


@given(seed=st.integers(0, 999), k=st.integers(1, 4))
def test_min_ratings_gives_the_k_core(seed, k):
    ratings, items = made_up.frames(seed, density=0.25)
    core = set(zip(ratings["user"], ratings["item"], strict=True))
    while few := {p for p in core for i in (0, 1) if sum(q[i] == p[i] for q in core) < k}:
        core -= few
    assume(core)
    data = rd.load(ratings, items=items, min_ratings=k)
    assert set(data.to_frame()[["user", "item"]].itertuples(index=False)) == core
    assert min(data.user_degree.min(), data.item_degree.min()) >= k
    assert data.genres.any(axis=0).all()
    assert rd.load(rd.load(ratings, items=items), min_ratings=k).checksum == data.checksum


def test_what_was_dropped_is_recorded(capsys):
    rows = [(1, 1, 5), (1, 2, 1), (2, 1, 2), (2, 2, 4), (3, 1, 3), (3, 2, -1), (4, 9, 3)]
    with pytest.raises(rd.RecdivError, match=r"row 6: item '9' .*1 of 7 rows.*unknown-items drop"):
        build(rows)
    data = build(rows, unrated=-1, unknown_items="drop", min_ratings=2)
    assert data.rating.tolist() == [5, 1, 2, 4]
    assert data.links().dropped == (
        "Dropped 1 of 7 rows: '-1' means not rated.",
        "Dropped 1 of 6 rows: the item is not in items.",
        "Kept the 2 of 3 users and 2 of 2 items with 2 or more ratings: 4 of 5 ratings.",
    )
    assert repr(data).endswith("2 items; see .dropped)")
    assert build(rows[:4], unrated=-1, unknown_items="drop", min_ratings=2).dropped == ()
    assert capsys.readouterr() == ("", "")


def test_a_dataset_takes_an_option_or_refuses_it():
    data = rd.example()
    assert (rd.load(data, threshold=4.5).threshold, data.threshold) == (4.5, 3)
    wider = rd.load(data, scale=(0, 10), name="x", top_genres=1, clicks=False)
    assert (wider.scale, wider.threshold, wider.name) == ((0, 10), 5, "x")
    assert wider.genre_names == ("Action",)
    for option in [{"unrated": 0}, {"clicks": True}, {"encoding": "utf-8"}, {"items": "a.csv"}]:
        with pytest.raises(rd.RecdivError, match=f"{next(iter(option))} cannot be applied"):
            rd.load(data, **option)
    with pytest.raises(rd.RecdivError, match="outside the scale, 2 to 5"):
        rd.load(data, scale=(2, 5))
