import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.linalg.nearest import nearest_psd

CLASHING = np.array([[1, 0.9, 0.9], [0.9, 1, 0.2], [0.9, 0.2, 1]])


def test_nearest_psd():
    np.testing.assert_allclose(nearest_psd([[1, 2], [2, 1]]), np.full((2, 2), 1.5))
    np.testing.assert_allclose(nearest_psd([[1, 4], [0, 1]]), np.full((2, 2), 1.5))
    assert (nearest_psd(np.ones((3, 3))) == 1).all()
    assert not nearest_psd(-np.eye(2)).any()
    with pytest.raises(ValueError, match="scale it down"):
        nearest_psd([[10**400]])


@given(st.integers(1, 9), st.integers(0, 999), st.sampled_from([1, 1e-320, 1e300]))
def test_the_nearest_matrix_is_a_psd_projection(size, seed, scale):
    matrix = np.random.default_rng(seed).standard_normal((size, size))
    matrix = (matrix + matrix.T) * scale
    nearest = nearest_psd(matrix)
    assert verify_matrix(nearest).status == "psd"
    if scale >= 1:
        removed = (nearest - matrix) / scale
        assert np.linalg.eigvalsh(removed)[0] > -1e-12
        assert abs(np.vdot(removed, nearest / scale)) < 1e-11


def test_a_correlation_matrix_keeps_its_diagonal_and_its_labels():
    frame = pd.DataFrame(CLASHING, index=list("abc"), columns=list("abc"))
    repaired = nearest_psd(frame, keep_diagonal=True)
    assert repaired.loc["a"].round(6).tolist() == [1, 0.795511, 0.795511]
    assert round(repaired.loc["b", "c"], 6) == 0.265674
    assert nearest_psd(repaired, keep_diagonal=True).equals(repaired)


def noisy(size, noise, seed, spread=0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(size, 3))
    factors /= np.linalg.norm(factors, axis=1)[:, None]
    errors = np.triu(rng.uniform(-noise, noise, (size, size)), 1)
    scales = 10 ** rng.uniform(-spread, spread, size)
    matrix = factors @ factors.T + errors + errors.T
    np.fill_diagonal(matrix, 1)
    return matrix * np.outer(scales, scales)


def assert_nearest(matrix, least):
    """By the conditions of optimality: X − G is a diagonal plus a PSD matrix that X − εI kills."""
    nearest = nearest_psd(matrix, keep_diagonal=True, min_eigenvalue=least)
    assert (nearest.diagonal() == matrix.diagonal()).all()
    assert verify_matrix(nearest - least * np.eye(len(matrix)), 1e-15).status == "psd"
    assert least == 0 or np.isfinite(np.linalg.cholesky(nearest)).all()
    excess, moved = nearest - least * np.eye(len(matrix)), nearest - matrix
    multiplier = moved - np.diag((moved @ excess).diagonal() / excess.diagonal())
    scale = max(np.abs(matrix).max(), np.abs(multiplier).max())
    assert np.abs(multiplier @ excess).max() < 1e-6 * scale * np.abs(excess).max()
    assert np.linalg.eigvalsh(multiplier)[0] > -1e-6 * scale


@settings(max_examples=60, deadline=None)
@given(
    st.integers(2, 25),
    st.sampled_from([1e-6, 0.1, 1, 100]),
    st.integers(0, 999),
    st.sampled_from([0, 1]),
    st.sampled_from([0, 1e-30, 1e-8, 5e-3]),
)
def test_the_repair_with_a_kept_diagonal_is_optimal(size, noise, seed, spread, least):
    assert_nearest(noisy(size, noise, seed, spread), least)


def test_a_large_repair_is_optimal_although_its_steps_are_in_single_precision():
    assert_nearest(noisy(210, 0.1, 0), 1e-8)


def test_a_covariance_in_mixed_units_is_repaired():
    repaired = nearest_psd(noisy(30, 0.5, 0, spread=3), keep_diagonal=True)
    assert verify_matrix(repaired, 0).status == "psd"


@pytest.mark.parametrize("least", [1e-300, 1e-8, 0.5])
def test_a_least_eigenvalue_without_the_diagonal(least):
    values, vectors = np.linalg.eigh(CLASHING)
    nearest = nearest_psd(CLASHING, min_eigenvalue=least)
    np.testing.assert_allclose(nearest, vectors * np.maximum(values, least) @ vectors.T)
    np.linalg.cholesky(nearest)
    np.linalg.cholesky(nearest_psd(np.ones((4, 4)), min_eigenvalue=least))


def test_rows_with_no_room_become_zero():
    assert nearest_psd([[0, 1], [1, 2]], keep_diagonal=True).tolist() == [[0, 0], [0, 2]]
    assert (nearest_psd(CLASHING, keep_diagonal=True, min_eigenvalue=1) == np.eye(3)).all()


def test_rounded_decimals_are_repaired_and_not_forgiven():
    rounded = noisy(30, 0, 0).round(6)
    assert verify_matrix(rounded).status == "psd"
    assert verify_matrix(nearest_psd(rounded, keep_diagonal=True), 0).status == "psd"


def test_a_hermitian_matrix_stays_hermitian():
    nearest = nearest_psd(np.array([[1, 2j], [-2j, 1]]), keep_diagonal=True)
    np.testing.assert_allclose(nearest, [[1, 1j], [-1j, 1]])


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (-np.eye(2), {"keep_diagonal": True}, r"matrix\[0, 0\] is -1"),
        (CLASHING, {"keep_diagonal": True, "min_eigenvalue": 2}, "cannot be kept"),
        (CLASHING, {"min_eigenvalue": -1}, "at least 0"),
        (CLASHING, {"min_eigenvalue": np.nan}, "finite"),
        (CLASHING, {"keep_diagonal": "False"}, "True or False"),
        ([[1e-20, 1], [1, 1]], {"keep_diagonal": True}, "unit diagonal"),
    ],
)
def test_bad_requests(matrix, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        nearest_psd(matrix, **options)


@pytest.mark.parametrize("deviations", [(1e4, 1, 1e-2), (1e6, 1, 1), (1e6, 10, 1)])
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 0, 2]])
def test_mixed_units_move_only_the_cheapest_entry(deviations, order):
    """Beside two correlations of 0.9, the least third one is 2·0.9² − 1."""
    units, moved = np.outer(deviations, deviations), np.ix_(order, order)
    expected = np.where(CLASHING == 0.2, 0.62, CLASHING)
    nearest = nearest_psd((CLASHING * units)[moved], keep_diagonal=True)
    np.testing.assert_allclose(nearest / units[moved], expected[moved], atol=1e-6)
