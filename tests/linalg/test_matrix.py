from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.proof_file import document
from tests.oracles.matrices import as_fractions, form, is_psd


def checked(matrix, tolerance=None):
    """The verdict, once the checker has accepted its evidence."""
    verdict = verify_matrix(matrix, tolerance)
    if verdict.status != "undecided":
        assert document.read(document.write(verdict._derivation, "")).claim.status == verdict.status
    if verdict.witness:
        rows, coefficients = verdict.witness.inputs, verdict.witness.coefficients
        whole = matrix.tocsr() if sparse.issparse(matrix) else np.array(matrix, dtype=object)
        part = whole[rows][:, rows]
        part = part.toarray() if sparse.issparse(part) else part
        assert verdict.witness.value == form(as_fractions(part), coefficients) < 0
        assert all(type(number) is int for number in (*rows, *coefficients))
    return verdict


def rbf(points):
    return np.exp(-(np.subtract.outer(points, points) ** 2) / 2)


def integer_gram(size, rank, high=4, seed=0):
    features = np.random.default_rng(seed).integers(-high, high, (size, rank))
    return features @ features.T


def laplacian(size):
    main = np.r_[1, np.full(size - 2, 2), 1]
    return sparse.diags_array([-1, main, -1], offsets=[-1, 0, 1], shape=(size, size), dtype=int)


@pytest.mark.parametrize(
    ("matrix", "status"),
    [
        (1e6 * np.outer([1, 2, 3], [1, 2, 3]), "psd"),
        (1e-11 * np.array([[1, 3], [3, 1]]), "not_psd"),
        (rbf(np.linspace(0, 1, 12)), "psd"),
        ([[1e-300, 0, 1e300], [0, 1, 1], [1e300, 1, 1]], "not_psd"),
        (np.tanh(np.outer([1, 2], [1, 2])), "not_psd"),
        ([[0]], "psd"),
        ([[-1e-320]], "not_psd"),
        (np.zeros((3, 3)), "psd"),
        ([[0, 0], [0, 1.0]], "psd"),
        ([[0, 1], [1, 0]], "not_psd"),
        ([[0, 5e-324], [5e-324, 1e300]], "undecided"),
        (np.full((3, 3), 5e-324), "psd"),
        (np.full((3, 3), 1.7e308), "psd"),
        ([[1e-300, 1.001], [1.001, 1e300]], "not_psd"),
        ([[1e-300, 0.999], [0.999, 1e300]], "psd"),
        ([[10**400, 10**400], [10**400, 10**400 - 1]], "not_psd"),
        ([[10**400, 10**400], [10**400, 10**400]], "psd"),
        (np.array([[2**64 - 1] * 2, [2**64 - 1, 2**64 - 2]], np.uint64), "not_psd"),
        (np.array([[127, -128], [-128, 127]], np.int8), "not_psd"),
        (np.eye(3, dtype=bool), "psd"),
        (np.array([[1, 2], [2, 1]], ">f8"), "not_psd"),
        (np.array([[1, 2], [2, 1]], np.longdouble) / 3, "not_psd"),
        ([["0.01", "0.03"], [Decimal("0.03"), Fraction(9, 100)]], "psd"),
        ([["1", "1/3"], ["1/3", "0.11111111111111111111111111111"]], "not_psd"),
        (sympy.Matrix(30, 30, lambda i, j: sympy.Rational(1, i + j + 1)), "psd"),
    ],
)
def test_small_inputs(matrix, status):
    verdict = checked(matrix)
    assert verdict.status == status
    assert "matrix only" in verdict.covers


@pytest.mark.parametrize("matrix", [[[1, 5], [0, 1]], [[1, 5], [-5, 1]], [[1, 1e-7], [0, 1]]])
def test_real_asymmetry(matrix):
    verdict = checked(matrix)
    assert verdict.status == "not_psd"
    assert "not symmetric: A[0, 1]" in verdict.reason


def test_last_bit_asymmetry_counts_only_without_tolerance():
    matrix = [[1, 0.3], [np.nextafter(0.3, 1), 1]]
    assert checked(matrix).status == "psd"
    assert checked(matrix, 0).status == "not_psd"


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0], [np.nan, 1]], r"matrix\[1, 0\] is NaN"),
        (np.diag([1, np.inf]), r"matrix\[1, 1\] is inf"),
        (sparse.diags_array(np.r_[np.ones(400), np.nan]), r"matrix\[400, 400\] is NaN"),
        ([[1, "x"], [0, 1]], r"matrix\[0, 1\]"),
        ([[1, None], [0, 1]], r"matrix\[0, 1\]"),
        ([["1e999999999"]], "exponent"),
        (sympy.Matrix([[sympy.sqrt(2)]]), "rational"),
        ([], "not empty"),
        ([1, 2], "list of rows"),
        ([[1, 2], [3]], "row 1 has 1"),
        (np.ones((2, 3)), "square"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
        (np.broadcast_to(1.0, (10**6, 10**6)), "limit"),
        ("matrix.csv", "square array"),
    ],
)
def test_bad_matrices(matrix, message):
    with pytest.raises((ValueError, TypeError), match=message):
        verify_matrix(matrix)


