"""Build the slides, worksheets, quizzes and answers, with the published results or your own."""

import io
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from site_results import Site
from sphinx.application import Sphinx
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace

from recdiv.errors import RecdivError, check_choice

SOURCES = Path(__file__).resolve().parent
KINDS = ["slides", "worksheet", "quiz", "answers"]


def build(site: Path | None, out: Path, weeks: list[str]) -> Path:
    """Write these weeks, or all of them, to `out`. A failure leaves `out` as it was."""
    known = sorted(folder.name.removeprefix("week-") for folder in SOURCES.glob("week-*/"))
    for week in weeks:
        check_choice("week", week, known)
    chosen = [week for week in known if week in weeks or not weeks]
    results = Site.at(site.expanduser()) if site else Site.published()
    settings = {
        "include_patterns": ["index.md", *(f"week-{week}/*.md" for week in chosen)],
        "myst_substitutions": results.substitutions() | {"contents": contents(chosen)},
    }
    with tempfile.TemporaryDirectory() as work, docutils_namespace():
        pages, log = Path(work, "pages"), io.StringIO()
        Sphinx(
            SOURCES, SOURCES, pages, Path(work, "cache"), "revealjs", settings, None, log
        ).build()
        if problems := strip_colors(log.getvalue()).splitlines():
            raise RecdivError(
                re.sub(r"WARNING: |Substitution error:\w+: | \[myst.*", "", problems[0])
            )
        shutil.copytree(pages, out, dirs_exist_ok=True)
    return out / "index.html"


def contents(weeks: list[str]) -> str:
    return "\n".join(
        f"- Week {week}: " + ", ".join(f"[{kind}](week-{week}/{kind}.md)" for kind in KINDS)
        for week in weeks
    )


def main(
    weeks: Annotated[list[str] | None, typer.Argument(help="Only these, such as 1 2.")] = None,
    site: Annotated[Path | None, typer.Option(help="The html folder of your own build.")] = None,
    out: Path = Path("_build/lectures"),
) -> None:
    print(build(site, out.expanduser(), weeks or []))


if __name__ == "__main__":
    try:
        typer.run(main)
    except (RecdivError, OSError) as error:
        sys.exit(f"Error: {error}")
