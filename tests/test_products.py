import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recdiv.products import columns, product, row_major, sum_rows


@given(
    st.integers(0, 30), st.integers(1, 30), st.sampled_from([0, 1, 63, 64, 65, 128]), st.booleans()
)
def test_product_and_columns_agree_with_scipy(height, inner, width, transposed):
    rng = np.random.default_rng(0)
    matrix = csr_array(
        rng.random((height, inner), np.float32) * (rng.random((height, inner)) < 0.4)
    )
    dense = rng.random((width, inner), np.float32).T if transposed else rng.random((inner, width))
    np.testing.assert_allclose(product(matrix, dense), matrix @ dense, rtol=1e-5)
    rows = rng.permutation(height)[: height // 2]
    np.testing.assert_array_equal(columns(matrix, rows), matrix.toarray()[rows].T)


def test_sum_rows_weighs_rows_and_skips_the_padding():
    dense = np.arange(12, dtype=np.float32).reshape(4, 3)
    total = sum_rows(csr_array(dense), np.array([[0, 3], [2, -1]]), [[2, -1], [3, 5]])
    np.testing.assert_array_equal(total, [2 * dense[0] - dense[3], 3 * dense[2]])


@given(st.integers(0, 130), st.integers(1, 130), st.sampled_from("CF"), st.sampled_from("fdi"))
def test_row_major_is_an_equal_copy(height, width, order, dtype):
    dense = np.arange(height * width, dtype=dtype).reshape(height, width).copy(order)
    copy = row_major(dense)
    np.testing.assert_array_equal(copy, dense)
    assert copy.flags.c_contiguous
    assert not np.shares_memory(copy, dense)
