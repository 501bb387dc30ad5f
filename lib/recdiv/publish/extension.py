"""The Sphinx extension that turns the stored notebooks into the site's pages and downloads."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from recdiv.publish import folder, notebooks
from recdiv.publish.repository import github_name

# Colab opens one file from GitHub, so the workflow pushes the site's notebooks, which install
# the package, to this branch.
COLAB_BRANCH = "colab"
INSTALL = """import importlib.util

if importlib.util.find_spec("recdiv") is None:
    %pip install --quiet git+https://github.com/{}"""


def setup(app: Sphinx) -> dict[str, Any]:
    foreign = folder.foreign_files(Path(app.outdir))
    app.add_config_value("recdiv_repository", github_name(Path(app.srcdir)), "html", [str])
    app.connect("config-inited", link_repository)
    # An incremental build could keep pages of another run, and would not repeat its warnings.
    app.connect("env-get-outdated", lambda app, env, *changes: sorted(env.found_docs))
    app.connect("source-read", prepare_page)
    app.connect("doctree-read", finish_page)
    app.connect("html-page-context", redirect_colab, priority=600)
    app.connect("html-page-context", drop_thebe)
    app.connect("build-finished", write_downloads)
    app.connect(
        "build-finished", lambda app, error: folder.write_manifest(Path(app.outdir), foreign), 900
    )
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def link_repository(app: Sphinx, config: Config) -> None:
    if config.recdiv_repository:
        config.html_theme_options.update(
            repository_url=f"https://github.com/{config.recdiv_repository}",
            repository_branch="HEAD",
            use_repository_button=True,
            launch_buttons={
                "notebook_interface": "jupyterlab",
                "binderhub_url": "https://mybinder.org",
                "colab_url": "https://colab.research.google.com",
            },
        )


def redirect_colab(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                button["url"] = button["url"].replace("/blob/HEAD/", f"/blob/{COLAB_BRANCH}/")


def drop_thebe(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """Jupyter Book always adds these scripts. Unused here, they throw an error on every page."""
    scripts = context["script_files"]
    scripts[:] = [js for js in scripts if "thebe" not in f"{js.filename}{js.attributes}"]


def prepare_page(app: Sphinx, page: str, source: list[str]) -> None:
    if Path(app.env.doc2path(page)).suffix != ".ipynb":
        return
    notebook = nbformat.reads(source[0], as_version=4)
    notebooks.show_values_used(notebook)
    notebook.metadata = nbformat.from_dict(notebooks.KERNEL)
    notebook.cells = _fold_solutions(notebook.cells)
    alts = app.env.temp_data["recdiv_alts"] = {}
    for output in notebooks.outputs(notebook):
        metadata = output.get("metadata", {})
        if "recdiv" in metadata:
            file = f"{metadata.recdiv.table}.csv"
            link = f'<a href="{"../" * page.count("/")}results/{file}" download>{file}</a>'
            output.data["text/html"] += f'\n<div class="table-download">{link}</div>'
        if alt := metadata.get("image/png", {}).get("alt"):
            # MyST-NB names an image after its digest, and drops its alt text.
            alts[hashlib.sha256(base64.b64decode(output.data["image/png"])).hexdigest()] = alt
    source[0] = nbformat.v4.writes(notebook)


def _fold_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    folded, open_folds = [], 0
    for cell in cells:
        if cell.cell_type == "markdown":
            open_folds += cell.source.count("<details") - cell.source.count("</details>")
        if notebooks.has_tag(cell, "solution") and not open_folds:
            opening = '<details class="solution"><summary>Show solution</summary>'
            markdown = nbformat.v4.new_markdown_cell
            folded += [markdown(opening), cell, markdown("</details>")]
        else:
            folded.append(cell)
    return folded


def finish_page(app: Sphinx, doctree: nodes.document) -> None:
    alts = app.env.temp_data.get("recdiv_alts", {})
    for image in doctree.findall(nodes.image):
        if alt := alts.get(Path(image["uri"]).stem):
            image["alt"] = alt
    for equation in doctree.findall(nodes.math_block):
        # Sphinx would wrap several lines in `split`, where TeX allows no tag.
        if r"\tag" in equation.astext() and not equation["nowrap"]:
            equation["nowrap"] = True
            equation[:] = [nodes.Text(rf"\[{equation.astext()}\]")]


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site, shown_on = Path(app.outdir), dict[str, str]()
    (site / "results").mkdir(exist_ok=True)
    for page in sorted(app.env.found_docs):
        path = Path(app.env.doc2path(page))
        if path.suffix != ".ipynb":
            continue
        notebook = notebooks.read(path)
        for name, csv in notebooks.tables(notebook):
            if other := shown_on.get(name.lower()):
                logging.getLogger(__name__).warning(f"{other} and {page} both name a table {name}")
                app.statuscode = 1
            shown_on[name.lower()] = page
            (site / "results" / f"{name}.csv").write_text(csv, encoding="utf-8", newline="")
        if app.config.recdiv_repository:
            install = INSTALL.format(app.config.recdiv_repository)
            notebook.cells.insert(1, nbformat.v4.new_code_cell(install, id="install-recdiv"))
            notebooks.write(notebook, site / "_sources" / f"{page}.ipynb")
