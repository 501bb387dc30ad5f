import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recdiv.products import columns, product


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
