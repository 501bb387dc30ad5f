"""From a name, a folder or a zip to a Dataset."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from recdiv.data import tables
from recdiv.data.dataset import Dataset
from recdiv.data.download import fetch
from recdiv.data.frames import build, item_columns, rating_columns
from recdiv.data.options import CLICKS, Options, check_options
from recdiv.data.sources import MOVIELENS, check_limit, check_source
from recdiv.data.tables import Table, Wanted
from recdiv.errors import RecdivError

File = Path | zipfile.Path

SAMPLE = Path(__file__).parent / "sample" / "sample.zip"
RATINGS_FILE = r"ratings\.(csv|tsv|txt|dat)|u\.data"
ITEMS_FILE = r"(items|movies)\.(csv|tsv|txt|dat)|u\.item"
GENRES_100K = (
    "unknown|Action|Adventure|Animation|Children's|Comedy|Crime|Documentary|Drama|Fantasy|"
    "Film-Noir|Horror|Musical|Mystery|Romance|Sci-Fi|Thriller|War|Western"
)


def load(source: str | Path | Dataset = "sample", **options: Any) -> Dataset:
    """Load "sample", a MovieLens release by name, or a folder or zip of ratings and items.

    columns: our names mapped to yours, such as {"item": "business_id", "rating": "stars"}.
    clicks: the rows are interactions, with no ratings.
    duplicates: "latest" keeps the last of a user's ratings of one item; the default refuses them.
    scale: the lowest and highest possible rating; by default, those that occur.
    threshold: above it a rating is relevant, and from it up a link; by default, mid-scale.
    dates: "day-first" or "month-first", where the dates themselves do not tell.
    genre_separator: what stands between an item's categories, if not "|".
    name: what pages call the data set.
    """
    checked = check_options(**options)
    if isinstance(source, Dataset):
        return source
    check_source(source)
    if source == "sample":
        return _read(SAMPLE, checked, "sample")
    if isinstance(source, str) and source in MOVIELENS:
        path, expected = fetch(source), MOVIELENS[source].ratings
        data = _read(path, checked, source)
        if len(data) != expected:
            raise RecdivError(
                f"{path} holds {len(data):,} ratings, but {source} has {expected:,}: "
                "move that folder away, and the release will be downloaded"
            )
        return data
    path = Path(source).expanduser().absolute()
    name = path.stem if path.is_file() else (path.resolve() if path.name == ".." else path).name
    # Pages show single users of the built-in sample, so nobody's data may pass for it.
    return _read(path, checked, "your sample" if name == "sample" else name)


def _read(path: Path, options: Options, name: str) -> Dataset:
    with readable(path):
        if path.is_dir():
            ratings, items = _read_folder(path, path.name, options)
        else:
            check_size(path)
            with zipfile.ZipFile(path) as archive:
                ratings, items = _read_folder(zipfile.Path(archive), path.name, options)
    data = build(ratings, items, options, name)
    if data.scale[0] == data.scale[1] and not data.clicks:
        raise RecdivError(
            f"every rating in {ratings.label} is {data.scale[0]:g}: declare {CLICKS}, "
            "or give scale=(LOW, HIGH) (--scale LOW HIGH)"
        )
    return data


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise RecdivError(f"{path.name} is cut short, damaged or not a zip") from error
    except (OSError, RuntimeError) as error:  # the second is a zip with a password
        cause = getattr(error, "strerror", None) or error
        raise RecdivError(f"cannot read {path.name}: {cause}") from error


def _read_folder(folder: File, label: str, options: Options) -> tuple[Table, Table]:
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
    inner = [entry for entry in entries if entry.is_dir()]
    if len(inner) == 1 and not _named(entries, RATINGS_FILE):  # as most zips are laid out
        return _read_folder(inner[0], label, options)
    files = []
    for pattern, usual in [(RATINGS_FILE, "ratings.csv"), (ITEMS_FILE, "items.csv or movies.csv")]:
        matches = _named(entries, pattern)
        if len(matches) != 1:
            both = " and ".join(sorted(match.name for match in matches))
            raise RecdivError(f"{label} holds " + (f"{both}: keep one" if both else f"no {usual}"))
        check_size(matches[0])
        files.append(matches[0])
    items = read_file(files[1], item_columns(options))
    check_limit(items.label, len(items.cells), "items")
    return read_file(files[0], rating_columns(options)), items


def _named(entries: list[Any], pattern: str) -> list[File]:
    return [entry for entry in entries if re.fullmatch(pattern, entry.name.lower())]


def _size(file: File) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def check_size(file: File) -> None:
    check_limit(file.name + ("" if isinstance(file, Path) else ", unpacked,"), _size(file), "bytes")


def read_file(file: File, wanted: Wanted) -> Table:
    """A table with a header, or one in a MovieLens layout, which has none."""
    with file.open("rb") as stream:
        data = stream.read(_size(file) + 1)  # never more than a zip declares
    if file.name.lower() == "u.item":
        flags = GENRES_100K.split("|")
        columns = ["item", "title", "release date", "genres", "IMDb URL"]  # the fourth is empty
        table = tables.from_bytes(data, file.name, wanted, ["|", *columns, *flags])
        marked = table.cells.iloc[:, len(columns) :].to_numpy() == "1"
        table.cells[3] = ["|".join(np.array(flags)[row]) for row in marked]
        table.header = columns
        return table
    layout = []
    if file.suffix.lower() not in (".csv", ".tsv", ".txt"):
        if "genres" in wanted.headers and re.match(rb"\d+::", data):
            layout = ["::", "item", "title", "genres"]
        elif first := re.match(rb"\d+(::|\t)\d+\1[\d.]+\1\d+\s", data):
            layout = [first[1].decode(), "user", "item", "rating", "timestamp"]
    return tables.from_bytes(data, file.name, wanted, layout)
