"""What a notebook displays: computed prose, callouts, source, tables and figures.

Each function displays at once and returns nothing. Prose, callouts and captions are Markdown
with `$maths$`, so users' text goes into them through `plain`. Table cells are always text.
The few inline styles are for notebook viewers; the site's are in `book/_static/book.css`.
"""

from __future__ import annotations

import base64
import html
import inspect
import io
import re
import textwrap
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import display

from recdiv.errors import RecdivError, check_choice
from recdiv.text import has_row_labels, to_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Used as translucent tints under the page's own text colour, so they suit light and dark themes.
VERDICT_TINTS = {
    "holds": "0,158,115",
    "does not hold": "213,94,0",
    "inconclusive": "230,180,0",
    "not tested": "128,128,128",
}
NOTE_TINTS = {"note": "0,114,178", "verdict": "0,114,178", "warning": "230,180,0"} | VERDICT_TINTS


def text(markdown: str) -> None:
    """Display prose. An indented triple-quoted string is fine."""
    display({"text/markdown": _tidy(markdown)}, raw=True)


def plain(users_text: object) -> str:
    """Escape a title, genre, id or data set name for prose. Do not put the result in backticks."""
    one_line = " ".join(str(users_text).split())
    escaped = re.sub(r"[^\w ,-]|_|(?<!\w)-", lambda mark: f"&#{ord(mark[0])};", one_line)
    # JupyterLab looks for maths after entities are decoded, but never across elements.
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", escaped)


def note(markdown: str, kind: str = "note") -> None:
    """Display a callout. `kind` sets its colour: note, verdict, warning, or a verdict's words."""
    check_choice("kind", kind, NOTE_TINTS)
    tint = NOTE_TINTS[kind]
    style = f"border-left:4px solid rgb({tint});background-color:rgba({tint},0.1);padding:0.7em 1em"
    _block("callout", style, _tidy(markdown))


def source(*functions: Any) -> None:
    """Display the source of functions, methods or classes, under the name of their file."""
    by_file: dict[str, list[str]] = {}
    for function in functions:
        function = inspect.unwrap(getattr(function, "fget", getattr(function, "func", function)))
        file = function.__module__.replace(".", "/") + ".py"
        by_file.setdefault(file, []).append(textwrap.dedent(inspect.getsource(function)))
    for file, sources in by_file.items():
        code = "\n\n".join(sources)
        _block("package-source", "", f"`{file}`\n\n````python\n{code}````")


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    *,
    data: pd.DataFrame | None = None,
    digits: int | Mapping[Any, int] = 3,
    index: bool | None = None,
) -> None:
    """Display a table, which the site also offers as `results/NAME.csv`.

    The CSV holds `data`, the full-precision frame behind a formatted one, or else `frame`.
    `digits` is the number of decimals, for all columns or by column (3 for those left out).
    The index is shown if it holds labels, unless `index` says otherwise.
    """
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name):
        raise RecdivError(f"a table's name must suit a file, as 'pcf-table-1' does, not {name!r}")
    labelled = has_row_labels(frame) if index is None else index
    if data is None:
        data = frame if labelled else frame.reset_index(drop=True)
    _block("table-caption", "font-size:0.92em", inspect.cleandoc(caption))
    display(
        {"text/html": _table_html(frame, digits, labelled)},
        metadata={"recdiv": {"table": name, "csv": to_csv(data).splitlines(keepends=True)}},
        raw=True,
    )


