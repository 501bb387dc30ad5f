"""Sparse times dense: the one kernel on which every model's speed rests."""

from typing import Any

import numpy as np
from numba import carray, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from recdiv.arrays import BoolArray, FloatArray, IntArray, Sparse

LANES = 64  # columns summed at once: few enough for the sums to stay in registers


def product(matrix: Sparse, dense: FloatArray | BoolArray) -> FloatArray:
    """`matrix @ dense` in single precision, several times faster than SciPy's."""
    cells = matrix.indptr, unsigned(matrix.indices), matrix.data
    return _product(*cells, padded(dense))[:, : dense.shape[1]]


def columns(matrix: Sparse, rows: IntArray) -> FloatArray:
    """Some rows of a sparse matrix, as the columns of a dense one."""
    dense = aligned_zeros(matrix.shape[1], len(rows))
    _scatter(matrix.indptr, matrix.indices, matrix.data, rows.astype(np.int64), dense)
    return dense[:, : len(rows)]


def aligned_zeros(height: int, width: int) -> FloatArray:
    """Zeros in whole panels of LANES columns. Starting on a cache line saves a third of the time."""
    width += -width % LANES
    buffer = np.zeros(height * width + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + height * width].reshape(height, width)


def padded(dense: FloatArray | BoolArray) -> FloatArray:
    """The array laid out as `aligned_zeros` does it: itself if it already is, or else a copy."""
    laid_out = dense.flags.c_contiguous and not dense.shape[1] % LANES + dense.ctypes.data % 64
    if laid_out and dense.dtype == np.float32:
        return np.asarray(dense, np.float32)
    copy = aligned_zeros(*dense.shape)
    copy[:, : dense.shape[1]] = dense
    return copy


def unsigned(indices: IntArray) -> IntArray:
    """Indices for which Numba need not check, at every use, whether they count from the end."""
    return indices.view(f"u{indices.itemsize}")


@intrinsic
def _lanes_on_stack(_: Any) -> Any:
    # The compiler keeps a stack array in registers, and never one that NumPy allocated.
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(types.float32), size=LANES)

    return types.CPointer(types.float32)(), emit


@njit(cache=True, nogil=True, fastmath={"contract"})
def _product(starts: IntArray, at: IntArray, values: FloatArray, dense: FloatArray) -> FloatArray:
    result = np.empty((len(starts) - 1, dense.shape[1]), np.float32)
    total = carray(_lanes_on_stack(), LANES)  # type: ignore[call-arg]
    for panel in range(dense.shape[1] // LANES):
        first = np.uint64(panel * LANES)
        for row in range(len(result)):
            for lane in range(LANES):
                total[lane] = 0
            for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                value, source = values[cell], at[cell]
                for lane in range(LANES):
                    total[lane] += value * dense[source, first + np.uint64(lane)]
            for lane in range(LANES):
                result[row, first + np.uint64(lane)] = total[lane]
    return result


@njit(cache=True, nogil=True)
def _scatter(
    starts: IntArray, at: IntArray, values: FloatArray, rows: IntArray, dense: FloatArray
) -> None:
    for column, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            dense[at[cell], column] = values[cell]
