"""Tables as HTML. Cells are text, numbers, Estimates, verdicts or `Markup`."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

from recdiv.study.statistics import Estimate
from recdiv.text import column_decimals, interval

GREEN, RED, YELLOW, GREY = "0,158,115", "213,94,0", "230,180,0", "128,128,128"
# Used as translucent tints under the page's own text colour, so they suit light and dark themes.
TINTS = {"holds": GREEN, "partly holds": "86,180,233", "does not hold": RED, "reversed": RED}
TINTS |= {"inconclusive": YELLOW, "undecided": YELLOW, "not tested": GREY}
Digits = int | Mapping[Any, int] | None


@dataclass(frozen=True)
class Markup:
    """HTML that we wrote, which a table shows as it is."""

    html: str

    def __str__(self) -> str:
        return html.unescape(re.sub("<[^>]+>", "", self.html.replace("<br>", ": ")))


def chip(verdict: str) -> str:
    style = f"background-color:rgba({TINTS[verdict]},0.25);border-radius:0.7em;padding:0.1em 0.5em"
    return f'<span class="verdict" style="{style};display:inline-block">{verdict}</span>'


def with_interval_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame for a CSV file: a column of Estimates becomes its means, lows and highs."""
    parts = []
    for label, column in frame.items():
        name = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        if any(isinstance(cell, Estimate) for cell in column):
            rows = [c.row() if isinstance(c, Estimate) else {"mean": c} for c in column]
            ends = pd.DataFrame(rows, frame.index, ["mean", "low", "high"])
            parts.append(ends.set_axis([name, f"{name} low", f"{name} high"], axis=1))
        else:
            parts.append(column.rename(name))
    return pd.concat(parts, axis=1) if parts else frame


def table_html(frame: pd.DataFrame, digits: Digits, labelled: bool) -> str:
    labels = frame.index.nlevels if labelled else 0
    columns = [_labels(frame.index, level) for level in range(labels)]
    styles = [_words(cells) for cells in columns]
    for label, values in frame.items():
        places = digits.get(label) if isinstance(digits, Mapping) else digits
        if places is None:
            numbers = [
                getattr(value, "mean", value) if isinstance(value, Estimate) else value
                for value in values
            ]
            places = column_decimals(float(n) for n in numbers if isinstance(n, Real))
        columns.append([_cell(value, places) for value in values])
        is_text = any(isinstance(value, str | Markup) for value in values)
        styles.append(_words(columns[-1]) if is_text else "")

    def row(cells: Any, headers: int) -> str:
        tags = ["th"] * headers + ["td"] * (len(columns) - headers)
        parts = zip(tags, styles, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{cell}</{tag}>' for tag, style, cell in parts)}</tr>"

    head = []
    for level in range(frame.columns.nlevels):
        is_last = level == frame.columns.nlevels - 1
        corner = [_label(name if is_last else None) for name in frame.index.names[:labels]]
        head.append(row(corner + _labels(frame.columns, level), len(columns)))
    body = [row(cells, labels) for cells in zip(*columns, strict=True)]
    opening = '<div class="result-table tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
    lines = [opening, "<table><thead>", *head, "</thead><tbody>", *body, "</tbody></table></div>"]
    return "\n".join(lines)


def _labels(index: pd.Index, level: int) -> list[str]:
    """One level's labels. An outer level names each of its groups once."""
    if level == index.nlevels - 1:
        return [_label(label) for label in index.get_level_values(level)]
    groups = [labels[: level + 1] for labels in index]
    return [_label(g[-1]) if i == 0 or g != groups[i - 1] else "" for i, g in enumerate(groups)]


def _label(label: object) -> str:
    if label is None or isinstance(label, Markup):
        return label.html if label else ""
    return f"{label:g}" if isinstance(label, float) else html.escape(str(label))


def _cell(value: Any, places: int) -> str:
    if isinstance(value, Estimate):
        mean, _, ends = interval(value.mean, value.low, value.high, places).partition(" ")
        return f"{mean}<br><small>{ends.strip('()')}</small>" if ends else mean
    if pd.isna(value) is True:
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        # No separator in four digits, which may be a year.
        return format(value, "," if abs(int(value)) > 9999 else "").replace("-", "−")
    if isinstance(value, Real):
        return f"{value:z,.{places}f}".replace("-", "−").replace("inf", "∞")
    return chip(value) if str(value) in TINTS else _label(value)


def _words(cells: list[str]) -> str:
    """Numbers keep the default right alignment; words go left, and wrap if they are many."""
    return ' class="prose"' * any(len(cell) > 16 for cell in cells) + ' style="text-align:left"'
