"""Sums, products, multiples, powers, normalisation and maps, and scikit-learn's protocol."""

import operator
import pickle
from fractions import Fraction
from functools import reduce
from io import StringIO
from operator import itemgetter

import numpy as np
import pytest
import sympy
from Bio.Align import substitution_matrices
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import psdverify as pv
from psdverify.kernels import (
    Lift,
    LocalityImproved,
    Shifted,
    Spectrum,
    Subsequence,
    Sum,
    WeightedDegree,
)

X = ["ACGTAC", "ACGTTC", "TTGTAA", "CGTACG"]
A, B = WeightedDegree(3, shifts={1: "1/4"}), Spectrum(2)


def cosines(K):
    return K / np.sqrt(np.outer(np.diag(K), np.diag(K)))


@pytest.mark.parametrize(
    ("kernel", "combine"),
    [
        (A + B, lambda a, b: a + b),
        (sum([A, B, A]), lambda a, b: 2 * a + b),
        (A * B, lambda a, b: a * b),
        (np.float64(0.5) * A + B * "1/4", lambda a, b: a / 2 + b / 4),
        (1 + A + "1/2", lambda a, b: a + 1.5),
        (0 * A, lambda a, b: 0 * a),
        (A**1 + B**6, lambda a, b: a + b**6),
        ((A + B).normalized() * A.normalized(), lambda a, b: cosines(a + b) * cosines(a)),
        (B.on(lambda x: x[::-1]), lambda a, b: b),
    ],
)
def test_values_and_proofs(kernel, combine):
    expected = combine(A(X), B(X))
    np.testing.assert_allclose(kernel(X), expected)
    np.testing.assert_allclose(kernel(X[:1], X[1:]), expected[:1, 1:])
    np.testing.assert_allclose(kernel.diag(X), np.diag(expected))
    assert float(kernel.pair(X[0], X[1])) == pytest.approx(expected[0, 1])
    assert pv.verify(kernel, length=6, alphabet="ACGT").status == "psd"


def test_pair_stays_exact():
    delta, c = Shifted(), sympy.Symbol("c")
    assert (Fraction(1, 3) * delta**2 + delta).pair("ACG", "ACT") == Fraction(10, 3)
    assert (c * delta).pair("ACG", "ACT") == 2 * c
    assert delta.normalized().pair("ACG", "ACT") == Fraction(2, 3)
    assert Shifted(align="left").normalized().pair("A", "AC") == pytest.approx(0.5**0.5)
    assert Shifted(shifts={1: c}).normalized().pair("AC", "CA") == c


def test_a_zero_diagonal_normalises_to_zero():
    kernel = WeightedDegree(2, [0, 1], align="left").normalized()
    assert kernel(["", "A", "AC"]).tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert kernel.diag(["", "AC"]).tolist() == [0, 1]
    assert kernel.pair("A", "AC") == 0


@pytest.mark.parametrize("factor", [1e-300, 0.1, 1e300])
def test_normalising_at_any_scale(factor):
    np.testing.assert_allclose((factor * A).normalized()(X), cosines(A(X)))


def test_a_negative_diagonal_is_refused():
    kernel = Shifted(shifts={1: -1}, allow_indefinite=True).normalized()
    for call in (lambda: kernel(["ACG"], ["AAA"]), lambda: kernel.pair("ACG", "AAA")):
        with pytest.raises(ValueError, match=r"negative for record 1 \(Y\[0\]\)"):
            call()


def test_overflow_is_refused():
    kernel = (1e200 * A) ** 2
    for call in (kernel, kernel.diag, kernel.normalized(), lambda X: kernel.pair(X[0], X[0])):
        with pytest.raises(ValueError, match="overflows"):
            call(X)


@pytest.mark.parametrize(
    "build",
    [
        lambda: -1 * A,
        lambda: A**0,
        lambda: A**0.5,
        lambda: A + -1,
        lambda: A * None,
        lambda: Sum(A, "linear")(X),
        lambda: A.on("tag")(X),
        lambda: (2 * A).set_params(factor=-2)(X),
        lambda: (A**2).set_params(exponent=-1).pair(X[0], X[1]),
    ],
)
def test_what_could_break_psd_is_refused(build):
    with pytest.raises((ValueError, TypeError)):
        build()


def test_a_failing_map_names_its_record():
    with pytest.raises(TypeError) as caught:
        B.on(str.upper)(["a"], ["b", None])
    assert caught.value.__notes__ == ["while mapping record 2 (Y[1])"]


def test_clone_pickle_and_nested_parameters():
    table = Shifted(substitution_matrices.load("BLOSUM62"), positions=np.ones(6))
    kernel = (A + 2 * table * LocalityImproved([2, 1], 2, 1)).normalized().on(str.upper)
    for copy in (clone(kernel), pickle.loads(pickle.dumps(kernel))):
        np.testing.assert_array_equal(copy(X), kernel(X))
        copy.set_params(kernel__kernel__left__degree=1)
        assert A.degree == 3
        assert not np.allclose(copy(X), kernel(X))
    with pytest.raises(ValueError, match="has no 'degre'"):
        clone(A).set_params(degre=2)


