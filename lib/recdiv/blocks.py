"""Working through users a block at a time, on threads, in bounded memory."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import joblib
import psutil
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from recdiv.arrays import IntArray
from recdiv.errors import UnsuitableData, check_number
from recdiv.products import LANES

T = TypeVar("T")

BLOCK_SIZE = LANES
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    asked = str(_threads.get() or os.environ.get("RECDIV_THREADS") or joblib.cpu_count())
    check_number("RECDIV_THREADS", int(asked) if asked.isdigit() else asked, 1, whole=True)
    return int(asked)


@contextmanager
def one_thread() -> Iterator[None]:
    token = _threads.set(1)
    try:
        yield
    finally:
        _threads.reset(token)


def progress(steps: Any, total: int, label: str, in_logs: bool = True) -> Any:
    """A bar on standard error once work has taken a while, and never on a notebook's page."""
    in_notebook = "ipykernel" in type(sys.stderr).__module__
    hidden = in_notebook or not (in_logs or sys.stderr.isatty())
    return tqdm(steps, label, total, leave=False, delay=2, mininterval=0.5, disable=hidden)


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController()


def serial_blas() -> Any:
    """BLAS rounds differently on different numbers of threads; we do the threading ourselves."""
    return _libraries().limit(limits=1, user_api="blas")


def map_blocks(work: Callable[[IntArray], T], rows: IntArray, size: int = BLOCK_SIZE) -> list[T]:
    """`work` applied to each block of `rows`, in order. Blocks never depend on the thread count."""
    blocks = [rows[start : start + size] for start in range(0, max(len(rows), 1), size)]
    threads = min(thread_count(), len(blocks))
    with serial_blas(), ThreadPoolExecutor(threads) as pool:
        done = map(work, blocks) if threads == 1 else pool.map(work, blocks)
        return list(progress(done, len(blocks), "blocks", in_logs=False))


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Refuse before starting, rather than be killed halfway."""
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise UnsuitableData(
            f"{what} needs {n_bytes / 1e9:.1f} GB of memory and {available / 1e9:.1f} GB is free: "
            f"{way_out}"
        )
