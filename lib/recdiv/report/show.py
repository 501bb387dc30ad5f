"""What a notebook displays: callouts, source, tables, figures and verdicts.

Each function displays at once. Text, callouts and captions are Markdown with `$maths$`, so users'
text goes into them through `plain`. Table cells are always text. The few inline styles are for
notebook viewers; the site's are in `book/_static/book.css`.
"""

import base64
import gzip
import html
import inspect
import io
import re
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from IPython.display import display

from recdiv.errors import RecdivError, check_choice
from recdiv.report import findings as words
from recdiv.report.tables import TINTS, Digits, table_html, with_interval_columns
from recdiv.study.claims.verdicts import Finding
from recdiv.study.measures import METRICS, label
from recdiv.study.results import Results
from recdiv.study.settings import Study
from recdiv.text import has_row_labels, listing, to_csv

NOTE_TINTS = {"note": "0,114,178"} | TINTS
FOLDED = 12  # an evidence table with more rows than this starts folded


def start(*parameters: Any, **more: Any) -> Study:
    """Check a notebook's parameters, load its data, set the book's look, and name the data."""
    from recdiv.report.figures import use_theme

    use_theme()
    study = Study.open(*parameters, **more)
    data, others = (
        study.data,
        [plain(each.name) for each in study.datasets if each is not study.data],
    )
    sizes = f"{len(data):,} {'clicks' if data.clicks else 'ratings'} by {data.n_users:,} users"
    low, high = data.scale
    scale = f" Ratings run from {low:g} to {high:g}, and one above {data.threshold:g} is relevant."
    note(
        f"These outputs are from **{plain(data.name)}**: {sizes}, of {data.n_items:,} items, with "
        f"α = {study.alpha:g} and seed {study.seed}.{scale * (not data.clicks)} "
        + " ".join([*map(plain, data.dropped), f"Also used: {listing(others)}." * bool(others)])
    )
    return study


def text(markdown: str) -> None:
    """Display a sentence that holds a computed number."""
    display({"text/markdown": _tidy(markdown)}, raw=True)


def plain(users_text: object) -> str:
    """Escape a title, genre, id or data set name for prose. Do not put the result in backticks."""
    one_line = " ".join(str(users_text).split())
    escaped = re.sub(r"[^\w ,-]|_|(?<!\w)-", lambda mark: f"&#{ord(mark[0])};", one_line)
    # JupyterLab looks for maths after entities are decoded, but never across elements.
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", escaped)


def note(markdown: str, kind: str = "note") -> None:
    """Display a callout. `kind` sets its colour: "note", or a verdict."""
    check_choice("kind", kind, NOTE_TINTS)
    _block("callout", _tinted(NOTE_TINTS[kind]), _tidy(markdown))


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
    frame: pd.DataFrame | pd.Series,
    name: str,
    caption: str,
    *,
    digits: Digits = None,
    index: bool | None = None,
) -> None:
    """Display a table, which the site also offers as `results/NAME.csv` in full precision.

    A cell that is an `Estimate` shows its interval, and a `Finding` its verdict. `digits` is the
    number of decimals, for all columns or by column; by default there are enough for three digits.
    The index is shown if it holds labels, unless `index` says otherwise.
    """
    frame = pd.DataFrame(frame).apply(_with_verdicts)
    labelled = has_row_labels(frame) if index is None else index
    stored = with_interval_columns(frame if labelled else frame.reset_index(drop=True))
    _block("table-caption", "font-size:0.92em", inspect.cleandoc(caption))
    _html(table_html(frame, digits, labelled), name, stored)


def download(frame: pd.DataFrame, name: str, what: str) -> None:
    """Offer a table that is too long to show, as `results/NAME.csv` on the site."""
    _html(f"<p>{what}: {len(frame):,} rows, which the site offers as a file.</p>", name, frame)


def results(
    results: Results | Sequence[Results],
    metrics: Iterable[str],
    name: str,
    caption: str,
    models: Iterable[str] | None = None,
) -> None:
    """A row a model and a column a metric, with 95% intervals, grouped by data set."""
    metrics, several = list(metrics), not isinstance(results, Results)
    arrows = {"higher": " ↑", "lower": " ↓"}
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for each in [results] if isinstance(results, Results) else results:
        tidy = each.table(metrics)
        tidy = tidy if models is None else tidy[tidy["model"].isin(list(models))]
        for model, metric in zip(tidy["model"], tidy["metric"], strict=True):
            heading = label(metric) + arrows.get(getattr(METRICS.get(metric), "better", ""), "")
            rows.setdefault((each.data.name, model), {})[heading] = each.estimate(model, metric)
        for why, names in tidy[tidy["note"] != ""].groupby("note")["metric"].unique().items():
            which = plain(listing(map(label, names)) + f" on {each.data.name}" * several)
            caption += f" {which}: {why}."
    frame = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["Data", "Model"]))
    table(frame if several else frame.droplevel("Data"), name, caption)


