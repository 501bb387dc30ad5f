"""A book of three short notebooks, with the real book's configuration."""

import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

REPOSITORY = Path(__file__).parents[1]
PARAMETERS = 'dataset = "sample"\nalpha = 0.2\nseed = 0\nsecond_dataset = None\nread_options = {}'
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
