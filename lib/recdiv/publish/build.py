"""From the book's sources to a site: on a reader's parameters, the papers' data, or as stored."""

import contextlib
import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from recdiv.data.dataset import Dataset
from recdiv.errors import RecdivError
from recdiv.publish import book, folder, notebooks
from recdiv.publish.execute import execute, lane_count
from recdiv.publish.repository import github_name
from recdiv.study.jobs import connect
from recdiv.study.settings import Study

PAPERS_DATA = {"dataset": "ml-1m", "second_dataset": "ml-100k"}


def build(
    parameters: dict[str, Any],
    only: list[str],
    out: Path,
    scheduler: str | None = None,
    *,
    root: Path = book.ROOT,
) -> Path:
    """Execute the book and write the site to `out/html`, which is returned.

    Pages left out by `only` keep their results if the previous site made them from the same
    data, parameters and code. Otherwise they say that they were not run.
    """
    pages = {page: notebooks.read(root / page) for page in book.notebooks_of(root)}
    chosen = {page: pages[page] for page in book.select(list(pages), only)}
    parameters, data = checked(parameters, root)
    if scheduler := scheduler or os.environ.get("RECDIV_SCHEDULER"):
        connect(scheduler).close()
    inputs = _inputs_digest(parameters, data)
    site = _site_in(out)
    with _staged(root, site) as sources:
        environment = {"RECDIV_SCHEDULER": scheduler} if scheduler else {}
        execute(chosen, parameters, lane_count(max(map(len, data))), environment)
        for page, notebook in pages.items():
            stamp = _digest(inputs, [cell.source for cell in notebook.cells])
            if page in chosen:
                notebook.metadata.recdiv["inputs"] = stamp
                notebooks.show_values_used(notebook)
            elif earlier := _earlier_run(site / "_sources" / page, stamp):
                notebook = earlier
            else:
                notebooks.mark_not_run(notebook)
            notebooks.write(notebook, sources / page)
    return site


def build_stored(out: Path, *, root: Path = book.ROOT) -> Path:
    """Build the site from the outputs that the notebooks already hold."""
    with _staged(root, _site_in(out)):
        return _site_in(out)


def refresh(
    only: list[str], out: Path, parameters: dict[str, Any] = PAPERS_DATA, *, root: Path = book.ROOT
) -> Path:
    """Re-execute the book's own notebooks, and replace them once the whole site has built."""
    chosen = book.select(book.notebooks_of(root), only)
    before = {page: (root / page).read_bytes() for page in chosen}
    pages = {page: notebooks.read(root / page) for page in chosen}
    parameters, data = checked(parameters, root)
    with _staged(root, _site_in(out)) as sources:
        execute(pages, parameters, lane_count(max(map(len, data))), {}, fresh_kernels=True)
        for page, notebook in pages.items():
            notebooks.write(notebook, sources / page)
    edited = [page for page in pages if (root / page).read_bytes() != before[page]]
    for page in pages.keys() - edited:
        notebooks.write(pages[page], root / page)
        if page == book.LANDING_PAGE:
            for image in notebooks.images(pages[page])[:1]:
                (root / book.README_FIGURE).write_bytes(image)
    if edited:
        raise RecdivError(f"edited during the run, and so not refreshed: {', '.join(edited)}")
    return _site_in(out)


def checked(parameters: dict[str, Any], root: Path) -> tuple[dict[str, Any], list[Dataset]]:
    """Every parameter's value and the data that they name, or a refusal."""
    values = notebooks.defaults(notebooks.read(root / book.LANDING_PAGE))
    for name, value in parameters.items():
        if name not in values:
            raise RecdivError(f"no parameter is called {name!r}; choose from {', '.join(values)}")
        values[name] = str(value) if isinstance(value, Path) else value
    data = Study.open(**values).datasets
    if any(dataset.clicks for dataset in data):
        raise RecdivError(
            "the book needs ratings; for clicks, use `recdiv evaluate` or `recdiv recommend`"
        )
    return values, data


def _site_in(out: Path) -> Path:
    return (Path(out).expanduser() / "html").resolve()


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _inputs_digest(parameters: dict[str, Any], data: list[Dataset]) -> str:
    code = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return _digest(parameters, [dataset.checksum for dataset in data], code)


def _earlier_run(path: Path, stamp: str) -> NotebookNode | None:
    if not path.is_file():
        return None
    notebook = notebooks.read(path)
    notebook.cells = [cell for cell in notebook.cells if cell.id != "install-recdiv"]
    return notebook if notebook.metadata.get("recdiv", {}).get("inputs") == stamp else None


@contextlib.contextmanager
def _staged(root: Path, site: Path) -> Iterator[Path]:
    """A copy of the sources to change. If that goes well, it is built and becomes the site."""
    with folder.workspace(site) as work:
        pages = [page.removesuffix(".ipynb") + ".html" for page in book.notebooks_of(root)]
        folder.check_room(site, ["index.html", *pages])
        book.copy_sources(root, work / "sources")
        yield work / "sources"
        print("Building the site", file=sys.stderr)
        _run_sphinx(work / "sources", work / "html", github_name(root))
        folder.install(work / "html", site, work)


def _run_sphinx(sources: Path, site: Path, repository: str | None) -> None:
    from jupyter_book.sphinx import build_sphinx

    overrides = {
        "external_toc_path": (sources / "_toc.yml").as_posix(),
        "latex_individualpages": False,
        "recdiv_repository": repository,
    }
    with contextlib.redirect_stderr(io.StringIO()) as log:
        status = build_sphinx(
            sources,
            site,
            noconfig=True,
            path_config=sources / "_config.yml",
            confoverrides=overrides,
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    if isinstance(status, KeyboardInterrupt):
        raise status
    if status:
        problems = re.sub(r"\x1b\[[\d;]*m", "", log.getvalue()).replace(f"{sources}/", "")
        raise RecdivError(f"the site did not build: {problems.strip()}")
