"""Files as people save them read the same as clean ones, and faults name their line."""

import csv
import io
import re
import tempfile
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recdiv as rd


def rewritten(change=lambda row: row, **dialect):
    def rewrite(text):
        out = io.StringIO()
        csv.writer(out, **dialect).writerows(map(change, csv.reader(io.StringIO(text))))
        return out.getvalue()

    return rewrite


def test_a_clean_folder(folder):
    data = rd.load(folder())
    assert data.to_frame().to_numpy().tolist() == [
        [1, 10, 4.5, 1577959200],
        [1, 20, 3, 1578915000],
        [2, 10, 2.5, 1583312400],
        [2, 30, 5, 1620259200],
    ]
    assert data.catalogue.loc[10].to_dict() == {
        "title": "Amélie (2001)",
        "genres": "Comedy|Romance",
    }
    assert data.genre_names == ("Action", "Comedy", "Crime", "Romance", "Western")
    assert data.genres[2].tolist() == [True, False, True, False, False]
    types = [values.dtype.name for values in (data.user, data.item, data.rating, data.timestamp)]
    assert types == ["int32", "int32", "float64", "int64"]


FORMS = {
    "semicolons": rewritten(delimiter=";"),
    "tabs": rewritten(delimiter="\t"),
    "colons": lambda text: "\n".join("::".join(row) for row in csv.reader(io.StringIO(text))),
    "decimal commas": rewritten(lambda row: [x.replace(".", ",") for x in row], delimiter=";"),
    "quoted decimal commas": rewritten(lambda row: [x.replace(".", ",") for x in row]),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "padded": rewritten(lambda row: [f" {x} " for x in row]),
    "reversed columns": rewritten(lambda row: row[::-1]),
    "trailing separators": rewritten(lambda row: [*row, ""]),
    "spaces before quotes": lambda text: re.sub(r",(?! )", ", ", text),
    "pipes": rewritten(delimiter="|"),
    "no last line end": str.rstrip,
    "old Mac": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n,,\n"),
    "title rows": lambda text: 'sep=,\n"Each user, item and rating\n\nExported;today\n' + text,
    "other headers": lambda text: text.replace("user", "User ID").replace("item", "movie_id"),
    "capitals": lambda text: text.replace("rating", "RATING").replace("genres", "Genre"),
    "ids with a point": lambda text: text.replace("10,", "10.0,").replace("\n2,", "\n2.0,"),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "untidy genres": lambda text: text.replace("Comedy|Romance", "Romance | comedy|COMEDY|"),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms(folder, form):
    assert rd.load(folder(FORMS[form], FORMS[form])).checksum == rd.load(folder()).checksum


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(folder, encoding):
    assert rd.load(folder(encoding=encoding)).checksum == rd.load(folder()).checksum


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1251", ["Белое солнце пустыни", "Летят журавли", "Зеркало"]),
        ("gbk", ["霸王别姬", "大红灯笼高高挂", "活着"]),
        ("cp932", ["七人の侍", "となりのトトロ", "東京物語"]),
    ],
)
def test_other_scripts(folder, encoding, titles):
    items = "item,title,genres\n10,{},A\n20,{},B\n30,{},A\n".format(*titles)
    assert rd.load(folder(items=items, encoding=encoding)).catalogue["title"].tolist() == titles


def test_a_named_encoding_overrides(folder):
    path = folder(items="item,title,genres\n10,Ψυχώ,A\n20,x,A\n30,x,A", encoding="cp1253")
    assert rd.load(path, encoding="cp1253").catalogue.loc[10, "title"] == "Ψυχώ"
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(rd.RecdivError, match=f"is not text in {wrong}.*--encoding"):
            rd.load(path, encoding=wrong)


def test_quotes_between_tabs_need_no_escape(folder):
    items = 'item\ttitle\tgenres\n10\t"Odd" Al\tA\n20\t"Open\tA\n30\t12"\tB\n'
    assert rd.load(folder(items=items)).catalogue["title"].tolist() == ['"Odd" Al', '"Open', '12"']


