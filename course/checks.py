"""The assignments' test helpers. Keep this file beside the notebook; grading uses a fresh copy."""

import hashlib
import io
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any
from unittest.mock import patch

import numpy as np
from numba.core.registry import CPUDispatcher

import recdiv as rd

PACKAGE = Path(rd.__file__).resolve().parent


class NotYet(AssertionError):
    """A failed test. `hint` is the part of the message that gives no input away."""

    def __init__(self, hint: str, detail: str = "") -> None:
        super().__init__(f"{detail} {hint}".strip())
        self.hint = hint

    def _render_traceback_(self) -> list[str]:
        return [f"Not yet: {self}"]


def require(condition: Any, hint: str) -> None:
    if not condition:
        raise NotYet(hint)


def equal(answer: Any, expected: Any, hint: str, within: float = 1e-4) -> None:
    """Numbers in any container are compared with a tolerance."""
    require(answer is not None, "The answer is None: is a `return` missing?")
    expected = np.asarray(expected, float)
    try:
        answer = np.asarray(answer, float)
    except (TypeError, ValueError):
        raise NotYet(f"Expected numbers, not a {type(answer).__name__}.") from None
    if answer.shape != expected.shape:
        raise NotYet(hint, f"Expected shape {expected.shape}, got {answer.shape}.")
    if not np.allclose(answer, expected, rtol=1e-4, atol=within):
        raise NotYet(hint, f"Expected {expected.round(4)}, got {answer.round(4)}.")


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call an answer. nbgrader fails a cell that writes to stderr, so warnings are just printed."""
    with redirect_stderr(sys.stdout):
        try:
            return function(*deepcopy(arguments))
        except NotImplementedError:
            raise NotYet("Replace `raise NotImplementedError()` with your answer.") from None


def from_scratch(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call an answer, and fail it if any of recdiv's code runs meanwhile, under whatever name."""
    files = set()

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            files.add(frame.f_code.co_filename)

    def watch_compiled(self: Any, *given: Any, **named: Any) -> Any:
        files.add(self.py_func.__code__.co_filename)  # Numba's functions run no Python frame
        return call_compiled(self, *given, **named)

    call_compiled = CPUDispatcher.__call__
    before = sys.getprofile(), threading.getprofile()
    sys.setprofile(watch)
    threading.setprofile(watch)
    try:
        with patch.object(CPUDispatcher, "__call__", watch_compiled):
            answer = run(function, *arguments)
    finally:
        sys.setprofile(before[0])
        threading.setprofile(before[1])
    require(
        not any(map(_in_package, files)),
        "This step is from scratch, but your answer runs recdiv. Use Python, NumPy or pandas.",
    )
    return answer


def hidden(test: Callable[[np.random.Generator], None]) -> None:
    """Run a test at once, on random numbers from the instructor's seed, and give no input away."""
    digest = hashlib.sha256(_seed() + test.__name__.encode()).digest()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            test(np.random.default_rng(list(digest)))
    except Exception as error:
        hint = error.hint if isinstance(error, NotYet) else f"It raised {type(error).__name__}."
        raise NotYet(f"Your answer passes the visible tests but not a hidden one. {hint}") from None


def table(data: rd.Dataset) -> np.ndarray:
    """The ratings as a users x items array, with NaN where there is none."""
    ratings = np.full((data.n_users, data.n_items), np.nan)
    ratings[data.user, data.item] = data.rating
    return ratings


def corner(rng: np.random.Generator, n_users: int = 12, n_items: int = 20) -> rd.Dataset:
    """A small random part of the sample, from its more active users and better-known items."""
    data = sample()
    users = rng.choice(np.flatnonzero(data.user_degree >= 200), n_users, replace=False)
    items = rng.choice(np.flatnonzero(data.item_degree >= 80), n_items, replace=False)
    kept = data.subset(np.isin(data.user, users) & np.isin(data.item, items))
    return kept.links(min_rating=data.scale[0])  # drops only those left with no rating


@cache
def sample() -> rd.Dataset:
    return rd.load("sample")


@cache
def _in_package(file: str) -> bool:
    return Path(file).is_absolute() and Path(file).resolve().is_relative_to(PACKAGE)


def _seed() -> bytes:
    courses = [folder for folder in Path.cwd().parents if (folder / "nbgrader_config.py").exists()]
    file = courses[0] / "seed.txt" if courses else None
    seed = file.read_bytes().strip() if file and file.is_file() else b""
    require(seed, "The hidden tests need a seed: write any secret text in the course's seed.txt.")
    return seed
