import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import made_up
import recdiv as rd
from recdiv.data.sources import LIMITS, check_source


def zipped(path):
    return shutil.make_archive(path, "zip", path.parent, path.name)


def test_the_sample():
    data = rd.load()
    assert (len(data), data.n_users, data.n_items) == (100_004, 671, 9_066)
    assert (data.name, data.scale, data.threshold) == ("sample", (0.5, 5), 3)
    assert len(data.genre_names) == 19
    assert data.catalogue.loc[[1, 108583], "title"].tolist() == ["Toy Story (1995)", "108583"]
    assert rd.load(data) is data


def test_ml_100k(ml_100k):
    assert (ml_100k.n_users, ml_100k.n_items, len(ml_100k.links())) == (943, 1_682, 82_520)
    assert len(ml_100k.genre_names) == 19
    assert ml_100k.catalogue.loc[267, "genres"] == "unknown"


def test_ml_1m(ml_1m):
    assert (ml_1m.n_users, ml_1m.n_items, len(ml_1m.links())) == (6_040, 3_883, 836_478)
    assert len(ml_1m.genre_names) == 18
    assert ml_1m.catalogue.loc[73, "title"] == "Misérables, Les (1995)"


@pytest.mark.parametrize(
    ("name", "users", "genres", "scale", "title"),
    [
        ("anime", 4_714, 43, (1, 10), "Wolf's Rain"),
        ("movietweetings", 21_081, 25, (0, 10), "The Matrix (1999)"),
    ],
)
def test_other_domains(name, users, genres, scale, title):
    folder = os.environ.get("RECDIV_DATA")
    if not folder or not any(Path(folder).glob(f"{name}*")):
        pytest.skip(f"needs {name} in the folder that RECDIV_DATA names")
    data = rd.load(name)
    assert (data.n_users, len(data.genre_names), data.scale) == (users, genres, scale)
    assert data.find(title)["title"].iloc[0] == title


@pytest.mark.parametrize(
    ("files", "encoding"),
    [
        ({"u.data": "\t", "u.item": '7|"É" Café: 2|||' + "|0|1|0|0|0|1" + "|0" * 13}, "latin-1"),
        ({"ratings.dat": "::", "movies.dat": '7::"É" Café: 2::Action|Comedy'}, "latin-1"),
        ({"ratings.dat": "::", "movies.dat": '7::"É" Café: 2::Action|Comedy'}, "utf-8"),
    ],
)
def test_movielens_layouts_by_folder_and_zip(tmp_path, files, encoding):
    (ratings, separator), (items, text) = files.items()
    (tmp_path / "ml").mkdir()
    (tmp_path / "ml" / ratings).write_text("1 7 4 900\n2 7 1 901\n".replace(" ", separator))
    (tmp_path / "ml" / items).write_text(text + "\n", encoding)
    for source in (tmp_path / "ml", zipped(tmp_path / "ml")):
        data = rd.load(source)
        assert data.name == "ml"
        assert data.to_frame().to_numpy().tolist() == [[1, 7, 4, 900], [2, 7, 1, 901]]
        assert data.catalogue.loc[7].tolist() == ['"É" Café: 2', "Action|Comedy"]


def test_leading_zeros_in_a_movielens_layout(tmp_path):
    (tmp_path / "ratings.dat").write_text("7::1::4::900\n007::1::2::901\n")
    (tmp_path / "movies.dat").write_text("1::Film::Drama\n")
    assert rd.load(tmp_path).users.tolist() == ["007", "7"]


def test_names(folder, monkeypatch):
    assert rd.load(folder(name="sample")).name == "your sample"
    assert rd.load(folder(), name="Mine").name == "Mine"
    monkeypatch.chdir(folder(name="v1.2 (copy)"))
    assert rd.load(".").name == "v1.2 (copy)"


def test_missing_and_competing_files(folder):
    path = folder()
    shutil.copy(path / "items.csv", path / "Movies.CSV")
    with pytest.raises(rd.RecdivError, match=r"films holds Movies\.CSV and items\.csv: keep one"):
        rd.load(path)
    (path / "ratings.csv").unlink()
    with pytest.raises(rd.RecdivError, match=r"films holds no ratings\.csv"):
        rd.load(path)
    with pytest.raises(rd.RecdivError, match=r"items\.csv: no user column"):
        rd.load(path / "items.csv")


def test_a_zip_that_is_cut_short(folder):
    archive = zipped(folder())
    os.truncate(archive, 200)
    with pytest.raises(rd.RecdivError, match=r"cannot read films\.zip: it is damaged"):
        rd.load(archive)


