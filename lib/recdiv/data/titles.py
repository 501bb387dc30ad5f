"""Finding items by their titles, as people type them."""

import difflib
import re
import unicodedata
from collections import defaultdict
from itertools import chain, product
from typing import Any

import pandas as pd

from recdiv.data.dataset import Dataset, locate
from recdiv.data.values import as_text
from recdiv.errors import RecdivError

MOVED_ARTICLE = re.compile(r"(.*), (the|an?|l[aeo]s?|l|il|el|de[nrt]|die|das|un[ae]?)")


def _words(title: str) -> list[list[str]]:
    """The words of each part in or out of brackets, bare of accents, with the article first."""
    text = unicodedata.normalize("NFKD", title.casefold().replace("&", " and "))
    parts = re.split(r"[()]", re.sub(r"[\u0300-\u036f'’]|a\.k\.a\.", "", text))
    moved = (MOVED_ARTICLE.fullmatch(part.strip()) or part for part in parts)
    words = (re.findall(r"\w+", m if isinstance(m, str) else f"{m[2]} {m[1]}") for m in moved)
    return [part for part in words if part]


class Titles:
    def __init__(self, data: Dataset) -> None:
        self.data, self.titles = data, data.catalogue["title"].tolist()
        self.texts: list[str] = []
        self.named = defaultdict[tuple[bool, str], set[int]](
            set
        )  # (article dropped, name) -> items
        for item, title in enumerate(self.titles):
            parts = _words(title)
            self.texts.append(" ".join(chain(*parts)))
            dated = len(parts) > 1 and re.search(r"\(\d{4}\)$", title)
            endings = ["", *parts.pop()] if dated else [""]
            for name, ending in product([list(chain(*parts)), *parts], endings):
                self.named[False, "".join(name) + ending].add(item)
                if len(name) > 1 and name[0] in ("the", "a", "an"):
                    self.named[True, "".join(name[1:]) + ending].add(item)
        self.named.pop((False, ""), None)

    def called(self, text: str) -> set[int]:
        name = "".join(chain(*_words(text)))
        return self.named.get((False, name)) or self.named.get((True, name), set())

    def search(self, text: str) -> list[int]:
        """Items of that name, then those whose titles hold every word; the most rated first."""
        words, called = list(chain(*_words(text))), self.called(text)
        found = {i for i, t in enumerate(self.texts) if words and all(w in t for w in words)}
        return sorted(found | called, key=lambda i: (i not in called, -self.data.item_degree[i], i))

    def position(self, key: Any) -> int:
        """The one item that a title or an id means. A number is always an id."""
        if not isinstance(key, str):
            return int(self.data.item_positions([key])[0])
        text = as_text(key)
        by_id = set(locate(self.data.items, pd.Index([text])).tolist()) - {-1}
        meant = {i for i, t in enumerate(self.titles) if t == text} or self.called(text) | by_id
        if len(meant) == 1:
            return meant.pop()
        near = sorted(meant, key=lambda item: -self.data.item_degree[item]) or self.search(text)
        if not near:  # perhaps a slip of the finger
            names = [name for _, name in self.named]
            close = difflib.get_close_matches("".join(chain(*_words(text))), names, 5, 0.7)
            near = list(dict.fromkeys(item for name in close for item in sorted(self.called(name))))
        shown = self.data.catalogue["title"].iloc[near[:5]]
        choices = " or ".join(f"{title!r} (id {item})" for item, title in shown.items())
        problem = "could be several items" if meant else f"is not a title in {self.data.name}"
        raise RecdivError(f"{text!r} {problem}" + f": did you mean {choices}?" * bool(near))
