"""A disposable cache of results, for builds: only there is the running code that on the disk."""

import hashlib
import os
import pickle
import site
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from importlib.metadata import version
from numbers import Real
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

import recdiv
from recdiv.compiling import PACKAGE
from recdiv.models.base import is_built_in

T = TypeVar("T")

# These only read results, so editing them costs no recomputation.
READERS = ("report", "publish", "cli.py", "_book")
LIBRARIES = (str(Path(os.__file__).parent), *site.getsitepackages(), site.getusersitepackages())


@cache
def code_version() -> str:
    """A digest of the source that results depend on, and of the numerical libraries' versions."""
    files = [f for f in PACKAGE.rglob("*.py") if f.relative_to(PACKAGE).parts[0] not in READERS]
    versions = [version(name) for name in ("numpy", "scipy", "numba")]
    text = [file.read_text(encoding="utf-8") for file in sorted(files)]
    return hashlib.sha256(repr((versions, text)).encode()).hexdigest()[:16]


def _members(*packages: str) -> list[tuple[str, Any]]:
    """What some packages' loaded modules and their classes hold, by name."""
    owners: list[Any] = [m for name, m in list(sys.modules.items()) if name.startswith(packages)]
    classes = [c for module in owners for c in vars(module).values() if isinstance(c, type)]
    owners += filter(is_built_in, classes)
    return [member for owner in owners for member in vars(owner).items()]


def is_patched() -> bool:
    """Whether a notebook or a user's module has put a function of its own into the package."""

    def is_users(member: Any) -> bool:
        if isinstance(member, FunctionType):
            return not member.__globals__.get("__file__", "").startswith((str(PACKAGE), *LIBRARIES))
        return isinstance(member, partial) or getattr(member, "__module__", "") == "__main__"

    return any(is_users(member) for _, member in _members("recdiv."))


def path_for(*key: object) -> Path | None:
    """Where the result described by the reprs of `key` is kept; None if it must not be."""
    if "RECDIV_BUILD" not in os.environ or None in key or is_patched():
        return None
    for model in recdiv.MODELS:  # loaded, so that every process has the same constants
        getattr(recdiv, model)
    members = _members("recdiv.models", "recdiv.metrics")
    constants = {f"{k}={v}" for k, v in members if k.isupper() and isinstance(v, Real | tuple)}
    name = hashlib.sha256(repr((key, sorted(constants))).encode()).hexdigest()[:32]
    with suppress(RuntimeError):  # if there is no home folder
        folder = os.environ.get("RECDIV_CACHE") or user_cache_path("recdiv") / "results"
        return Path(folder).expanduser() / code_version() / f"{name}.pickle"
    return None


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