def figure(fig: Figure, caption: str, alt: str) -> None:
    """Display a figure and close it. `alt` is plain text. About 7 inches fill the page's width."""
    from matplotlib import pyplot
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    # Twice the screen's 96 dots an inch, on white so that dark themes do not swallow the ink.
    fig.savefig(drawn, format="tiff", dpi=192, bbox_inches="tight", facecolor="white")
    pyplot.close(fig)
    image = Image.open(drawn).convert("RGB")
    # White sits out the quantising, which would average it with pale greys, and gets the last slot.
    white = image.convert("L").point([0] * 255 + [255], "1")
    image.paste("black", mask=white)
    image = image.quantize(255, Image.Quantize.FASTOCTREE)
    image.putpalette([*(image.getpalette() or []), *[0] * 765][:765] + [255] * 3)
    image.paste(255, mask=white)
    image.save(packed, format="png", optimize=True)
    size = {"width": image.width // 2, "height": image.height // 2}
    display(
        {"image/png": base64.b64encode(packed.getvalue()).decode(), "text/plain": alt},
        metadata={"image/png": {**size, "alt": alt}},
        raw=True,
    )
    _block("figure-caption", "font-size:0.92em", inspect.cleandoc(caption))


def _tidy(markdown: str) -> str:
    """Prose without its indent, and with real minus signs on its decimals."""
    return re.sub(r"(?<=[\s(])-(?=\d+\.\d)", "−", inspect.cleandoc(markdown))


def _block(css_class: str, style: str, markdown: str) -> None:
    wrapped = f'<div class="{css_class}" style="{style}">\n\n{markdown}\n\n</div>'
    display({"text/markdown": wrapped}, raw=True)


def _table_html(frame: pd.DataFrame, digits: int | Mapping[Any, int], labelled: bool) -> str:
    labels = frame.index.nlevels if labelled else 0
    columns = [_row_labels(frame.index, level) for level in range(labels)]
    for label, values in frame.items():
        decimals = digits.get(label, 3) if isinstance(digits, Mapping) else digits
        columns.append([_cell(value, decimals) for value in values])
    styles = [_column_style(cells) for cells in columns]

    def row(cells: Any, headers: int) -> str:
        tags = ["th"] * headers + ["td"] * (len(columns) - headers)
        parts = zip(tags, styles, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{cell}</{tag}>' for tag, style, cell in parts)}</tr>"

    head = []
    for level in range(frame.columns.nlevels):
        is_last = level == frame.columns.nlevels - 1
        corner = [_label(name if is_last else None) for name in frame.index.names[:labels]]
        head.append(row(corner + _row_labels(frame.columns, level), len(columns)))
    body = [row(cells, labels) for cells in zip(*columns, strict=True)]
    opening = '<div class="result-table tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
    lines = [opening, "<table><thead>", *head, "</thead><tbody>", *body, "</tbody></table></div>"]
    return "\n".join(lines)


def _row_labels(index: pd.Index, level: int) -> list[str]:
    """One level's labels. An outer level names each of its groups once."""
    if level == index.nlevels - 1:
        return [_label(label) for label in index.get_level_values(level)]
    groups = [labels[: level + 1] for labels in index]
    return [_label(g[-1]) if i == 0 or g != groups[i - 1] else "" for i, g in enumerate(groups)]


def _label(label: object) -> str:
    if label is None:
        return ""
    return f"{label:g}" if isinstance(label, float) else html.escape(str(label))


def _cell(value: Any, decimals: int) -> str:
    if pd.isna(value) is True:
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        # No separator in four digits, which may be a year.
        return format(value, "," if abs(int(value)) > 9999 else "").replace("-", "−")
    if isinstance(value, Real):
        return f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")
    if tint := VERDICT_TINTS.get(str(value)):
        style = f"background-color:rgba({tint},0.25);border-radius:1em;padding:0.15em 0.6em"
        return f'<span class="verdict" style="{style};white-space:nowrap">{value}</span>'
    return html.escape(str(value))


def _column_style(cells: list[str]) -> str:
    """Numbers, with or without intervals, keep the default right alignment; words go left."""
    if all(re.fullmatch(r"[^a-zA-Z]*(to[^a-zA-Z]*|m?s|[MG]B)?", cell) for cell in cells):
        return ""
    is_prose = any(len(cell) > 32 and not cell.startswith("<span") for cell in cells)
    return ' class="prose"' * is_prose + ' style="text-align:left"'
