"""The course's notebooks, a copy of it to work in, and a shell for the guide's commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "course"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy of the course, without any real class's work or seed."""
    copy = tmp_path_factory.mktemp("repository") / "course"
    for name in ("source", "project"):
        shutil.copytree(COURSE / name, copy / name)
    for path in COURSE.glob("*.py"):
        shutil.copy(path, copy)
    return copy


@pytest.fixture(scope="session")
def solved():
    """Each assignment's solved notebook."""
    paths = sorted(COURSE.glob("source/*/*.ipynb"))
    assert len(paths) == 4
    return {path.parent.name: nbformat.read(path, 4) for path in paths}


@pytest.fixture(scope="session")
def guide():
    """The one block of commands in the instructor's guide that holds these words."""
    text = (ROOT / "book/reference/teaching.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```bash\n(.*?)```", text, re.DOTALL)

    def guide(words):
        (block,) = [block for block in blocks if words in block]
        return block

    return guide


@pytest.fixture(scope="module")
def shell(course):
    """Run commands in the course's folder, and return what they printed."""
    settings = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_REPOSITORY": "owner/name",
        "PYTHONUTF8": "1",
    }

    def shell(commands, succeeds=True):
        done = subprocess.run(
            ["sh", "-ec", commands],
            cwd=course,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return shell