@pytest.mark.parametrize(
    "title", ["Наси", "乐阐蹿洁", "✅ 11 ℃ № 5", "$$ <b>é</b> {x} £ ½", "=1+é", "αX%X", "1ü€"]
)
def test_titles_stay_as_written(folder, title):
    data = rd.load(folder(items=lambda text: text.replace("Unseen (1999)", title)))
    assert data.catalogue["title"].tolist()[2:] == ["Léon (1994)", title]


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ("", "ratings.csv is empty"),
        ("user,item,rating\n,,\n", "ratings.csv has a header but no rows"),
        ("user,item,rating\n", "ratings.csv has a header but no rows"),
        (
            "Title\nuser,item,stars\n1,10,4",
            "no rating column among 'user', 'item', 'stars'",
        ),
        ("user,item\n1,10", r"--column rating=NAME.*--clicks"),
        ("1,10,4\n2,10,3", "has no header"),
        ("1 10 4\n2 10 3", "has no header"),
        ("user,item,rating,Rating\n1,10,4,5", "'rating' and 'Rating' could each be the rating"),
        ("A\n\nuser,item,rating\n\n1,10,4\n,,\n2,10,four", "line 7: rating 'four' is not a number"),
        ('user,item,rating,note\n1,10,4,"a\n\nb"\n2,10,inf,c', "line 5: rating 'inf' is not a"),
        ("user,item,rating\n1,10,4\n2,10,", "line 3: rating is not a number"),
        ("user,item,rating\n1,10,4\nTotal,,4", "line 3: item is missing"),
        ("user,item,rating\n1,10,4\n2,99,3", "line 3: item '99' is not in items.csv"),
        ("user,item,rating\n1,10,4\n2,010,3", "line 3: item '010' is not in items.csv"),
        (
            "user,item,rating\n1,10,4,5\n2,10,3,5",
            "line 2: expected 3 fields, found 4 in '1,10,4,5'",
        ),
        ("user,item,rating\n1,10,4\n2,10,3,5", "line 3: expected 3 fields, found 4"),
        ('user,item,rating\n1,10,4\n2,10,"3\n3,10,1', "line 3: a stray quote"),
        ("user;item;rating\n1;10;4\n2;10;1,250", "line 3: rating '1,250' could hold a decimal"),
        ("user,item,rating\n1.23E+15,10,4", r"line 2: user '1.23E\+15' has lost digits"),
        (
            "user,item,rating\n1,10,4\n2,10,3\n1,10,5",
            "line 4: user '1' already rated item '10' on line 2.*--duplicates latest",
        ),
    ],
)
def test_bad_ratings(folder, ratings, message):
    with pytest.raises(rd.RecdivError, match=message) as error:
        rd.load(folder(ratings))
    assert str(error.value).startswith("ratings.csv")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("10,Again,Drama", "line 6: item '10' is listed twice"),
        ("50,Comma, The,Drama", "line 6: expected 3 fields, found 4"),
        ("End of report", "line 6: expected 3 fields, found 1"),
        ("50,Drama", "line 6: expected 3 fields, found 2"),
        ("50,Comma, The,", "line 6: expected 3 fields, found 4"),
        (r'50,"The \"Long\" Way",Drama', "line 6: a stray quote"),
        (",No id,Drama", "line 6: item is missing"),
    ],
)
def test_bad_items(folder, row, message):
    with pytest.raises(rd.RecdivError, match="items.csv, " + message):
        rd.load(folder(items=lambda text: text + row))


def test_a_file_that_is_not_text(folder):
    path = folder()
    (path / "ratings.csv").write_bytes(bytes(range(256)) * 9)
    with pytest.raises(rd.RecdivError, match=r"ratings\.csv is not text"):
        rd.load(path)


IDS = st.sampled_from(["1", "2", "10", "007", "7", "NA", "null", "a b", "é", "x;y", 'q"', "-3"])
TITLES = st.text("abcXYZ éüñ,;'\"$<>|", min_size=1, max_size=12).map(lambda t: " ".join(t.split()))


@given(
    cells=st.dictionaries(st.tuples(IDS, IDS), st.integers(0, 20), min_size=1, max_size=25),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    decimal=st.sampled_from(".,"),
    title=TITLES.filter(bool),
    seed=st.integers(0, 99),
)
def test_any_saved_table_reads_back(cells, separator, encoding, ending, decimal, title, seed):
    rows = [(user, item, halves / 2) for (user, item), halves in cells.items()]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    items = pd.DataFrame({"item": ratings["item"].unique(), "title": title, "genres": "B|A"})
    style = {"sep": separator, "encoding": encoding, "lineterminator": ending, "decimal": decimal}
    with tempfile.TemporaryDirectory() as path:
        for name, frame in [("ratings.csv", ratings), ("items.csv", items)]:
            for axis in (0, 1):
                frame = frame.sample(frac=1, axis=axis, random_state=seed)
            frame.to_csv(Path(path) / name, index=False, **style)
        # A few random letters are too little to tell one Windows encoding from another.
        data = rd.load(path, scale=[0, 10], encoding=encoding if encoding == "cp1252" else None)
    read = data.to_frame().itertuples(index=False)
    assert {(str(user), str(item), rating) for user, item, rating in read} == set(rows)
    assert set(data.catalogue["title"]) == {title}
    assert data.checksum == rd.Dataset.from_frames(ratings, items, scale=(0, 10)).checksum


@given(gaps=st.lists(st.sampled_from(["", "  ", ",,,", "good", "tall"]), max_size=12))
def test_a_fault_is_reported_on_its_own_line(gaps):
    kinds = {"good": "{},10,4,x", "tall": '{},10,3,"two\nlines"'}
    lines = ["user,item,rating,note", *(kinds.get(g, g).format(i) for i, g in enumerate(gaps))]
    text = "\n".join([*lines, "99,10,oops,"])
    with tempfile.TemporaryDirectory() as path:
        (Path(path) / "ratings.csv").write_text(text + "\n100,10,2,")
        (Path(path) / "items.csv").write_text("item,genres\n10,A")
        with pytest.raises(rd.RecdivError, match=f"line {len(text.splitlines())}: rating 'oops'"):
            rd.load(path)


def test_stray_quotes_never_swallow_rows(folder):
    ratings = 'user,item,rating,review\n1,10,4,{}\n1,20,3,fine\n2,10,1,a 12" pizza'
    with pytest.raises(rd.RecdivError, match=r"ratings.csv, line 2: a stray quote"):
        rd.load(folder(ratings.format('"great')))
    assert len(rd.load(folder(ratings.format('"two\n""lines"""')))) == 3


def test_records_do_not_pass_for_categories(folder):
    items = 'item,genres\n10,"[{""id"": 28, ""name"": ""Action""}]"\n20,[]\n30,[]\n'
    with pytest.raises(rd.RecdivError, match=r"items.csv, line 2: .* holds records"):
        rd.load(folder(items=items), genre_separator=",")
