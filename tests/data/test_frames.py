import numpy as np
import pandas as pd
import pytest

import made_up
import recdiv as rd
from recdiv.data.frames import default_threshold


def build(rows, genres=("A", "B"), ids=(1, 2), **options):
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"][: len(rows[0])])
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
        ({"clicks": True, "threshold": 1}, "no scale or threshold"),
        ({"genres": ["", ""]}, "no item in items has a category"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(rd.RecdivError, match=message):
        build([(1, 1, 3)], **options)