def test_a_subfolder_never_stands_in_for_the_files_beside_it(folder):
    parent = folder(name="old").parent
    (parent / "README.txt").touch()
    assert len(rd.load(parent)) == 4
    (parent / "Ratings (1).csv").touch()
    with pytest.raises(rd.RecdivError, match=r"no ratings.csv, .*'Ratings \(1\).csv'.*--items"):
        rd.load(parent)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "parquet": lambda frame, path: frame.set_index("item").to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json.gz": lambda frame, path: frame.to_json(path, orient="records"),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_any_two_files(tmp_path, kind):
    ratings, items = made_up.frames(users=6)
    ratings["user"] = "00" + ratings["user"].astype(str)
    expected = rd.load(ratings, items=items).checksum
    if kind in ("parquet", "jsonl"):
        items["genres"] = items["genres"].str.split("|")
    paths = tmp_path / f"ratings.{kind}", tmp_path / f"items.{kind}"
    for frame, path in zip((ratings, items), paths, strict=True):
        WRITERS[kind](frame, path)
    data = rd.load(str(paths[0]), items=str(paths[1]))
    assert (data.name, data.checksum, rd.load(tmp_path).checksum) == ("ratings", expected, expected)
    WRITERS[kind](ratings.assign(item=[*ratings["item"][:-1], 9]), paths[0])
    place = len(ratings) + {"csv": 1, "tsv.gz": 1, "xlsx": 3}.get(kind, 0)
    with pytest.raises(rd.RecdivError, match=f"(line|row) {place}: item '9' is not in"):
        rd.load(tmp_path)
    if kind != "csv":
        os.truncate(paths[0], 40)
        with pytest.raises(rd.RecdivError, match=f"^cannot read ratings.{kind}: [^\n]*$"):
            rd.load(tmp_path)


def test_a_workbook_with_a_cover_sheet(tmp_path):
    ratings, items = made_up.frames(users=4)
    with pd.ExcelWriter(tmp_path / "all.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="cover")
        items.to_excel(book, sheet_name="films", index=False)
        ratings.to_excel(book, sheet_name="stars", index=False)
    data = rd.load(tmp_path / "all.xlsx", items=tmp_path / "all.xlsx")
    assert data.checksum == rd.load(ratings, items=items).checksum


def test_recbole_files(tmp_path):
    inter = "user_id:token,item_id:token,rating:float,timestamp:float\n1,7,4,9\n2,8,1,8\n"
    item = (
        "item_id:token,movie_title:token_seq,release_year:token,class:token_seq\n"
        "7,Toy Box,1995,Animation Children's\n8,Fog,1980,Horror\n"
    )
    (tmp_path / "x.inter").write_text(inter.replace(",", "\t"))
    (tmp_path / "x.item").write_text(item.replace(",", "\t"))
    data = rd.load(tmp_path)
    assert data.to_frame().to_numpy().tolist() == [[1, 7, 4, 9], [2, 8, 1, 8]]
    assert data.catalogue.loc[7].to_dict() == {
        "title": "Toy Box",
        "genres": "Animation|Children's",
        "release_year": "1995",
    }


def test_items_replace_a_folders_own(folder, tmp_path):
    (tmp_path / "tags.csv").write_text("item,tag\n10,x\n10,y\n20,x\n30,y\n")
    assert rd.load(folder(), items=tmp_path / "tags.csv").genre_names == ("x", "y")
    with pytest.raises(rd.RecdivError, match=r"cannot read absent\.csv: No such file"):
        rd.load(folder(), items=tmp_path / "absent.csv")


def test_other_data_never_passes_for_a_release(folder, monkeypatch):
    monkeypatch.setenv("RECDIV_DATA", str(folder(name="ml-1m").parent))
    with pytest.raises(rd.RecdivError, match="holds 4 ratings, but ml-1m has 1,000,209"):
        rd.load("ml-1m")


@pytest.mark.parametrize("source", ["ml-2m", "", None, 7])
def test_an_unknown_data_set(source):
    with pytest.raises(rd.RecdivError, match=r"unknown data set .*ml-1m"):
        check_source(source)


def test_the_checks_import_nothing_heavy():
    code = (
        "import sys, recdiv.data.sources, recdiv.data.options;"
        "sys.exit(bool({'numpy', 'pandas', 'pooch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("what", "count"), [("users", 2), ("items", 4), ("categories", 5)])
def test_limits(folder, monkeypatch, what, count):
    monkeypatch.setitem(LIMITS, what, count)
    assert len(rd.load(folder())) == 4
    monkeypatch.setitem(LIMITS, what, count - 1)
    with pytest.raises(rd.RecdivError, match=f"holds {count} {what}; the limit is {count - 1}"):
        rd.load(folder())


def test_sizes_are_refused_before_reading(folder, monkeypatch):
    path = folder("x" * 5000)
    with zipfile.ZipFile(path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("ratings.csv", "items.csv"):
            archive.write(path / name, name)
    monkeypatch.setitem(LIMITS, "bytes", 1000)
    with pytest.raises(rd.RecdivError, match=r"ratings\.csv holds 5,000 bytes"):
        rd.load(path)
    with pytest.raises(rd.RecdivError, match=r"ratings\.csv, unpacked, holds 5,000 bytes"):
        rd.load(path / "a.zip")
    (path / "a.csv.gz").write_bytes(gzip.compress(b"x" * 5000))
    with pytest.raises(rd.RecdivError, match="partly unpacked, holds 1,001 bytes"):
        rd.load(path / "a.csv.gz")


def test_the_manuals_worked_example(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "book/reference/own-data.md").read_text("utf-8")
    (tmp_path / "dinners").mkdir()
    for name, text in re.findall(r"`dinners/(\w+\.csv)`:\n\n```text\n(.*?)```", page, re.DOTALL):
        (tmp_path / "dinners" / name).write_text(text, "utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(code)
    assert capsys.readouterr().out == code.split("# ")[-1]
    recommend = typed(re.search(r"```bash\n(.*?)```", page, re.DOTALL)[1])
    assert "Saffron" in subprocess.check_output(recommend, text=True)


def typed(command):
    program, *arguments = shlex.split(command.replace("\\\n", ""))
    return [shutil.which(program, path=sysconfig.get_path("scripts")), *arguments]
