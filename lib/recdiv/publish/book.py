"""Where the book's sources are, and which notebooks they hold."""

import shutil
from pathlib import Path

import yaml

from recdiv.errors import RecdivError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the book inside the package; a checkout has it beside lib/.
ROOT = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parents[1]
LANDING_PAGE = "book/index.ipynb"
README_FIGURE = "book/_static/headline.png"  # a copy of the landing page's figure


def notebooks_of(root: Path) -> list[str]:
    """The notebooks in the table of contents, in reading order, as paths below `root`."""
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    pages = [toc["root"], *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    return [f"{page}.ipynb" for page in pages if (root / f"{page}.ipynb").is_file()]


def select(pages: list[str], names: list[str]) -> list[str]:
    """The pages meant by names such as `pcf/07-alpha`, `07-alpha`, `alpha` or `triangle`."""
    chosen = set()
    for name in names:
        wanted = Path(name).as_posix().removeprefix("book/").removesuffix(".ipynb")
        matches = {page for page in pages if wanted in _names_of(page)}
        if not matches:
            known = ", ".join(_names_of(page)[0] for page in pages)
            raise RecdivError(f"no chapter is called {name!r}; choose from {known}")
        chosen |= matches
    return [page for page in pages if page in chosen or not names]


def _names_of(page: str) -> list[str]:
    path = Path(page).relative_to("book").with_suffix("")
    return [path.as_posix(), path.name, path.name.lstrip("0123456789-"), path.parts[0]]


def copy_sources(root: Path, folder: Path) -> None:
    shutil.copytree(root / "book", folder / "book", ignore=shutil.ignore_patterns(".*", "_build"))
    for name in ("_config.yml", "_toc.yml"):
        shutil.copyfile(root / name, folder / name)
