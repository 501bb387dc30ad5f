"""The Sphinx extension that turns the stored notebooks into the site's pages and downloads."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from recdiv.publish import folder, notebooks
from recdiv.publish.repository import github_name
from recdiv.publish.search import ProseIndexingBuilder

# Colab opens one file from GitHub, so the workflow pushes the site's notebooks, which install
# the package, to the branch `colab`.
LAUNCH = {
    "Colab": "https://colab.research.google.com/github/{}/blob/colab/{}.ipynb",
    "Binder": "https://mybinder.org/v2/gh/{}/HEAD?urlpath=lab/tree/{}.ipynb",
}
INSTALL = """import importlib.util
import sys

if importlib.util.find_spec("recdiv") is None:
    %pip install --quiet git+https://github.com/{}
    for name in [name for name in sys.modules if name.startswith("chardet")]:
        del sys.modules[name]  # Colab has already imported an older version"""


def setup(app: Sphinx) -> dict[str, Any]:
    site = Path(app.outdir)
    foreign = folder.foreign_files(site)
    app.add_builder(ProseIndexingBuilder, override=True)
    app.add_config_value("recdiv_repository", github_name(Path(app.srcdir)), "html", [str])
    app.connect("config-inited", link_repository)
    # An incremental build could keep pages of another run, and would not repeat its warnings.
    app.connect("env-get-outdated", lambda app, env, *changes: sorted(env.found_docs))
    app.connect("source-read", prepare_page)
    app.connect("doctree-read", finish_page)
    app.connect("html-page-context", redirect_launches, priority=600)
    app.connect("build-finished", write_downloads)
    app.connect("build-finished", lambda app, error: folder.write_manifest(site, foreign), 900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def link_repository(app: Sphinx, config: Config) -> None:
    if config.recdiv_repository:
        config.html_theme_options.update(
            repository_url=f"https://github.com/{config.recdiv_repository}",
            use_repository_button=True,
            launch_buttons={"binderhub_url": "?", "colab_url": "?"},  # see redirect_launches
        )


def redirect_launches(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if address := LAUNCH.get(button.get("text")):
                button["url"] = address.format(app.config.recdiv_repository, page)


def prepare_page(app: Sphinx, page: str, source: list[str]) -> None:
    if Path(app.env.doc2path(page)).suffix != ".ipynb":
        return
    notebook = nbformat.reads(source[0], as_version=4)
    notebooks.show_values_used(notebook)
    notebook.metadata = nbformat.from_dict(notebooks.KERNEL)
    top, repository = "../" * page.count("/"), app.config.recdiv_repository
    ways = [f'<a href="{top}_sources/{page}.ipynb" download>download this notebook</a>']
    for name, address in LAUNCH.items() if repository else ():
        ways.append(f'<a href="{address.format(repository, page)}">open it in {name}</a>')
    invitation = f'<p class="run-exercise">To run your answer, {" or ".join(ways)}.</p>'
    alts = app.env.temp_data["recdiv_alts"] = {}
    for position, cell in reversed(list(enumerate(notebook.cells))):
        if notebooks.has_tag(cell, "exercise"):
            notebook.cells.insert(position + 1, new_markdown_cell(invitation))
        for place, output in reversed(list(enumerate(cell.get("outputs", [])))):
            if markup := output.get("data", {}).get("text/html"):  # links to a claim's evidence
                output.data["text/html"] = re.sub(r'(href="[^":]*)\.ipynb#', r"\1.html#", markup)
            if file := notebooks.file_of(output):
                link = f'<a href="{top}{file[0]}" download>{Path(file[0]).name}</a>'
                line = new_output("display_data", {"text/html": f'<p class="file-link">{link}</p>'})
                cell.outputs.insert(place + (2 if "image/png" in output.data else 1), line)
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                # MyST-NB names an image after its digest, and drops its alt text.
                alts[hashlib.sha256(base64.b64decode(output.data["image/png"])).hexdigest()] = alt
    source[0] = nbformat.v4.writes(notebook)


def finish_page(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        if alt := app.env.temp_data.get("recdiv_alts", {}).get(Path(image["uri"]).stem):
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
    for page in sorted(app.env.found_docs):
        if (path := Path(app.env.doc2path(page))).suffix != ".ipynb":
            continue
        notebook = notebooks.read(path)
        for name, content in filter(None, map(notebooks.file_of, notebooks.outputs(notebook))):
            if other := shown_on.get(name.lower()):
                logging.getLogger(__name__).warning(f"{other} and {page} both write {name}")
                app.statuscode = 1
            shown_on[name.lower()] = page
            (site / name).parent.mkdir(exist_ok=True)
            (site / name).write_bytes(content)
        if app.config.recdiv_repository:
            install = INSTALL.format(app.config.recdiv_repository)
            notebook.cells.insert(1, new_code_cell(install, id="install-recdiv"))
            notebooks.write(notebook, site / "_sources" / f"{page}.ipynb")
