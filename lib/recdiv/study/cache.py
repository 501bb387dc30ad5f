"""A disposable cache of results, keyed on what was computed and on the code that computed it."""

import hashlib
import os
import pickle
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock

import recdiv

T = TypeVar("T")

PACKAGE = Path(recdiv.__file__).parent
# These only read results, so editing them costs no recomputation.
READERS = ("report", "publish", "cli.py", "study/claims", "_book")


def sources() -> list[Path]:
    files = sorted(PACKAGE.rglob("*.py"))
    return [file for file in files if not file.relative_to(PACKAGE).as_posix().startswith(READERS)]


@cache
def code_version() -> str:
    """A digest of the source that results depend on, and of the numerical libraries' versions."""
    versions = [version(name) for name in ("numpy", "scipy", "numba")]
    text = [file.read_text(encoding="utf-8") for file in sources()]
    return hashlib.sha256(repr((versions, text)).encode()).hexdigest()[:16]


def path_for(*key: object) -> Path | None:
    """Where the result described by the reprs of `key` is kept; None if it must not be.

    After an edit under a running kernel, nobody can say which version of the code is loaded.
    """
    if any(recdiv.IMPORTED_AT < file.stat().st_mtime <= time.time() for file in sources()):
        return None
    folder = os.environ.get("RECDIV_CACHE") or platformdirs.user_cache_path("recdiv") / "results"
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    return Path(folder).expanduser() / code_version() / f"{name}.pickle"


def read(path: Path | None) -> Any:
    """The stored result, or None if there is none or it is damaged."""
    if path is None:
        return None
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    return (
        pickle.loads(stored[32:]) if hashlib.sha256(stored[32:]).digest() == stored[:32] else None
    )


def cached(path: Path | None, compute: Callable[[], T]) -> T:
    """The stored result, or else a new one. Of two processes that ask, one waits for the other."""
    if path is None:
        return compute()
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # results describe single users
    with FileLock(path.with_suffix(".lock")):
        if (result := read(path)) is None:
            result = compute()
            stored, aside = pickle.dumps(result), path.with_suffix(".partial")
            aside.write_bytes(hashlib.sha256(stored).digest() + stored)
            aside.replace(path)
    return result


def keep(path: Path | None, result: object) -> None:
    if path is not None and not path.exists():
        cached(path, lambda: result)
