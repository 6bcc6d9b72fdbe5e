"""Under the default, rounding refutes no matrix and hides no defect."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from psdverify import verify
from tests.linalg.test_matrix import checked


def points(size, dtype=float):
    return np.random.default_rng(size).normal(size=(size, 3)).astype(dtype)


def centred(gram):
    return KernelCenterer().fit_transform(gram)


def projected(gram):
    projection = (np.eye(len(gram)) - 1 / len(gram)).astype(gram.dtype)
    return projection @ gram @ projection


def assert_not_accused(matrix):
    verdict = verify(matrix)
    assert verdict.status == "psd" or verdict.details.get("finding") == "numerically_unstable"


@pytest.mark.parametrize("centre", [centred, projected])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [11, 200])
def test_centred_gram_matrices(centre, dtype, size):
    line = np.linspace(0, 1, size, dtype=dtype)[:, None]
    far = points(size, dtype) + dtype(10)
    for gram in line @ line.T, far @ far.T, rbf_kernel(points(size, dtype), gamma=1e-3):
        assert_not_accused(centre(gram))
        assert_not_accused(centre(gram).astype(float))


@pytest.mark.parametrize("scale", [1e-20, 1, 1e9])
def test_widened_single_precision(scale):
    x = points(50, np.float32)
    assert checked((x @ x.T * np.float32(scale)).astype(float)).status == "psd"


@pytest.mark.parametrize("places", [4, 6, 10])
@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_decimals_that_were_read_by_another_program(places, scale):
    assert_not_accused((points(30) @ points(30).T * scale).round(places))


def test_cancellation_in_distances_and_inverses():
    assert_not_accused(rbf_kernel(points(60) + 2000, gamma=0.01))
    assert_not_accused(np.linalg.inv(rbf_kernel(points(60), gamma=0.1) + 1e-6 * np.eye(60)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("large", [1e6, 1e30])
def test_a_defect_in_the_small_entries_is_never_psd(dtype, large):
    matrix = np.diag([large, 1e-3, 1e-3, 1]).astype(dtype)
    matrix[1, 2] = matrix[2, 1] = 1.01e-3
    assert checked(matrix).status == "not_psd"
    matrix[3, 3] = 0  # Now the small entries may be what cancellation left.
    assert checked(matrix).status != "psd"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [20, 300])
def test_slight_defects_stay_refuted(dtype, size):
    x = points(size)
    for matrix in (
        np.array([[1, 1.0001], [1.0001, 1]]),
        1e-4 * np.array([[1, 2], [2, 1]]),
        np.exp(-(cdist(x, x) ** 2.05) / 30),
        centred(-(cdist(x, x, "chebyshev") ** 2)),
        0.5 ** np.rint(4 * cdist(x, x, "chebyshev") ** 2),
        (x @ x.T).round(2),
    ):
        assert verify(matrix.astype(dtype)).status == "not_psd"


def test_the_rounding_of_many_rows_hides_no_defect_in_three():
    matrix = np.eye(100, dtype=np.float16)
    matrix[np.ix_([7, 60, 99], [7, 60, 99])] = 1.51 * np.eye(3) - 0.51
    assert checked(matrix).witness.inputs == [7, 60, 99]
    assert checked(matrix, "0.04").status == "psd"


def test_a_given_tolerance_is_decided_as_it_stands():
    gram = np.ones((30, 30)) - 3e-11 * np.eye(30)
    assert verify(gram).details["finding"] == "numerically_unstable"
    assert [checked(gram, given).status for given in (1e-10, 1e-12)] == ["psd", "not_psd"]


def to_unit_diagonal(gram):
    roots = np.sqrt(gram.diagonal())
    return gram / roots / roots[:, None]


@pytest.mark.parametrize("change", [lambda gram: gram / 3, centred, to_unit_diagonal])
@pytest.mark.parametrize("size", [20, 500])
def test_rounding_that_rescaling_wiped_from_the_digits(change, size):
    x = points(size, np.float32)
    assert_not_accused(change((x @ x.T).astype(float)))
    assert_not_accused(change((x @ x.T).astype(float).round(6)))


@pytest.mark.parametrize("size", [5, 40])
def test_single_precision_with_a_raised_diagonal(size):
    x = points(size, np.float32)
    assert_not_accused(x @ x.T + 1e-10 * np.eye(size))


@pytest.mark.parametrize("directions", [1, 5])
def test_a_slight_defect_without_a_mirror_image_is_not_noise(directions):
    gram = to_unit_diagonal(points(30) @ points(30).T)
    null = np.linalg.eigh(gram)[1][:, :directions]
    assert verify(gram - 3e-7 * null @ null.T).status == "not_psd"


def test_noise_beyond_single_precision_refutes():
    noise = np.random.default_rng(0).normal(size=(30, 30)) / 10**4
    gram = to_unit_diagonal(points(30) @ points(30).T)
    assert verify(gram + noise + noise.T).status == "not_psd"


def test_decimals_that_were_read_into_an_array():
    x = points(6) * 10.0 ** np.arange(-1, 5)[:, None]
    assert_not_accused(np.char.mod("%.6g", x @ x.T).astype(float))
    assert_not_accused((points(6) @ points(6).T / 1000).round(6).astype(np.float32))


def test_exact_halves_are_not_taken_for_single_precision():
    x = np.arange(1000, 1060)
    assert verify(np.outer(x, x) - np.eye(60) / 2).status == "not_psd"


def test_eigenvalues_that_merely_look_like_noise_give_no_psd():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 30)))[0]
    matrix = basis * np.r_[30, np.linspace(-1e-6, 1e-6, 29)] @ basis.T + 1
    assert checked(matrix / 2 + matrix.T / 2).status == "undecided"