def claim(findings: Sequence[Finding]) -> None:
    """A claim's verdict under each reading, and the comparisons on which it rests."""
    which, verdicts = findings[0].claim, {finding.verdict for finding in findings}
    tint = TINTS[verdicts.pop()] if len(verdicts) == 1 else NOTE_TINTS["note"]
    names = [
        words.reading_name(f) if f.reading or len(which.readings) < 2 else "Both readings"
        for f in findings
    ]
    sides = "".join(
        f'<div style="flex:1 1 8em"><small><b>{name}</b></small><br>{words.summary(finding)}</div>'
        for name, finding in zip(names, findings, strict=True)
    )
    box = (
        f'<div class="callout claim" id="{which.id}" style="{_tinted(tint)}">'
        f"<p><b>Claim {which.id}.</b> {html.escape(which.statement)}.</p>"
        f'<div style="display:flex;gap:1em">{sides}</div></div>'
    )
    if not findings[0].rows:
        return display({"text/html": box}, raw=True)
    evidence = pd.concat(
        f.evidence.assign(reading=f.reading, comparison=[words.wording(r[1]) for r in f.rows])
        for f in findings
    )
    key = "Sizes are the first side minus the second (a % is of the second), with 95% intervals."
    shown = table_html(words.evidence_table(findings), None, False)
    state = " open" * (len(findings[0].rows) <= FOLDED)
    folded = f'<details class="evidence"{state}><summary>The evidence</summary>'
    _html(
        f"{box}{folded}<p><small>{key}</small></p>{shown}</details>",
        f"evidence-{which.id}",
        evidence,
    )


def verdicts(findings: Sequence[Finding], name: str, caption: str, folder: str = "../") -> None:
    """Many claims' verdicts, a table for each paper. `folder` leads from this page to `book/`."""
    papers = {
        f.claim.id[0]: [g for g in findings if g.claim.id[0] == f.claim.id[0]] for f in findings
    }
    shown = "<br>".join(
        table_html(words.verdict_table(each, folder), None, False) for each in papers.values()
    )
    caption += " Each verdict counts its comparisons, and links to its evidence."
    caption += " ⚠ marks lists that are no better than random ones." * ("⚠" in shown)
    _block("table-caption", "font-size:0.92em", inspect.cleandoc(caption))
    about = [
        {"section": f.claim.section, "statement": f.claim.statement, "reason": f.obstacle}
        for f in findings
    ]
    _html(
        shown, name, pd.DataFrame(f.row() | more for f, more in zip(findings, about, strict=True))
    )


def figure(fig: Any, number: str, caption: str, alt: str) -> None:
    """Display a figure and close it. `number` is such as "2.1", and `alt` is plain text."""
    from matplotlib import pyplot
    from PIL import Image

    drawn, packed, vector = io.BytesIO(), io.BytesIO(), io.BytesIO()
    # A title may be in a script that the font lacks; a page should not fill with warnings.
    with warnings.catch_warnings(), pyplot.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        fig.savefig(drawn, format="tiff", dpi=224, facecolor="white")  # dark themes keep the ink
        fig.set_layout_engine("none")
        fig.savefig(vector, format="svg", dpi=224, facecolor="white", metadata={"Date": None})
    pyplot.close(fig)
    image = Image.open(drawn).convert("RGB")
    # White sits out the quantising, which would average it with pale greys, and gets the last slot.
    white = image.convert("L").point([0] * 255 + [255], "1")
    image.paste("black", mask=white)
    image = image.quantize(255, Image.Quantize.FASTOCTREE)
    image.putpalette([*(image.getpalette() or []), *[0] * 765][:765] + [255] * 3)
    image.paste(255, mask=white)
    image.save(packed, format="png")
    size = {"width": image.width // 2, "height": image.height // 2}
    svg = base64.b64encode(gzip.compress(vector.getvalue(), mtime=0)).decode()
    display(
        {"image/png": base64.b64encode(packed.getvalue()).decode(), "text/plain": alt},
        metadata={"image/png": {**size, "alt": alt}, "recdiv": {"figure": number, "svg": svg}},
        raw=True,
    )
    _block(
        "figure-caption", "font-size:0.92em", f"**Figure {number}.** {inspect.cleandoc(caption)}"
    )


def _with_verdicts(column: pd.Series) -> pd.Series:
    return column.map(words.brief) if any(isinstance(c, Finding) for c in column) else column


def _html(markup: str, name: str, stored: pd.DataFrame) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name):
        raise RecdivError(f"a table's name must suit a file, as 'pcf-table-1' does, not {name!r}")
    csv = to_csv(stored).splitlines(keepends=True)
    display({"text/html": markup}, metadata={"recdiv": {"table": name, "csv": csv}}, raw=True)


def _tinted(tint: str) -> str:
    return f"border-left:4px solid rgb({tint});background-color:rgba({tint},0.1);padding:0.7em 1em"


def _tidy(markdown: str) -> str:
    """Prose without its indent, and with real minus signs on its decimals."""
    return re.sub(r"(?<=[\s(])-(?=\d+\.\d)", "−", inspect.cleandoc(markdown))


def _block(css_class: str, style: str, markdown: str) -> None:
    wrapped = f'<div class="{css_class}" style="{style}">\n\n{markdown}\n\n</div>'
    display({"text/markdown": wrapped}, raw=True)
