import numpy as np
import sympy
from hypothesis import given
from hypothesis import strategies as st

from psdverify.search.forms import exact_coefficients, exact_form


@given(
    st.lists(st.integers(-2, 2), min_size=12, max_size=12), st.integers(0, 3), st.integers(-1, 1)
)
def test_exact_coefficients_exist_just_for_indefinite_matrices(numbers, row, change):
    factor = np.array(numbers, dtype=object).reshape(4, 3)[:, : 1 + row % 3]
    matrix = factor @ factor.T
    matrix[row, 1] += change
    matrix[1, row] += change
    coefficients = exact_coefficients(matrix)
    alternating = sympy.Matrix(-matrix).charpoly().all_coeffs()
    assert bool(coefficients) == any(c < 0 for c in alternating)
    assert not coefficients or exact_form(matrix, coefficients) < 0
