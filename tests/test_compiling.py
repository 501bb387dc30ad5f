"""The cache of machine code, tried on a package of two small loops."""

import os
import shutil
import subprocess
import sys

import pytest

from recdiv import compiling

HEAD = "from loops.compiling import compiled\n"
INNER = f"{HEAD}@compiled\ndef inner():\n    return 1\n"
OUTER = f"{HEAD}from loops.inner import inner\n@compiled\ndef outer():\n    return 10 * inner()\n"


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "loops").mkdir()
    shutil.copy(compiling.__file__, folder)
    (folder / "inner.py").write_text(INNER)
    (folder / "outer.py").write_text(OUTER)
    return folder


def run(package, **environment):
    """What `outer` returns in a new process, and whether its code came from the cache."""
    script = "from loops.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | environment
    command = [sys.executable, "-B", "-c", script]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_code_is_kept_until_a_helper_in_another_file_is_edited(package):
    assert [run(package), run(package)] == [["10", "0"], ["10", "1"]]
    (package / "inner.py").write_text(INNER.replace("return 1", "return 2"))
    assert run(package) == ["20", "0"]


def test_a_read_only_install_with_no_home_still_runs(package):
    (blocked := package / "__pycache__").touch()  # unlike permissions, a file stops root too
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["10", "0"]
