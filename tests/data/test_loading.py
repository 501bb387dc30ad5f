import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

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
    with pytest.raises(rd.RecdivError, match="is one file"):
        rd.load(path / "items.csv")


def test_a_zip_that_is_cut_short(folder):
    archive = zipped(folder())
    os.truncate(archive, 200)
    with pytest.raises(rd.RecdivError, match=r"films\.zip is cut short"):
        rd.load(archive)


def test_ratings_that_are_all_one_value_are_probably_clicks(folder):
    with pytest.raises(rd.RecdivError, match=r"every rating in ratings\.csv is 1.*--clicks"):
        rd.load(folder("user,item,rating\n1,10,1\n2,10,1"))


def test_other_data_never_passes_for_a_release(folder, monkeypatch):
    monkeypatch.setenv("RECDIV_DATA", str(folder(name="ml-1m").parent))
    with pytest.raises(rd.RecdivError, match="holds 4 ratings, but ml-1m has 1,000,209"):
        rd.load("ml-1m")


@pytest.mark.parametrize("source", ["ml-2m", "", None, 7])
def test_an_unknown_data_set(source):
    with pytest.raises(rd.RecdivError, match=f"unknown data set {source!r}: .*ml-1m"):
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


def test_the_manuals_worked_example(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "book/reference/own-data.md").read_text("utf-8")
    (tmp_path / "dinners").mkdir()
    for name, text in re.findall(r":caption: (\S+\.csv)\n(.*?)```", page, re.DOTALL):
        (tmp_path / "dinners" / name).write_text(text, "utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(code)
    assert capsys.readouterr().out == code.split("# ")[-1]
    (tmp_path / "mine.py").write_text(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[1])
    recommend, evaluate = map(typed, re.findall(r"```bash\n(.*?)```", page, re.DOTALL))
    assert "1  Saffron  Indian|Vegan" in subprocess.check_output(recommend, text=True)
    precision = subprocess.check_output(evaluate, text=True).split("\nprecision\n")[1]
    models = [line.split()[0] for line in precision.splitlines()[:3]]
    assert models == ["GenreFan", "GlobalRanking", "DiversityMatched(GenreFan)"]


def typed(command):
    program, *arguments = shlex.split(command.replace("\\\n", ""))
    return [shutil.which(program, path=sysconfig.get_path("scripts")), *arguments]
