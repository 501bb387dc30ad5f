"""The course's notebooks, and a copy of it to work in."""

import shutil
from pathlib import Path

import nbformat
import pytest

COURSE = Path(__file__).parents[2] / "course"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy of the course, without any real class's work or seed."""
    copy = tmp_path_factory.mktemp("repository") / "course"
    shutil.copytree(COURSE / "source", copy / "source", symlinks=True)
    for name in ("checks.py", "nbgrader_config.py"):
        shutil.copy(COURSE / name, copy)
    return copy


@pytest.fixture(scope="session")
def solved():
    """Each assignment's solved notebook."""
    paths = sorted(COURSE.glob("source/*/*.ipynb"))
    assert len(paths) == 4
    return {path.parent.name: nbformat.read(path, 4) for path in paths}
