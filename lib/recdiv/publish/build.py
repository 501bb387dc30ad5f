"""From the book's sources to a site: on a reader's parameters, the papers' data, or as stored."""

import contextlib
import hashlib
import io
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recdiv.errors import RecdivError
from recdiv.publish import book, folder, notebooks
from recdiv.publish.execute import execute, lane_count
from recdiv.publish.repository import github_name
from recdiv.study.jobs import connect
from recdiv.study.settings import Study

PAPERS_DATA = {
    "dataset": "ml-1m",
    "second_dataset": "ml-100k",
    "other_datasets": ["anime", "movietweetings"],
}


def build(
    parameters: dict[str, Any],
    only: list[str],
    out: Path,
    scheduler: str | None = None,
    *,
    root: Path | None = None,
) -> Path:
    """Execute the book and write the site to `out/html`, which is returned.

    Pages left out by `only` keep their results if the previous site made them from the same
    data, parameters and code. Otherwise they say that they were not run.
    """
    root, site = root or book.find(), site_in(out)
    pages = {page: notebooks.read(root / page) for page in book.notebooks_of(root)}
    chosen = {page: pages[page] for page in book.select(list(pages), only)}
    parameters, checksums, lanes = checked(parameters, root)
    if scheduler := scheduler or os.environ.get("RECDIV_SCHEDULER"):
        connect(scheduler).close()
    inputs = _digest(parameters, checksums, book.code_of(book.PACKAGE))
    own_model = ":" in (parameters.get("model") or "")  # whose code may have changed unseen
    with _staged(root, site) as sources:
        execute(chosen, parameters, lanes, {"RECDIV_SCHEDULER": scheduler} if scheduler else {})
        for page, notebook in pages.items():
            stamp = _digest(inputs, [cell.source for cell in notebook.cells])
            if page in chosen:
                notebook.metadata.recdiv["inputs"] = stamp
            elif not own_model and (kept := notebooks.stamped(site / "_sources" / page, stamp)):
                notebook = kept
            else:
                notebooks.mark_not_run(notebook, parameters)
            notebooks.show_values_used(notebook)
            notebooks.write(notebook, sources / page)
    return site


def build_stored(out: Path, *, root: Path | None = None) -> Path:
    """Build the site from the outputs that the notebooks already hold."""
    with _staged(root or book.find(), site_in(out)):
        return site_in(out)


def refresh(
    only: list[str], out: Path, parameters: dict = PAPERS_DATA, *, root: Path | None = None
) -> Path:
    """Re-execute the book's own notebooks, and replace them once the whole site has built."""
    root = root or book.find()
    chosen = book.select(book.notebooks_of(root), only)
    before = {page: (root / page).read_bytes() for page in chosen}
    pages = {page: notebooks.read(root / page) for page in chosen}
    parameters, _, lanes = checked(parameters, root)
    with _staged(root, site_in(out)) as sources:
        execute(pages, parameters, lanes, {}, published=True)
        for page, notebook in pages.items():
            notebooks.write(notebook, sources / page)
    edited = [page for page in pages if (root / page).read_bytes() != before[page]]
    for page in pages.keys() - edited:
        notebooks.write(pages[page], root / page)
        if page == book.LANDING_PAGE and (images := notebooks.images(pages[page])):
            (root / book.README_FIGURE).write_bytes(images[0])
    if edited:
        raise RecdivError(f"edited during the run, and so not refreshed: {', '.join(edited)}")
    return site_in(out)


def checked(parameters: dict[str, Any], root: Path) -> tuple[dict[str, Any], list[str], int]:
    """Every parameter's value, the data's checksums and the lanes that fit; or a refusal."""
    defaults = notebooks.defaults(notebooks.read(root / book.LANDING_PAGE))
    if unknown := [name for name in parameters if name not in defaults]:
        known = ", ".join(defaults)
        raise RecdivError(f"no parameter is called {unknown[0]!r}; choose from {known}")
    values = json.loads(json.dumps(defaults | parameters, default=str))  # as a notebook gets them
    data = Study.open(**values).datasets
    return values, [dataset.checksum for dataset in data], lane_count(max(map(len, data)))


def site_in(out: Path) -> Path:
    return (Path(out).expanduser() / "html").resolve()


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@contextlib.contextmanager
def _staged(root: Path, site: Path) -> Iterator[Path]:
    """A copy of the sources to change. If that goes well, it is built and becomes the site."""
    with folder.workspace(site) as work:
        pages = [page.removesuffix(".ipynb") + ".html" for page in book.notebooks_of(root)]
        folder.check_room(site, ["index.html", *pages])
        sources = work / "sources"
        shutil.copytree(
            root / "book", sources / "book", ignore=shutil.ignore_patterns(".*", "_build")
        )
        for name in ("_config.yml", "_toc.yml"):
            shutil.copyfile(root / name, sources / name)
        yield sources
        print("Building the site", file=sys.stderr)
        _run_sphinx(sources, work / "html", github_name(root))
        folder.install(work / "html", site, work)


def _run_sphinx(sources: Path, site: Path, repository: str | None) -> None:
    from jupyter_book.sphinx import build_sphinx

    overrides = {
        "external_toc_path": (sources / "_toc.yml").as_posix(),
        "latex_individualpages": False,
        "recdiv_repository": repository,
    }
    options = {"noconfig": True, "quiet": True, "warningiserror": True, "keep_going": True}
    with contextlib.redirect_stderr(io.StringIO()) as log:
        status = build_sphinx(
            sources, site, path_config=sources / "_config.yml", confoverrides=overrides, **options
        )
    if isinstance(status, KeyboardInterrupt):
        raise status
    if status:
        problems = re.sub(r"\x1b\[[\d;]*m", "", log.getvalue()).replace(f"{sources}{os.sep}", "")
        raise RecdivError(f"the site did not build: {problems.strip()}")