@pytest.mark.parametrize("tolerance", [-1e-9, 1, np.nan, "small"])
def test_bad_tolerances(tolerance):
    with pytest.raises(ValueError, match="tolerance"):
        verify_matrix([[1]], tolerance)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_rounding_is_no_alarm_but_a_defect_is(dtype):
    gram = rbf(np.linspace(0, 3, 40))
    assert checked(gram.astype(dtype)).status == "psd"
    assert checked(gram.astype(dtype), 0).status == "not_psd"
    gram[0, 1] = gram[1, 0] = 1.1
    assert checked(gram.astype(dtype)).witness.inputs == [0, 1]


@st.composite
def near_singular(draw):
    """A rank-deficient Gram matrix, moved by a few last bits and scaled row by row."""
    size = draw(st.integers(1, 7))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    gram = integer_gram(size, draw(st.integers(1, size)), seed=rng).astype(float)
    gram *= draw(st.sampled_from([1, 0.1]))
    noise = rng.integers(-1, 2, gram.shape) * draw(st.sampled_from([0, 1, 4, 60, 500, 10**6]))
    gram += gram * 2.0**-52 * (noise + noise.T if draw(st.integers(0, 4)) else noise)
    powers = rng.integers(-1, 2, size) * draw(st.sampled_from([0, 3, 500]))
    return np.ldexp(gram, np.add.outer(powers, powers) - draw(st.sampled_from([0, 60, 1060])))


@settings(max_examples=300)
@given(near_singular(), st.sampled_from([None, 0, 1e-16, 1e-14, "1/2"]))
def test_floats_agree_with_exact_arithmetic(matrix, tolerance):
    verdict = checked(matrix, tolerance)
    stated = Fraction(str(verdict.details["tolerance"]) if tolerance is None else tolerance)
    assert float(stated) == verdict.details["tolerance"]
    if tolerance is None and verdict.status == "undecided":
        assert verdict.details["finding"] == "numerically_unstable"
        assert not is_psd(as_fractions(matrix))
        return
    assert verdict.status == ("psd" if is_psd(as_fractions(matrix), stated) else "not_psd")


@settings(max_examples=150)
@given(st.integers(2, 12), st.integers(1, 6), st.integers(0, 99), st.integers(-1, 1), st.data())
def test_rationals_agree_with_exact_arithmetic(size, rank, seed, nudge, data):
    scale = data.draw(st.sampled_from([1, 2**40, 10**30, Fraction(10**20, 7)]))
    matrix = integer_gram(size, rank, seed=seed).astype(object) * scale
    i, j = (data.draw(st.integers(0, size - 1)) for _ in "ij")
    matrix[i, j] = matrix[j, i] = matrix[i, j] + nudge
    assert checked(matrix).status == ("psd" if is_psd(as_fractions(matrix)) else "not_psd")


@pytest.mark.parametrize("size", [2, 60])
def test_the_tolerance_is_sharp(size):
    matrix = np.ones((size, size)) - np.eye(size) / 4  # Its least eigenvalue is −diag/3.
    assert checked(matrix, "1/3").status == "psd"
    for gap in (Fraction(1, 10**12), Fraction(1, 10**30)):
        assert checked(matrix, Fraction(1, 3) + gap).status == "psd"
        assert checked(matrix, Fraction(1, 3) - gap).status == "not_psd"


def test_a_tolerance_below_the_worst_case_bound():
    gram = rbf(np.linspace(0, 9, 1200))
    assert verify_matrix(gram, 1e-11).status == "psd"
    assert verify_matrix(gram - 2e-11 * np.eye(1200), 1e-11).status == "not_psd"
    assert checked(gram[::10, ::10], 6e-13).status == "psd"


@pytest.mark.parametrize(("size", "rank", "high"), [(90, 20, 4), (50, 47, 4), (40, 9, 10**8)])
def test_singular_integer_matrices_replay(size, rank, high):
    verdict = checked(integer_gram(size, rank, high))
    assert (verdict.status, verdict.details["tolerance"]) == ("psd", 0)
    assert verdict.reason.startswith(f"{rank} of its rows")


def test_large_singular_integer_matrices():
    gram = integer_gram(1100, 30, high=10**7)
    assert verify_matrix(gram).status == "psd"
    gram[700, 700] -= 1
    assert verify_matrix(gram).status == "not_psd"
    repeats = np.random.default_rng(0).integers(0, 700, 1100)
    assert verify_matrix(integer_gram(700, 800)[np.ix_(repeats, repeats)]).status == "psd"


