"""What a lecture can put between {{ and }}: the figures, tables and numbers of a built site.

A figure or table is labelled with its data. That is the run's main data set, unless `of` says
otherwise: `papers` for the one or two on which the triangle paper was tested, `small` for the
smaller of those, some words, or None for no name.
"""

import base64
import html
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from recdiv.errors import RecdivError
from recdiv.publish import book, notebooks
from recdiv.report.show import plain
from recdiv.report.tables import Digits, Markup, chip, table_html
from recdiv.text import interval, listing


@dataclass
class Site:
    name: str
    files: dict[str, bytes]

    @staticmethod
    def at(folder: Path) -> "Site":
        paths = [*folder.glob("figures/*.svg"), *folder.glob("results/*.csv")]
        return Site(str(folder), {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths})

    @staticmethod
    def published() -> "Site":
        """The files that `make site` would write, straight from the notebooks' stored outputs."""
        root = book.find()
        pages = (notebooks.read(root / page) for page in book.notebooks_of(root))
        files = (notebooks.file_of(output) for page in pages for output in notebooks.outputs(page))
        return Site("the book", dict(filter(None, files)))

    def substitutions(self) -> dict[str, Any]:
        shown = {
            each.__name__: each for each in (self.figure, self.table, self.verdicts, self.cell)
        }
        given = self._read("run-parameters")["Value"]
        names = self._read("run-data").index  # the smaller of the papers' two comes first
        papers = names[names.isin(given[["dataset", "second_dataset"]])]
        return shown | {"small": papers[0], "papers": listing(papers)}

    def figure(self, number: str, alt: str, of: str | None = "") -> str:
        svg = base64.b64encode(self._file(f"figures/figure-{number}.svg")).decode()
        image = f'<img src="data:image/svg+xml;base64,{svg}" alt="{html.escape(alt)}">'
        return self._labelled("picture", image, f"Figure {number}", of)

    def table(
        self,
        name: str,
        rows: Sequence[str] | int | None = None,
        columns: Sequence[str] | None = None,
        digits: Digits = None,
        of: str | None = "",
    ) -> str:
        """`rows` are values of the first column, or how many to take from the top."""
        frame = self._read(name)
        frame = frame[:rows] if isinstance(rows, int) else self._pick(frame, rows, name)
        frame = frame.reset_index()
        columns = columns or [c for c in frame if not c.endswith((" low", " high"))][1:]
        shown = self._pick(frame.T, [frame.columns[0], *columns], name).T
        estimates = [column for column in columns if f"{column} low" in frame]
        for column in estimates:
            places = digits.get(column) if isinstance(digits, Mapping) else digits
            ends = frame[[column, f"{column} low", f"{column} high"]].to_numpy()
            shown[column] = [
                _small_brackets(interval(m, low, high, places)) for m, low, high in ends
            ]
        markup = table_html(shown.rename(columns={"index": ""}), digits, False)
        return self._labelled("table", markup, "95% intervals in brackets" * bool(estimates), of)

    def verdicts(self, name: str, claims: Sequence[str], of: str | None = "") -> str:
        """Some claims from a table of verdicts, with the readings side by side."""
        rows: dict[str, dict[str, Any]] = {}
        for row in self._pick(self._read(name), claims, name).itertuples():
            count = f"{row.holding} of {row.comparisons}" * bool(row.comparisons)
            flag = " ⚠" * pd.notna(row.no_better_than_random)
            cells = rows.setdefault(row.Index, {"Claim": f"{row.Index}. {row.statement}"})
            cells[row.reading.capitalize()] = Markup(
                f"{chip(row.verdict)} <small>{count}{flag}</small>"
            )
        markup = table_html(pd.DataFrame(rows.values()), None, False)
        key = "Counts are comparisons that hold" + " · ⚠ no better than random" * ("⚠" in markup)
        return self._labelled("table verdicts", markup, key, of)

    def cell(self, name: str, row: str, column: str, digits: int = 0) -> str:
        """One number, with its interval if it has one."""
        values = self._pick(self._read(name), [row], name).squeeze(axis=0)
        mean = self._pick(values, [column], name).item()
        low, high = (values.get(f"{column} {end}", mean) for end in ("low", "high"))
        return plain(interval(mean, low, high, digits))

    def _file(self, name: str) -> bytes:
        if name not in self.files:
            raise RecdivError(f"{self.name} has no {name}")
        return self.files[name]

    def _read(self, name: str) -> pd.DataFrame:
        csv = io.BytesIO(self._file(f"results/{name}.csv"))
        return pd.read_csv(csv, index_col=0, converters={0: str})

    def _pick(self, frame: Any, labels: Sequence[str] | None, name: str) -> Any:
        if missing := [label for label in labels or [] if label not in frame.index]:
            raise RecdivError(f"results/{name}.csv has no row or column {missing[0]!r}")
        return frame.loc[list(labels)] if labels else frame

    def _labelled(self, kind: str, markup: str, key: str, of: str | None) -> str:
        data = of or self._read("run-parameters").loc["dataset", "Value"]
        label = " · ".join(filter(None, [key, f"Data: {html.escape(data)}" * (of is not None)]))
        return f'<figure class="{kind}">{markup}<figcaption>{label}</figcaption></figure>'


def _small_brackets(estimate: str) -> Markup:
    mean, _, ends = estimate.partition(" ")
    return Markup(f"{mean} <small>{ends}</small>")
