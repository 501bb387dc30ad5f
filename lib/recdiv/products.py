"""Products with sparse matrices: the kernels on which every model's speed rests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import ArrayLike, DTypeLike, NDArray

from recdiv.arrays import NO_ITEM, BoolArray, FloatArray, IntArray, Sparse
from recdiv.compiling import compiled

LANES = 64  # columns summed at once: few enough for the sums to stay in registers
Cells = tuple[IntArray, IntArray, FloatArray]  # row starts, columns and values


def product(matrix: Sparse, dense: FloatArray | BoolArray) -> FloatArray:
    """`matrix @ dense` in single precision, several times faster than SciPy's."""
    dense, width = padded(dense), dense.shape[1]
    result = np.empty((matrix.shape[0], dense.shape[1]), np.float32)
    _product(cells(matrix), dense, result)
    return result[:, :width]


def sum_rows(
    matrix: Sparse, rows: IntArray, weights: ArrayLike = 1, onto: FloatArray | None = None
) -> FloatArray:
    """For each line of `rows`, the weighted sum of those rows of the matrix. -1 is no row."""
    total = np.zeros((len(rows), matrix.shape[1]), np.float32) if onto is None else onto
    weight = np.full(rows.shape, weights, np.float32)
    _sum_rows(cells(matrix), np.array(rows, np.int32, order="C"), weight, total)
    return total


def columns(matrix: Sparse, rows: IntArray) -> FloatArray:
    """Some rows of a sparse matrix, as the columns of a dense one."""
    dense = aligned_zeros(matrix.shape[1], len(rows))
    _scatter(cells(matrix), rows.astype(np.int64), dense)
    return dense[:, : len(rows)]


def row_major(dense: FloatArray) -> FloatArray:
    """A fresh copy in C order. NumPy takes twice as long to transpose a `product`."""
    if dense.dtype != np.float32 or not dense.flags.writeable or not dense.T.flags.c_contiguous:
        return np.array(dense, np.result_type(dense, np.float32), order="C")
    copy = np.empty(dense.shape, np.float32)
    _transpose(dense.T, copy)
    return copy


def aligned_zeros(height: int, width: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros in whole panels of LANES columns. Starting on a cache line is a third faster."""
    width += -width % LANES
    buffer = np.zeros(height * width + 64, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + height * width].reshape(height, width)


def padded(dense: NDArray[Any], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """The array laid out as `aligned_zeros` does it: itself if it already is, or else a copy."""
    laid_out = dense.flags.c_contiguous and not dense.shape[1] % LANES + dense.ctypes.data % 64
    if laid_out and dense.dtype == dtype:
        return dense
    copy = aligned_zeros(len(dense), dense.shape[1], dtype)
    copy[:, : dense.shape[1]] = dense
    return copy


def by_panel(work: Callable[[slice], FloatArray], width: int) -> FloatArray:
    """Join the results of a kernel that takes LANES columns at a time, without their padding."""
    parts = [work(slice(start, start + LANES)) for start in range(0, max(width, 1), LANES)]
    return (parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1))[..., :width]


def cells(matrix: Sparse) -> Cells:
    """A matrix's arrays, always of the same types, so that each kernel is compiled only once.

    Unsigned, so that Numba need not check at every use whether an index counts from the end.
    """
    starts, at = (np.asarray(a, np.int32).view(np.uint32) for a in (matrix.indptr, matrix.indices))
    values = np.asarray(matrix.data, np.float32).view()
    for array in (starts, at, values):
        array.flags.writeable = False
    return starts, at, values


@intrinsic
def _on_stack(_: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(like.dtype), size=LANES)

    return types.CPointer(like.dtype)(like), emit


@compiled(inline="always")
def registers(like: Any) -> Any:
    """LANES numbers of `like`'s type, on the stack. Only these stay in registers in a loop."""
    return carray(_on_stack(like), LANES)  # type: ignore[call-arg]


@compiled(fastmath={"contract"})
def _product(matrix: Cells, dense: FloatArray, result: FloatArray) -> None:
    (starts, at, values), total = matrix, registers(dense)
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


@compiled
def _sum_rows(matrix: Cells, rows: IntArray, weights: FloatArray, total: FloatArray) -> None:
    starts, at, values = matrix
    for line in range(len(rows)):
        for place in range(rows.shape[1]):
            row, weight = rows[line, place], weights[line, place]
            if row != NO_ITEM and weight != 0:
                for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    total[line, at[cell]] += weight * values[cell]


@compiled
def _transpose(source: FloatArray, copy: FloatArray) -> None:
    for start in range(0, len(source), LANES):  # a tile at a time, which stays in the cache
        for column in range(source.shape[1]):
            for row in range(np.uint64(start), np.uint64(min(start + LANES, len(source)))):
                copy[column, row] = source[row, column]


@compiled
def _scatter(matrix: Cells, rows: IntArray, dense: FloatArray) -> None:
    starts, at, values = matrix
    for column, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            dense[at[cell], column] = values[cell]
