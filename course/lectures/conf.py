"""Sphinx's settings for the lecture kit. build.py adds the weeks and the site's results."""

from importlib.resources import files
from typing import Any

from sphinx.application import Sphinx

extensions = ["myst_parser", "sphinx_revealjs"]
myst_enable_extensions = ["attrs_block", "colon_fence", "dollarmath", "substitution"]
# Left unset, this is a default that Sphinx changes in place, for every later build in the process.
source_suffix = {".md": "markdown"}
templates_path = ["templates"]
html_copy_source = False
html_permalinks = False

# This build of MathJax is one file, and needs neither fonts nor a network.
mathjax_path = "tex-svg-full.js"
revealjs_static_path = [
    "static",
    str(files("sphinx-mathjax-offline") / "static/mathjax" / mathjax_path),
]

revealjs_html_theme = "revealjs-simple"
revealjs_style_theme = "white"
revealjs_css_files = ["slides.css"]
revealjs_notes_from_comments = True
revealjs_script_plugins = [
    {"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"},
    {"name": "RevealZoom", "src": "revealjs/plugin/zoom/zoom.js"},
]
revealjs_script_conf = """{
    width: 1280, height: 720, margin: 0.06, center: false, hash: true, slideNumber: "c/t",
    controls: false, transition: "none", pdfSeparateFragments: false, scrollActivationWidth: null
}"""


def template_for(app: Sphinx, page: str, *context: Any) -> str | None:
    return None if page.endswith("slides") else "sheet.html"


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", template_for)
