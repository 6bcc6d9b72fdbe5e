"""The guard refuses what is refuted, checks what is open, and refuses nothing else."""

import math
import pickle
from operator import itemgetter

import numpy as np
import pytest

import psdverify as pv
from psdverify import scale
from psdverify.kernels import (
    CodonImproved,
    Convolution,
    Lift,
    Matching,
    Shifted,
    ShiftedSubsequence,
    ShiftedSubtree,
    Spectrum,
    WeightedDegree,
)
from psdverify.kernels.errors import Record
from psdverify.kernels.inputs import Inputs


def events(shift_weight, **more):
    return Lift(list, itemgetter(0), key=itemgetter(1), shifts={1: shift_weight}, **more)


def days(count):
    """On these, ``events`` gives C itself."""
    return [[(day, "a")] for day in range(1, count + 1)]


OPEN = [
    (events(5), days(2)),
    (events("0.6"), days(6)),
    (ShiftedSubtree("preorder", [-1]), ["(a)"]),
    (CodonImproved([1], 5, 1, 2), ["ACCC", "CCCA"]),
    (Convolution(list, lambda a, b: abs(a - b)), [[1], [2]]),
    (events(5) + Matching(), days(2)),
    (events(5) * events(5) + 1, days(2)),
    ((2 * events(5) ** 3).normalized().on(list), days(2)),
    (Shifted(shifts={1: 5}) + Spectrum(1), ["AC", "CA"]),
    (Lift(list, base=Shifted(shifts={1: 5})), [["AC"], ["CA"]]),
]
ROUTES = {
    "call": lambda kernel, X, _: kernel(X),
    "a copy as Y": lambda kernel, X, _: kernel(X, pickle.loads(pickle.dumps(X))),
    "stream": lambda kernel, X, path: scale.stream_gram(kernel, X, path=path, block_size=1),
    "dask": lambda kernel, X, _: scale.dask_gram(kernel, X, block_size=1).compute(),
    "operator": lambda kernel, X, _: scale.gram_operator(kernel, X, block_size=1) @ np.ones(len(X)),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("kernel", "X"), OPEN)
def test_an_open_kernel_never_returns_an_indefinite_matrix(kernel, X, route, tmp_path):
    with pytest.raises(pv.NotPSDError, match="allow_indefinite=True"):
        ROUTES[route](kernel, X, tmp_path / "K.npy")
    assert not (tmp_path / "K.npy").exists()


def test_the_error_carries_the_inputs_that_refute():
    X = [[(1, "b")], [(1, "a")], [(7, "a")], [(2, "a")]]
    with pytest.raises(pv.NotPSDError) as caught:
        events(5)(X)
    assert caught.value.records == [Record("X", 1), Record("X", 3)]
    assert pickle.loads(pickle.dumps(caught.value)).records == caught.value.records
    with pytest.raises(pv.NotPSDError) as caught:
        events(5)(X[:2], X[2:])
    assert caught.value.records == [Record("X", 1), Record("Y", 1)]


def test_a_negative_diagonal_is_refused():
    with pytest.raises(pv.NotPSDError):
        ShiftedSubtree("preorder", [-1]).diag(["(a)"])


@pytest.mark.parametrize("count", [2, 5, 40, 300])
def test_the_check_is_sharp(count):
    bound = 1 / (2 * math.cos(math.pi / (count + 1)))  # Where a tridiagonal C becomes singular.
    far = [[(10 * count, "b")]]  # It makes C longer, and so leaves the verdict open.
    events(bound)(days(count) + far)
    with pytest.raises(pv.NotPSDError):
        events(bound * (1 + 1e-8))(days(count) + far)


def test_a_file_is_checked_whole(tmp_path):
    kernel, X = events("0.51"), Inputs(days(50))
    values = np.memmap(tmp_path / "K", float, "w+", shape=(50, 50))
    scratch = np.memmap(tmp_path / "scratch", float, "w+", shape=(50, 50))
    values[:] = events("0.51", allow_indefinite=True)(X)
    with pytest.raises(pv.NotPSDError):
        kernel._audit(X, kernel._blocks(X)).square(values, scratch)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [3, 200])
def test_rounding_in_a_users_function_is_no_refutation(dtype, count):
    points = np.random.default_rng(0).normal(size=(count, 2, 2)).astype(dtype)
    points[::3, 1] = -points[::3, 0] * dtype(1 + 1e-7)  # These parts all but cancel.
    kernel = Convolution(list, np.dot)
    sums = points.astype(float).sum(axis=1)
    np.testing.assert_allclose(kernel(list(points)), sums @ sums.T, atol=1e-5)
    kernel(list(points[:2]), list(points))


@pytest.mark.parametrize(
    ("kernel", "X", "expected"),
    [
        (Shifted({"AA": 1, "AG": 1, "GG": 1}, shifts={1: 1}), ["AAG", "GGG"], [[7, 7], [7, 7]]),
        (events(5), [[(1, "a")], [(3, "a")]], [[1, 0], [0, 1]]),
        (events(5) + 4 * Matching(), days(2), [[5, 5], [5, 5]]),
        (Shifted(shifts={1: 5}) + 8 * Matching(), ["AC", "CA"], [[10, 10], [10, 10]]),
        (0 * Shifted(shifts={1: 5}), ["AC", "CA"], [[0, 0], [0, 0]]),
        (Shifted(shifts={1: 5}).on(lambda x: x[0] * 2), ["AC", "CA"], [[12, 0], [0, 12]]),
        (events(5, allow_indefinite=True) + 1, days(2), [[2, 6], [6, 2]]),
    ],
)
def test_what_is_not_refuted_is_computed(kernel, X, expected):
    assert kernel(X).tolist() == expected


def test_a_refutation_survives_scaling_and_names_the_kernel():
    kernel = (2 * WeightedDegree(1, shifts={1: 5})).normalized()
    for call in (kernel, kernel.diag, lambda X: kernel.pair(*X)):
        with pytest.raises(pv.NotPSDError, match=r"WeightedDegree.*Margin"):
            call(["AC", "AC"])


def test_the_guard_follows_changes_in_place():
    kernel = Shifted(positions=[1, 1], shifts={1: 1})
    assert kernel(["AC"]).tolist() == [[2]]
    kernel.shifts[1] = 5
    with pytest.raises(pv.NotPSDError):
        kernel(["AC"])
    assert Shifted(positions=[1, 1], shifts={1: 1})(["AA"]).tolist() == [[4]]


@pytest.mark.parametrize("flag", ["False", "", None, 0.0, [True]])
@pytest.mark.parametrize(
    ("kernel", "x"),
    [
        (ShiftedSubsequence(1), "AC"),
        (ShiftedSubtree(), "(a)"),
        (Lift(list), "AC"),
        (Convolution(list), "AC"),
        (WeightedDegree(1), "AC"),
    ],
)
def test_only_true_switches_the_guard_off(kernel, x, flag):
    with pytest.raises(TypeError, match="allow_indefinite must be True or False"):
        kernel.set_params(allow_indefinite=flag)([x])
