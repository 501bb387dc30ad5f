"""A disposable cache of results, for builds: only there is the running code that on the disk."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock

from recdiv.compiling import PACKAGE

T = TypeVar("T")

# These only read results, so editing them costs no recomputation.
READERS = ("report", "publish", "cli.py", "_book")


@cache
def code_version() -> str:
    """A digest of the source that results depend on, and of the numerical libraries' versions."""
    files = [
        f for f in sorted(PACKAGE.rglob("*.py")) if f.relative_to(PACKAGE).parts[0] not in READERS
    ]
    versions = [version(name) for name in ("numpy", "scipy", "numba")]
    text = [file.read_text(encoding="utf-8") for file in files]
    return hashlib.sha256(repr((versions, text)).encode()).hexdigest()[:16]


def is_patched() -> bool:
    """Whether a notebook has put a function of its own into one of the package's modules."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("recdiv")]
    members = [member for module in modules for member in vars(module).values()]
    methods = [m for owner in members if isinstance(owner, type) for m in vars(owner).values()]
    return any(getattr(member, "__module__", "") == "__main__" for member in members + methods)


def path_for(*key: object) -> Path | None:
    """Where the result described by the reprs of `key` is kept; None if it must not be."""
    if "RECDIV_BUILD" not in os.environ or None in key or is_patched():
        return None
    folder = os.environ.get("RECDIV_CACHE") or platformdirs.user_cache_path("recdiv") / "results"
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    return Path(folder).expanduser() / code_version() / f"{name}.pickle"


def read(path: Path | None) -> Any:
    """The stored result, or None if there is none or it is damaged."""
    with suppress(OSError):
        stored = path.read_bytes() if path else b""
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return pickle.loads(stored[32:])
    return None


def cached(path: Path | None, compute: Callable[[], T]) -> T:
    """The stored result, or else a new one. Of two processes that ask, one waits for the other."""
    if path is None:
        return compute()
    with ExitStack() as held:
        with suppress(OSError):  # a cache that cannot be written is no cache
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # it describes single users
            held.enter_context(FileLock(path.with_suffix(".lock")))
        if (result := read(path)) is None:
            result = compute()
            stored, aside = pickle.dumps(result), path.with_suffix(".partial")
            with suppress(OSError):
                aside.write_bytes(hashlib.sha256(stored).digest() + stored)
                aside.replace(path)
    return result
