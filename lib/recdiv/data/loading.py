"""From a name, a folder, a zip, files or DataFrames to a Dataset."""

import html
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recdiv.data.building import build, refine
from recdiv.data.dataset import Dataset
from recdiv.data.download import fetch
from recdiv.data.files import read_table, readable
from recdiv.data.options import Options, check_options
from recdiv.data.sources import RELEASES, check_limit, check_source
from recdiv.data.tables import Table, Wanted, wanted_columns
from recdiv.errors import RecdivError

SAMPLE = Path(__file__).parent / "sample" / "sample.zip"
TEXT, OTHER = r"\.(csv|tsv|txt|dat)", r"\.(parquet|xlsx|jsonl?|ndjson|\w+\.gz)"
# The names of a folder's files, best first.
RATINGS_FILE = [rf"(anime_)?ratings{TEXT}|u\.data", rf"ratings{OTHER}|.+\.inter"]
ITEMS_FILE = [rf"(items|movies|anime_info){TEXT}|u\.item", rf"(items|movies){OTHER}|.+\.item"]
ANY_TABLE = [rf"(?!readme|licen).*({TEXT}|{OTHER})", *RATINGS_FILE]
ANIME = {"item": "Anime_ID|anime_ids", "rating": "Feedback"}
GENRES_100K = (
    "unknown|Action|Adventure|Animation|Children's|Comedy|Crime|Documentary|Drama|Fantasy|"
    "Film-Noir|Horror|Musical|Mystery|Romance|Sci-Fi|Thriller|War|Western"
)


def load(source: str | Path | pd.DataFrame | Dataset = "sample", **options: Any) -> Dataset:
    """Load "sample", a public data set by name, a folder or zip, or a table of ratings.

    items: the file or DataFrame of the items' categories, unless the source holds them.
    columns: our names mapped to yours, such as {"item": "business_id", "rating": "stars"}.
    clicks: the rows are interactions, with no ratings.
    duplicates: "latest" keeps the last of a user's ratings of one item; the default refuses them.
    unknown_items: "drop" leaves out ratings of items that are not listed; the default refuses them.
    unrated: the value that means "not rated", such as -1. Those rows are left out.
    scale: the lowest and highest possible rating; by default, those that occur.
    threshold: above it a rating is relevant, and from it up a link; by default, mid-scale.
    dates: "day-first" or "month-first", where the dates themselves do not tell.
    encoding: that of the text files, such as "cp1251", where it is not recognised.
    genre_separator: what stands between an item's categories, if not "|".
    min_ratings: keep only the users and items that have this many ratings among themselves.
    top_genres: keep only this many categories, the commonest.
    name: what pages call the data set.
    """
    checked = check_options(**options)
    if isinstance(source, Dataset):
        given = [name for name in options if options[name] is not None]
        given = [name for name in given if name != "clicks" or checked.clicks > source.clicks]
        allowed = ["name", "min_ratings", "top_genres"] + ["scale", "threshold"] * (
            not source.clicks
        )
        if refused := [name for name in given if name not in allowed]:
            problem = f"{refused[0]} cannot be applied to {source.name}, which is already loaded"
            raise RecdivError(f"{problem}: it takes {', '.join(allowed)}")
        return refine(source, checked) if given else source
    if isinstance(source, pd.DataFrame):
        return build(*_tables(source, checked.items, checked), checked, "your data")
    check_source(source)
    if source == "sample":
        checked = replace(checked, encoding=checked.encoding or "utf-8")  # quicker than detection
        return build(*_read(SAMPLE, checked), checked, "sample")
    if isinstance(source, str) and source in RELEASES:
        return _release(source, checked)
    path = Path(source).expanduser().absolute()
    name = (path.resolve() if path.name == ".." else path).name
    name = Path(name.removesuffix(".gz")).stem if path.is_file() else name
    # Pages show single users of the built-in sample, so nobody's data may pass for it.
    return build(*_read(path, checked), checked, "your sample" if name == "sample" else name)


def _release(name: str, options: Options) -> Dataset:
    if name == "anime":
        separator = options.genre_separator or ","
        options = replace(options, columns={**ANIME, **options.columns}, genre_separator=separator)
    ratings, items = _read(path := fetch(name), options)
    if len(ratings.cells) != RELEASES[name]:
        raise RecdivError(
            f"{path} holds {len(ratings.cells):,} ratings, but {name} has {RELEASES[name]:,}: give "
            "its path to use it as it is, or move it away, and the release will be downloaded"
        )
    data = build(ratings, items, options, name)
    if name == "anime":  # whose titles were taken from web pages
        titles = data.catalogue["title"].map(html.unescape)
        data = replace(data, catalogue=data.catalogue.assign(title=titles))
    return data


def _read(path: Path, options: Options) -> tuple[Table, Table]:
    with readable(path.name):
        if path.is_dir():
            return _read_folder(path, path.name, options)
        if path.suffix.lower() != ".zip":
            return _tables(path, options.items, options)
        check_limit(path.name, path.stat().st_size, "bytes")
        with zipfile.ZipFile(path) as archive:
            return _read_folder(zipfile.Path(archive), path.name, options)


def _read_folder(folder: Any, label: str, options: Options) -> tuple[Table, Table]:
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
    entries.sort(key=lambda entry: entry.name)

    def named(patterns: list[str]) -> list[Any]:
        ranks = ([e for e in entries if re.fullmatch(p, e.name.lower())] for p in patterns)
        return next(filter(None, ranks), [])

    inner = [entry for entry in entries if entry.is_dir()]
    if len(inner) == 1 and not named(ANY_TABLE):  # as most zips are laid out
        return _read_folder(inner[0], label, options)
    ratings, items = named(RATINGS_FILE), named(ITEMS_FILE) if options.items is None else []
    if not ratings:
        held = ", ".join(repr(entry.name) for entry in entries[:12]) + ", ..." * (len(entries) > 12)
        raise RecdivError(
            f"{label} holds no ratings.csv, but {held or 'nothing'}: name the files, as in "
            'load("RATINGS", items="ITEMS") (--dataset RATINGS --items ITEMS)'
        )
    if len(several := max(ratings, items, key=len)) > 1:
        raise RecdivError(f"{label} holds {' and '.join(file.name for file in several)}: keep one")
    return _tables(ratings[0], items[0] if items else options.items, options)


def _tables(ratings: Any, items: Any, options: Options) -> tuple[Table, Table]:
    rated = read_table(ratings, "ratings", wanted_columns("ratings", options), options.encoding)
    wanted = wanted_columns("items", options)
    if items is None:  # the same table, without what describes a rating
        own = [position for column, position in rated.found.items() if column != "item"]
        cells = rated.cells.iloc[:, np.delete(np.arange(rated.cells.shape[1]), own)]
        return rated, replace(rated, cells=cells).having(wanted)
    if isinstance(items, str | Path | zipfile.Path) and Path(str(items)).name.lower() == "u.item":
        return rated, _items_100k(items, wanted, options)
    return rated, read_table(items, "items", wanted, options.encoding)


def _items_100k(file: Any, wanted: Wanted, options: Options) -> Table:
    """MovieLens 100K has a column of 0 and 1 for each genre, and an empty fourth column."""
    order = ["item", "title", "release date", "genres", "IMDb URL"]
    table = read_table(file, "items", wanted._replace(order=order), options.encoding)
    marked = table.cells.iloc[:, len(order) :].to_numpy() == "1"
    names = np.array(GENRES_100K.split("|"))[: marked.shape[1]]
    genres = ["|".join(names[row]) for row in marked]
    return replace(table, cells=table.cells.iloc[:, : len(order)].assign(genres=genres))
