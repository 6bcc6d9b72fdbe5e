from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from psdverify import verify
from psdverify.proof_file import document
from tests.oracles.matrices import as_fractions, form, is_psd


def checked(matrix, tolerance=None):
    verdict = verify(matrix, tolerance=tolerance, negative_type=True)
    assert document.read(document.write(verdict._derivation, "")).claim.status == verdict.status
    if witness := verdict.witness:
        part = np.array(matrix, dtype=object)[np.ix_(witness.inputs, witness.inputs)]
        assert sum(witness.coefficients) == 0
        assert witness.value == -form(as_fractions(part), witness.coefficients) < 0
    return verdict


@settings(max_examples=150, deadline=None)
@given(
    st.integers(1, 6),
    st.integers(0, 999),
    st.integers(-1, 1),
    st.sampled_from([1, 0.1, Fraction(1, 3), 10**30, 1e300]),
    st.sampled_from([0, Fraction(1, 10**17), Fraction(1, 10)]),
)
def test_verdicts_agree_with_exact_double_centring(size, seed, nudge, scale, tolerance):
    rng = np.random.default_rng(seed)
    x, own = rng.integers(-3, 4, (size, 2)), rng.integers(-9, 9, size)
    whole = cdist(x, x, "sqeuclidean").astype(int) + np.add.outer(own, own)
    whole[0, -1] = whole[-1, 0] = whole[0, -1] + nudge
    matrix = (whole.astype(object) * scale).tolist()
    exact, identity = np.array(as_fractions(matrix)), np.eye(size, dtype=int)
    lowered = exact - tolerance * abs(exact).max() * identity
    centring = identity - Fraction(1, size)
    expected = is_psd((-centring @ lowered @ centring).tolist())
    assert checked(matrix, tolerance).status == ("psd" if expected else "not_psd")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("power", "status"), [(1, "psd"), (2, "psd"), (2.05, "not_psd")])
def test_powers_of_the_euclidean_distance(dtype, power, status):
    x = np.random.default_rng(0).normal(size=(40, 3))
    verdict = checked((cdist(x, x) ** power).astype(dtype))
    assert (verdict.status, "negative type" in verdict.covers) == (status, True)


@pytest.mark.parametrize("matrix", [[[0, 1], [2, 0]], [[0, 1.0], [1.001, 0]]])
def test_distances_must_be_symmetric(matrix):
    assert "not symmetric" in checked(matrix).reason


def test_sparse_distances():
    assert verify(-sparse.eye_array(400), negative_type=True).status == "psd"
