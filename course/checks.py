"""The assignments' test helpers."""

import hashlib
import io
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from traceback import StackSummary, walk_tb
from types import FrameType
from typing import Any
from unittest.mock import patch

import numpy as np
from numba.core.registry import CPUDispatcher

import recdiv as rd

PACKAGE = Path(rd.__file__).resolve().parent


class NotYet(AssertionError):
    """A failed test. `what` went wrong gives no input away, and the `detail` may."""

    def __init__(self, what: str, detail: str = "") -> None:
        super().__init__(f"{what} {detail}".strip())
        self.what = what

    def _render_traceback_(self) -> list[str]:
        return [f"Not yet. {self}"]


@contextmanager
def rule(statement: str) -> Iterator[None]:
    """A visible test of one rule, which says whether it passed."""
    try:
        yield
    except NotYet as failure:
        raise NotYet(f'This test failed: "{statement}"\n{failure}') from None
    print(f"Passed: {statement}")


def passed() -> None:
    print("All the visible tests pass. The hidden ones check the same rules on other inputs.")


def hidden(test: Callable[[np.random.Generator], None]) -> None:
    """Run a test at once, on random numbers from the instructor's seed, and give no input away."""
    rng = secret_numbers(test.__name__)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            test(rng)
    except Exception as error:
        what = error.what if isinstance(error, NotYet) else f"It raised {type(error).__name__}."
        raise NotYet(f"The visible tests pass, but not a hidden one. {what}") from None


def require(condition: Any, what: str) -> None:
    if not condition:
        raise NotYet(what)


def equal(answer: Any, expected: Any, mistakes: Mapping[str, Any] | None = None) -> None:
    """Compare numbers in any container. A mistake is named only if it gives this very answer."""
    require(answer is not None, "Your answer is None: is a `return` missing?")
    expected = np.asarray(expected, float)
    try:
        answer = np.asarray(answer, float)
    except (TypeError, ValueError):
        raise NotYet("Your answer is not a number, or a regular array of numbers.") from None
    if _same(answer, expected):
        return
    what = "Your answer has another value."
    if answer.shape != expected.shape:
        what = "Your answer has another shape."
    elif (np.isfinite(expected) & ~np.isfinite(answer)).any():
        what = "Your answer holds NaN or infinity: it divides by 0, or lets a NaN into a sum."
    made = [name for name, value in (mistakes or {}).items() if _same(answer, np.asarray(value))]
    detail = f"Expected {expected.round(4).tolist()}, got {answer.round(4).tolist()}."
    raise NotYet(what, "\n".join([detail, *(f"That is what you get if {m}." for m in made)]))


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call an answer. nbgrader fails a cell that writes to stderr, so warnings are just printed."""
    with redirect_stderr(sys.stdout):
        try:
            return function(*deepcopy(arguments))
        except NotImplementedError:
            raise NotYet("Replace `raise NotImplementedError()` with your answer.") from None
        except Exception as error:
            frames = walk_tb(error.__traceback__)
            own = StackSummary.extract(
                f for f in frames if f[0].f_globals.get("__name__") == "__main__"
            )
            detail = f"{error}\nThe line is: {own[-1].line}" if own else str(error)
            raise NotYet(f"Your answer raised {type(error).__name__}.", detail) from None


def from_scratch(function: Callable[..., Any]) -> Callable[..., Any]:
    """An answer that fails if any of recdiv's code runs during a call, under whatever name."""
    return partial(_watched, function)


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


def elections(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, list[tuple]]:
    """Ratings, similarities, and each cell's mean with its voters' similarities and deviations."""
    data = corner(rng)
    data = data.subset(data.item != rng.integers(data.n_items))
    # Eighths add up exactly, so a denominator is either 0 or well away from it.
    upper = np.triu(rng.integers(-8, 9, (data.n_users, data.n_users)) / 8, 1)
    similarity, cells = upper + upper.T + np.eye(data.n_users), []
    deviation = data.rating - data.user_mean[data.user]
    for user, item in np.ndindex(data.n_users, data.n_items):
        voting = (data.item == item) & (data.user != user)
        cells.append((data.user_mean[user], similarity[user, data.user[voting]], deviation[voting]))
    return table(data), similarity, cells


@cache
def sample() -> rd.Dataset:
    return rd.load("sample")


def secret_numbers(purpose: str) -> np.random.Generator:
    """Random numbers from seed.txt, in the course that holds the current folder."""
    folders = [Path.cwd(), *Path.cwd().parents]
    files = [each / "seed.txt" for each in folders if (each / "nbgrader_config.py").exists()]
    seed = files[0].read_bytes().strip() if files and files[0].is_file() else b""
    require(seed, "You need a seed: write any secret text in the course's seed.txt.")
    return np.random.default_rng(list(hashlib.sha256(seed + purpose.encode()).digest()))


def _same(answer: np.ndarray, other: np.ndarray) -> bool:
    return answer.shape == other.shape and np.allclose(answer, other, 1e-4, 1e-4, equal_nan=True)


def _watched(function: Callable[..., Any], *arguments: Any) -> Any:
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


@cache
def _in_package(file: str) -> bool:
    return Path(file).is_absolute() and Path(file).resolve().is_relative_to(PACKAGE)
