"""Working through users a block at a time, on threads, in bounded memory."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import joblib
import numpy as np
import psutil
from numba import njit
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from recdiv.arrays import FloatArray, IntArray, Sparse
from recdiv.errors import UnsuitableData, check_number

T = TypeVar("T")

BLOCK_SIZE = 64  # a block's dense operand then stays in the processor's cache


def thread_count() -> int:
    asked = os.environ.get("RECDIV_THREADS") or str(joblib.cpu_count())
    check_number("RECDIV_THREADS", int(asked) if asked.isdigit() else asked, 1, whole=True)
    return int(asked)


def progress(steps: Any, total: int, label: str) -> Any:
    """A bar on standard error once work has taken a while, and never on a notebook's page."""
    in_notebook = "JPY_PARENT_PID" in os.environ and not os.isatty(2)
    return tqdm(steps, label, total, leave=False, delay=2, disable=in_notebook)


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
    with serial_blas(), ThreadPoolExecutor(thread_count()) as pool:
        return list(progress(pool.map(work, blocks), len(blocks), "blocks"))


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Refuse before starting, rather than be killed halfway."""
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise UnsuitableData(
            f"{what} needs {n_bytes / 1e9:.1f} GB of memory and {available / 1e9:.1f} GB is free: "
            f"{way_out}"
        )


def columns(matrix: Sparse, rows: IntArray) -> FloatArray:
    """Some rows of a sparse matrix, as the columns of a dense one."""
    return _columns(matrix.indptr, matrix.indices, matrix.data, rows, matrix.shape[1])


def product(matrix: Sparse, dense: FloatArray) -> FloatArray:
    """`matrix @ dense` in single precision, a few times faster than SciPy's."""
    dense = np.ascontiguousarray(dense, np.float32)
    return _product(matrix.indptr, matrix.indices, matrix.data, dense)


@njit(cache=True, nogil=True)
def _columns(
    starts: IntArray, indices: IntArray, values: FloatArray, rows: IntArray, width: int
) -> FloatArray:
    dense = np.zeros((width, len(rows)), np.float32)
    for column, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            dense[indices[cell], column] = values[cell]
    return dense


@njit(cache=True, nogil=True, fastmath={"contract"})
def _product(starts: IntArray, at: IntArray, values: FloatArray, dense: FloatArray) -> FloatArray:
    width = dense.shape[1]
    result = np.zeros((len(starts) - 1, width), np.float32)
    for row in range(len(result)):
        cell, end = starts[row], starts[row + 1]
        while cell + 4 <= end:  # four cells a pass, to write the result a quarter as often
            a, b, c, d = values[cell], values[cell + 1], values[cell + 2], values[cell + 3]
            i, j, k, m = at[cell], at[cell + 1], at[cell + 2], at[cell + 3]
            for x in range(width):
                result[row, x] += (
                    a * dense[i, x] + b * dense[j, x] + c * dense[k, x] + d * dense[m, x]
                )
            cell += 4
        for rest in range(cell, end):
            a, i = values[rest], at[rest]
            for x in range(width):
                result[row, x] += a * dense[i, x]
    return result