def test_the_bits_of_a_large_smooth_gram_matrix_are_refuted():
    points = np.random.default_rng(0).standard_normal((2, 1000))
    verdict = verify_matrix(rbf(points[0]) * rbf(points[1]), 0)
    assert verdict.status == "not_psd"
    assert verdict.witness.value < 0


def test_witnesses_are_short_and_small():
    hidden = np.eye(120) + 1e-3
    hidden[np.ix_([7, 60, 99], [7, 60, 99])] = 1.6 * np.eye(3) - 0.6
    witness = checked(hidden).witness
    assert (witness.inputs, witness.coefficients) == ([7, 60, 99], [1, 1, 1])
    points = np.linspace(0, 3, 80)
    witness = checked(np.exp(-(np.abs(np.subtract.outer(points, points)) ** 2.5))).witness
    assert len(witness.inputs) <= 4
    assert max(map(abs, witness.coefficients)) <= 12


def test_the_verdict_keeps_its_own_copy():
    matrix = np.array([[1.0, 2], [2, 1]])
    verdict = verify_matrix(matrix)
    matrix[:] = np.eye(2)
    assert verdict.witness.value == -2


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.float64])
def test_sparse_matrices(dtype):
    order = np.random.default_rng(0).permutation(500)
    path = laplacian(500).tocsr()[order][:, order].astype(dtype)
    identity = sparse.eye_array(500, dtype=dtype)
    assert checked(path).certificate["kind"] == "matrices.GivenDominance"
    assert checked(path @ path + identity).certificate["premises"][0]["kind"] == "matrices.Factor"
    assert verify_matrix(path @ path).status == "psd"
    assert checked(3 * path - identity).status == "not_psd"
    assert "not symmetric" in checked(sparse.triu(path)).reason
    assert checked(sparse.block_diag([path @ path + identity, 0 * identity])).status == "psd"
    assert checked(0 * identity).status == "psd"


def test_sparse_matrices_too_large_to_densify():
    path = laplacian(70_000).tocsr()
    assert verify_matrix(path).status == "psd"
    assert verify_matrix(path @ path * 0.1).status == "psd"
    assert checked(path - 0.01 * sparse.eye_array(70_000)).status == "not_psd"
    tangle = sparse.random_array((15_000, 15_000), density=3e-4, rng=0)
    assert verify_matrix(tangle.T @ tangle).status == "undecided"
    assert verify_matrix(tangle + tangle.T + 2 * sparse.eye_array(15_000)).status == "not_psd"


def test_dominance_is_not_granted_by_rounding():
    path = laplacian(400).astype(float).tolil()
    path[5, 6] = path[6, 5] = np.nextafter(-1, -2)
    assert checked(path.tocsr(), 0).status == "not_psd"


def test_exact_dependence_is_not_granted_by_rounding():
    gram = integer_gram(60, 8) * 10**16
    gram[41, 17] = gram[17, 41] = gram[17, 41] + 1
    assert checked(gram).status == "not_psd"


def test_the_labels_of_a_frame_count():
    frame = pd.DataFrame([[2, 1], [1, 2]], index=["a", "b"], columns=["b", "a"])
    with pytest.raises(ValueError, match="different orders"):
        verify_matrix(frame)
    assert verify_matrix(frame[["a", "b"]]).status == "not_psd"
    assert verify_matrix(frame.reset_index(drop=True)).status == "psd"


@pytest.mark.parametrize(("big", "tolerance"), [(2**53, 0), (2**53, None), (2**50, None)])
def test_unlike_columns_of_a_frame_are_not_rounded(big, tolerance):
    frame = pd.DataFrame({"a": [big, big + 1], "b": [big + 1, big]})
    assert verify_matrix(frame.astype({"b": "u8"}), tolerance).status == "not_psd"
    assert verify_matrix(frame.astype({"b": "f8"}), 0).status == "not_psd"


@pytest.mark.parametrize(("here", "there"), [(1.04, 1.04), (-1.04, -1.04), (0.04, 0)])
def test_many_rows_hide_no_defect_in_two(here, there):
    matrix = np.eye(110, dtype=np.float16)
    matrix[70, 109], matrix[109, 70] = here, there
    verdict = checked(matrix)
    assert verdict.status == "not_psd"
    assert verdict.details["tolerance"] < 1e-3
    assert checked(matrix, "0.05").status == "psd"


def test_slight_asymmetry_keeps_the_tolerance_of_the_whole():
    matrix = np.eye(100)
    matrix[0, 1] = 1e-12
    assert checked(matrix).status == "psd"
