"""Reading the items: their titles, categories and other attributes."""

import ast
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd

from recdiv.arrays import IntArray
from recdiv.data.options import spelt
from recdiv.data.sources import check_limit
from recdiv.data.tables import Table, plain
from recdiv.data.values import as_integer, as_text, distinct, matching, read_ids

NO_CATEGORY = {"", "(no genres listed)", "-", "na", "n/a", "#n/a", "nan", "none", "null", r"\n"}
RECORD = r"""\[?\{['"][^'"]+['"]:.*"""
BRACKETED = re.compile(r"""\[.*\]|\{.*\}|\(['"].*\)""")
MEMBER = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^ ,|\[\]{}][^,|\[\]{}]*""")
MARKS = ",;/"


def read_catalogue(table: Table, separator: str | None) -> pd.DataFrame:
    """Title, genres and the other columns as text, a row an item, sorted by id."""
    item, ids = read_ids(table, "item")
    check_limit(table.label, len(ids), "items")
    columns = {"title": ids.astype(str).to_numpy(object), "genres": _genres(table, item, separator)}
    header = [plain(name, "_") for name in table.cells.columns]
    for position, name in sorted(enumerate(header), key=lambda column: column[1]):
        is_title = position == table.found.get("title")
        if position in table.found.values() and not is_title:
            continue
        codes, texts = distinct(table.cells.iloc[:, position])
        cells = np.array(texts if is_title else [str(as_integer(t)) for t in texts], object)[codes]
        filled, values = cells != "", np.full(len(ids), "", object)
        values[item[filled][::-1]] = cells[filled][::-1]  # each item's first
        differs = filled & (cells != values[item])
        if is_title:
            table.refuse(differs, "item", "is listed twice, under two titles")
            columns["title"] = np.where(values != "", values, columns["title"])
        elif name and filled.any() and not differs.any():  # or it describes a row, not an item
            while name in columns or name == "item":
                name += "_"
            columns[name] = values
    return pd.DataFrame(columns, index=ids.rename("item"))


def _genres(table: Table, item: IntArray, separator: str | None) -> list[str]:
    """Each item's categories, from all its rows, in one spelling and in alphabetical order."""
    cells = table["genres"]
    codes, written = distinct(cells)
    table.refuse(matching(RECORD, written)[codes], "genres", "holds records; keep the names: A|B")
    texts = [_unlisted(text) for text in written]
    spaced = separator is None and str(cells.name).endswith(":token_seq")  # RecBole's lists
    given = separator or (" " if spaced else "|")
    marks = list(given) if set(given) <= set(MARKS) else [given]  # ",;" means either
    split = re.compile("|".join(map(re.escape, ["|", *marks]))).split
    rows = [{name.strip() for name in split(text)} for text in texts]
    pairs = pd.DataFrame({"item": item, "text": codes}).drop_duplicates().to_numpy().tolist()
    uses = Counter(name for _, code in pairs for name in rows[code])
    # "Drama" beats "drama" and "DRAMA"; after that the commoner spelling wins.
    ranked = sorted(uses, key=lambda n: (n[:1].isupper() and not n.isupper(), uses[n], n))
    spelling = {name.casefold(): name for name in ranked if name.casefold() not in NO_CATEGORY}
    keys = [{name.casefold() for name in row} - NO_CATEGORY for row in rows]
    held: list[set[str]] = [set() for _ in range(item.max() + 1)]
    for position, code in pairs:
        held[position] |= keys[code]
    if separator is None:
        lists = cells.dtype == object and any(map(pd.api.types.is_list_like, cells))
        listed = lists or texts != written or (not spaced and max(map(len, held)) > 1)
        doubtful, mark = _combinations(set(spelling), listed)
        problem = (
            f"could be one category or several: split it with {spelt('genre_separator', mark)}, "
            f"or keep it whole with {spelt('genre_separator', '|')}"
        )
        table.refuse(np.array([bool(row & doubtful) for row in keys])[codes], "genres", problem)
    return ["|".join(spelling[key] for key in sorted(row)) for row in held]


def _combinations(names: set[str], listed: bool) -> tuple[set[str], str]:
    """The names that look like several categories, and what stands between those."""
    for marks in [MARKS] if listed else [MARKS, " "]:
        parts = {name: {part.strip() for part in re.split(f"[{marks}]", name)} for name in names}
        uses = Counter(part for name in names for part in parts[name])
        # Every part of "Action/Drama" occurs elsewhere too; that is not so for "AC/DC".
        found = {n for n in names if len(parts[n]) > 1 and all(uses[p] > 1 for p in parts[n])}
        found |= {name for name in names if not listed and re.search("[,;]", name)}
        if found and (marks != " " or len(uses) <= len(names)):  # phrases have many more words
            return found, "".join(mark for mark in marks if mark in "".join(found))
    return set(), "|"


def _unlisted(text: str) -> str:
    """Programs save a list as text such as ['A', 'B'], ['A' 'B'], [A, B] or {A,B}."""
    if BRACKETED.fullmatch(text) and not MEMBER.sub("", text[1:-1]).strip(", "):
        with suppress(SyntaxError, ValueError):
            members = MEMBER.findall(text[1:-1])
            return as_text([ast.literal_eval(n) if n[0] in "'\"" else n for n in members])
    return text
