"""A book of three short notebooks, with the real book's configuration."""

import base64
import gzip
import io
import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

REPOSITORY = Path(__file__).parents[1]
PARAMETERS = """# The stored outputs are from other values. For the published numbers, set
# alpha = 0.2 and more.

# Install recdiv first.
dataset = "sample"
alpha = 0.2  # the weight on diversity
seed = 0
second_dataset = None
read_options = {}"""
IMPORTS = "import pandas as pd\n\nfrom recdiv.report import show"
TOC = """
format: jb-book
root: book/index
parts:
  - caption: A part
    chapters:
      - file: book/part/01-first
      - file: book/part/02-second
"""


def table(name):
    return f'show.table(pd.DataFrame({{"alpha": [alpha]}}), "{name}", "A caption")'


def figure(number):
    """A cell that displays what `show.figure` does, without the time that drawing takes."""
    drawn = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(drawn, "png")
    svg = base64.b64encode(gzip.compress(b"<svg/>", mtime=0)).decode()
    image = {"image/png": base64.b64encode(drawn.getvalue()).decode()}
    metadata = {"image/png": {"alt": "A red box"}, "recdiv": {"figure": number, "svg": svg}}
    caption = f'<div class="figure-caption">\n\n**Figure {number}.** Red.\n\n</div>'
    return (
        f"display({image}, metadata={metadata}, raw=True)\n"
        f"display({{'text/markdown': {caption!r}}}, raw=True)"
    )


def write_page(root, page, *cells):
    """Strings become code cells."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in (IMPORTS, *cells)]
    parameters = new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
    notebook = new_notebook(cells=[new_markdown_cell(f"# Page {page}"), parameters, *cells])
    nbformat.write(notebook, root / "book" / f"{page}.ipynb")


def tiny_book(root):
    (root / "book" / "part").mkdir(parents=True)
    shutil.copytree(REPOSITORY / "book" / "_static", root / "book" / "_static")
    shutil.copy(REPOSITORY / "_config.yml", root)
    (root / "_toc.yml").write_text(TOC)
    write_page(root, "index", table("claims"))
    write_page(root, "part/01-first", table("first"))
    write_page(root, "part/02-second", table("second"))
    return root


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
