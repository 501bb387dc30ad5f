"""Where the book's sources are, and which notebooks they hold."""

import re
import sys
from pathlib import Path

import yaml

from recdiv.errors import RecdivError

PACKAGE = Path(__file__).parents[1]
# A wheel carries the book inside the package; a checkout has it beside lib/.
ROOT = PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parents[1]
LANDING_PAGE = "book/index.ipynb"
README_FIGURE = "book/_static/headline.png"  # a copy of the landing page's figure


def find() -> Path:
    """The book in this folder or above it, as in a clone, or else the package's own."""
    for root in (Path.cwd(), *Path.cwd().parents):
        config, library = root / "_config.yml", root / "lib" / "recdiv"
        if config.is_file() and b"recdiv.publish" in config.read_bytes():
            print(f"Using the book in {root}", file=sys.stderr)
            if library.is_dir() and code_of(library) != code_of(PACKAGE):
                advice = "to run that code, install the clone with `pip install -e`"
                print(
                    f"The installed recdiv runs, and {library} differs: {advice}", file=sys.stderr
                )
            return root
    print("Using the book that was installed with recdiv", file=sys.stderr)
    return ROOT


def code_of(package: Path) -> list[str]:
    files = sorted([*package.rglob("*.py"), *package.glob("report/templates/*")])
    return [file.read_text("utf-8") for file in files]


def notebooks_of(root: Path) -> list[str]:
    """The notebooks in the table of contents, in reading order, as paths below `root`."""
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    pages = [toc["root"], *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    return [f"{page}.ipynb" for page in pages if (root / f"{page}.ipynb").is_file()]


def select(pages: list[str], names: list[str]) -> list[str]:
    """The pages meant by `pcf/07-alpha`, `alpha` or `triangle`. Numbers only tell pages apart."""
    paths = {page: page.removeprefix("book/").removesuffix(".ipynb") for page in pages}
    chosen = set()
    for name in names:
        wanted = Path(name).as_posix().removeprefix("book/").removesuffix(".ipynb")
        alike = [page for page in pages if _unnumbered(wanted) in _forms(_unnumbered(paths[page]))]
        if not alike:
            known = ", ".join(paths.values())
            raise RecdivError(f"no chapter is called {name!r}; choose from {known}")
        chosen.update([page for page in alike if wanted in _forms(paths[page])] or alike)
    return [page for page in pages if page in chosen or not names]


def _forms(path: str) -> list[str]:
    return [path, *path.split("/")]


def _unnumbered(path: str) -> str:
    return re.sub(r"(^|/)\d+-", r"\1", path)