def test_grid_search():
    strings = ["AACC", "CCAA", "ACAC", "CACA"] * 3
    model = SVC(kernel=WeightedDegree(1).normalized(), C=100)
    search = GridSearchCV(model, {"kernel__kernel__degree": [1, 3]}, cv=3)
    search.fit(strings, [0, 0, 1, 1] * 3)  # No single position tells these classes apart.
    assert search.best_params_ == {"kernel__kernel__degree": 3}


def test_repr_is_short():
    kernel = 2 * WeightedDegree(8, positions=np.ones(10_000))
    shown = "WeightedDegree(degree=8, positions=[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, ...])"
    assert repr(kernel) == f"Scaled(kernel={shown}, factor=2)"


@pytest.mark.parametrize(
    "kernel",
    [
        Subsequence(20, 1e-9),
        Subsequence(85, 0.01),
        LocalityImproved([0.01, 0.01], 20, 12, align="left"),
        (1e-200 * B) ** 2,
        1e-320 * B,
    ],
)
def test_underflow_does_not_pass_for_a_zero_diagonal(kernel):
    kernel, x = kernel.normalized(), "ACGT" * 30
    for call in (lambda: kernel(["A", x]), lambda: kernel.pair(x, x)):
        with pytest.raises(ValueError, match="underflows"):
            call()
    assert kernel(["A"]).tolist() == [[0]]


TABLE = {"AA": "1.09", "AC": "1.26", "AG": "0.42", "CC": "1.7", "CG": "0.53", "GG": "0.17"}
CANCELLING = Shifted(TABLE, ["0.6"] * 4, {2: -1})


@pytest.mark.parametrize(
    "kernel",
    [
        CANCELLING,
        Shifted({pair: float(score) for pair, score in TABLE.items()}, [0.6] * 4, {2: -1.0}),
        (0.3 * CANCELLING + CANCELLING) ** 3 * B,
        CANCELLING.on(str.upper),
        WeightedDegree(1, positions=[0.1, 0.7, 0.1, 0.7], shifts={2: -1}),
        Lift(
            lambda x: list(enumerate(x, 1)),
            itemgetter(0),
            None,
            [0.1, 0.7] * 2,
            {2: -1},
            key=itemgetter(1),
        ),
    ],
)
def test_a_diagonal_that_cancels_normalises_to_zero(kernel):
    kernel, strings = kernel.normalized(), ["AGAG", "CACA", "ACGG"]
    assert kernel(strings).tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert kernel.pair("AGAG", "CACA") == 0


@pytest.mark.parametrize("base", [None, Spectrum(1), lambda a, b: 0.7 * (a == b)])
@pytest.mark.parametrize("values", [(0.1, 0.2, -0.3), ("0.1", "0.2", "-0.3")])
def test_values_of_parts_that_cancel_normalise_to_zero(base, values):
    kernel = Lift(list, base=base, key=itemgetter(0), value=itemgetter(1)).normalized()
    records = [[("a", value) for value in values], [("a", 1)]]
    assert kernel(records).tolist() == [[0, 0], [0, 1]]


def test_a_diagonal_that_all_but_cancels_keeps_its_cosines():
    kernel = Shifted(TABLE, ["0.6"] * 4, {2: Fraction(1, 10**20) - 1}).normalized()
    strings = ["AGAG", "CACA", "ACGG"]
    exact = [[float(kernel.pair(x, y)) for y in strings] for x in strings]
    assert 0.5 < exact[0][1] < 1
    np.testing.assert_allclose(kernel(strings), exact, rtol=1e-12)


@pytest.mark.parametrize("join", [operator.add, lambda total, k: k + total, Sum])
def test_a_sum_of_500_kernels(join, tmp_path):
    kernel = reduce(join, [Spectrum(1) for _ in range(500)])
    for twin in (kernel, clone(kernel), pickle.loads(pickle.dumps(kernel))):
        assert twin(["A"]).tolist() == [[500]]
    assert kernel.pair("A", "A") == repr(kernel).count("Spectrum") == 500
    pv.verify(kernel).save(tmp_path / "proof.json")
    assert pv.replay(tmp_path / "proof.json").status == "psd"


def test_nesting_works_up_to_its_limit(tmp_path):
    kernel = reduce(lambda total, _: 1 * total + B, range(50), B)
    assert pickle.loads(pickle.dumps(clone(kernel)))(["AC"]).tolist() == [[51]]
    assert kernel.pair("AC", "AC") == repr(kernel).count("Spectrum")
    pv.verify(kernel).save(tmp_path / "proof.json")
    assert pv.replay(tmp_path / "proof.json").status == "psd"
    with pytest.raises(ValueError, match="nested more than 100 deep"):
        kernel.normalized()


@pytest.mark.parametrize("kernel", [A, A + B, A.normalized(), (A * B).normalized()])
def test_inputs_that_can_be_read_only_once(kernel):
    expected = kernel.pair(X[0], X[1])
    assert kernel.pair(iter(X[0]), iter(X[1])) == kernel.on(iter).pair(X[0], X[1]) == expected
    assert kernel.on(StringIO.read).pair(StringIO(X[0]), StringIO(X[1])) == expected
    np.testing.assert_array_equal(kernel(map(iter, X)), kernel(X))
