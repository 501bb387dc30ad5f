"""Working through users a block at a time, on threads, in bounded memory."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import Any, TypeVar

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from recdiv.arrays import IntArray
from recdiv.errors import UnsuitableData, check_number
from recdiv.products import LANES

T = TypeVar("T")

BLOCK_SIZE = LANES
OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_over: ContextVar[Event | None] = ContextVar("over", default=None)
_bar = Lock()


@cache
def _cores() -> int:
    import joblib  # which knows a container's share of the processors

    return int(joblib.cpu_count())


def thread_count() -> int:
    asked = str(_threads.get() or os.environ.get("RECDIV_THREADS") or _cores())
    check_number("RECDIV_THREADS", int(asked) if asked.isdigit() else asked, 1, whole=True)
    return int(asked)


@contextmanager
def one_thread() -> Iterator[None]:
    token = _threads.set(1)
    try:
        yield
    finally:
        _threads.reset(token)


def progress(steps: Iterable[T], total: int, label: str, in_logs: bool = True) -> Iterator[T]:
    """One bar on standard error once work has taken a while, and never on a built page."""
    hidden = "RECDIV_BUILD" in os.environ or not (in_logs or sys.stderr.isatty())
    if hidden or not _bar.acquire(blocking=False):
        yield from steps
        return
    try:
        yield from tqdm(steps, label, total, leave=False, delay=2, mininterval=0.5)
    finally:
        _bar.release()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    # Once a large array has been freed, glibc reuses that much memory. Otherwise it returns every
    # block's arrays to the system, and getting them back takes as long as the arithmetic.
    np.empty(31 * 2**20, np.uint8)
    return ThreadpoolController()


def serial_blas() -> Any:
    """BLAS rounds differently on different numbers of threads; we do the threading ourselves."""
    return _libraries().limit(limits=1, user_api="blas")


def map_blocks(work: Callable[[IntArray], T], rows: IntArray, size: int = BLOCK_SIZE) -> list[T]:
    """`work` applied to each block of `rows`, in order. Blocks never depend on the thread count."""
    blocks = [rows[start : start + size] for start in range(0, max(len(rows), 1), size)]
    threads, over = min(thread_count(), len(blocks)), Event()
    with serial_blas():
        pool = ThreadPoolExecutor(threads, initializer=_over.set, initargs=(over,))
        try:
            done = map(work, blocks) if threads == 1 else pool.map(work, blocks)
            return list(progress(done, len(blocks), "blocks", in_logs=False))
        finally:
            over.set()
            pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for every block


def interruptible(steps: Iterable[T]) -> Iterator[T]:
    """For a slow loop within a block, which Ctrl-C does not reach: only the main thread gets it."""
    for step in steps:
        if (over := _over.get()) and over.is_set():
            raise CancelledError
        yield step


def available_memory() -> int:
    """The bytes left to this process by the machine, its control groups and `ulimit`."""
    process = psutil.Process()
    used, room = process.memory_info(), [psutil.virtual_memory().available]
    room += [limit - used.rss for limit in _group_limits()]
    if hasattr(process, "rlimit"):
        limits = {psutil.RLIMIT_AS: used.vms, psutil.RLIMIT_DATA: getattr(used, "data", 0)}
        room += [soft - n for kind, n in limits.items() if (soft := process.rlimit(kind)[0]) > 0]
    return max(0, min(room))


def _group_limits() -> Iterator[int]:
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.is_file() else []:
        _, controller, path = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"  # cgroup v1 or v2
        group = Path(path.lstrip("/"))
        for file in (GROUPS / controller / folder / name for folder in (group, *group.parents)):
            if os.access(file, os.R_OK) and (text := file.read_text().strip()).isdigit():
                yield int(text)


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Refuse before starting, rather than be killed halfway."""
    available = available_memory()
    if n_bytes > available:
        raise UnsuitableData(
            f"{what} needs {n_bytes / 1e9:.1f} GB of memory and {available / 1e9:.1f} GB is free: "
            f"{way_out}"
        )
