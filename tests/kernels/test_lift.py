import pickle
from fractions import Fraction
from operator import eq, itemgetter
from unittest import mock

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from psdverify.kernels import Lift, Matching, Spectrum
from psdverify.kernels.parts import part_pairs
from psdverify.paper.table1 import table1_rows
from psdverify.terms import closure
from tests.oracles import substrings as oracle

KEY, PLACE, VALUE = map(itemgetter, range(3))
PART = st.tuples(
    st.text("ab", max_size=2), st.integers(1, 4), st.fractions(-2, 2, max_denominator=3)
)
INPUTS = st.lists(st.lists(PART, max_size=6), min_size=1, max_size=5)
PLACING = st.just((None, None, None)) | st.tuples(
    st.just(PLACE),
    st.none() | st.lists(st.integers(-1, 3), min_size=4, max_size=4),
    st.dictionaries(st.integers(1, 5), st.fractions(-1, 1, max_denominator=5), max_size=2),
)
COMPARISONS = {
    "equality": ({}, eq),
    "weighted": ({"weight": len}, lambda a, b: len(a) * (a == b)),
    "function": ({"base": eq}, eq),
    "kernel": ({"base": Spectrum(1)}, lambda a, b: oracle.spectrum(a, b, [1])),
}


@pytest.mark.parametrize("comparison", COMPARISONS)
@given(INPUTS, PLACING, st.booleans())
def test_a_lift_is_its_sum_over_pairs_of_parts(comparison, X, placing, valued):
    (options, compare), (position, *weights) = COMPARISONS[comparison], placing
    kernel = Lift(list, position, None, *weights, key=KEY, allow_indefinite=True)
    kernel.set_params(value=VALUE if valued else None, **options)

    def base(p, q):
        return compare(KEY(p), KEY(q)) * (VALUE(p) * VALUE(q) if valued else 1)

    exact = [[oracle.lift(x, y, list, position, base, *weights) for y in X] for x in X]
    assert kernel.pair(X[0], X[-1]) == exact[0][-1]
    expected = np.array(exact, float)
    for most in 0, 1000:
        with mock.patch.multiple(part_pairs, _MOST_TABULATED=most, _CHUNK=4):
            np.testing.assert_allclose(kernel(X), expected, atol=1e-12)
            np.testing.assert_allclose(kernel(X[-1:], X), expected[-1:], atol=1e-12)
            np.testing.assert_allclose(kernel.diag(X), expected.diagonal(), atol=1e-12)


@given(st.lists(st.text("ACGT", min_size=8, max_size=8), min_size=2, max_size=4))
def test_table_1(X):
    rows = pickle.loads(pickle.dumps(table1_rows()))
    assert [name for name, _, _ in rows] == ["Sp", "SSs", "WD", "WDwS", "Eq. (6)"]
    for _, lifted, direct in rows:
        assert lifted.pair(X[0], X[1]) == direct.pair(X[0], X[1])
        np.testing.assert_allclose(lifted(X), direct(X), rtol=1e-12)


def test_repeated_parts_are_compared_once():
    base = mock.Mock(side_effect=eq)
    assert Lift(list, base=base)(["ab" * 50] * 20)[0, 1] == 5000
    assert base.call_count == 4


def test_parts_without_a_hash():
    X = [[np.array([1.0, 2.0]), np.array([0.0, 1.0])], [np.array([3.0, 1.0])]]
    assert Lift(list, base=np.dot)(X).tolist() == [[10, 6], [6, 10]]
    assert Lift(list)(X).tolist() == [[2, 0], [0, 1]]


def test_pair_follows_the_kind_of_its_numbers():
    w = sympy.Symbol("w")
    x, y = [("a", 1, Fraction(1, 2))], [("a", 2, 3)]
    kernel = Lift(list, PLACE, shifts={1: "1/4"}, key=KEY, value=VALUE)
    assert kernel.pair(x, y) == Fraction(3, 8)
    assert type(kernel.pair(x, [("a", 2, 3.0)])) is float
    assert kernel.set_params(shifts={1: w}).pair(x, y) == 3 * w / 2


def test_formulas():
    assert Lift(list).term().term == closure.Convolution((Matching().term(),))
    for base in (eq, Spectrum(1)):
        term = Lift(list, PLACE, base, shifts={1: "1/4"}).term().term
        assert term.coefficients.entry(0, 1) == Fraction(1, 4)
        assert isinstance(term.base.kernel, closure.Opaque) == (base is eq)


@pytest.mark.parametrize(
    ("kernel", "error", "message"),
    [
        (Lift(None), TypeError, "parts must be a function"),
        (Lift(list, shifts={1: 0.1}), ValueError, "need position"),
        (Lift(list, base=eq, weight=len), ValueError, "fold it into base"),
        (Lift(list, weight=lambda key: -1), ValueError, "weight must not be negative"),
        (Lift(list, value=lambda part: float("nan")), ValueError, "value must be finite"),
        (Lift(enumerate, itemgetter(0)), ValueError, r"(?s)from 1.*record 1 \(X\[0\]\)"),
        (Lift(list, lambda part: 1.5), TypeError, "position must be an integer"),
        (Lift(list, lambda part: 3, positions=[1, 1]), ValueError, "positions has 2 weights"),
    ],
)
def test_bad_lifts_are_refused(kernel, error, message):
    with pytest.raises(error, match=message):
        kernel(["ab"])
    with pytest.raises(error, match=message):
        kernel.pair("ab", "ab")


def test_an_asymmetric_base_is_refused():
    with pytest.raises(ValueError, match="must be symmetric"):
        Lift(list, base=lambda a, b: a <= b)(["ab", "ba"])


def test_chunks_give_the_same_bits_on_any_number_of_threads(monkeypatch):
    X = np.random.default_rng(0).random((40, 30, 3)).round(2).astype(str).tolist()
    kernel = Lift(list, base=Spectrum(1, [0.3]), key="".join, value=lambda part: float(part[0]))
    monkeypatch.setattr(part_pairs, "_MOST_TABULATED", 0)
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("PSDVERIFY_THREADS", threads)
        results.append(kernel(X * 3))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("keys", [[1, 1.0, True], [(0.0,), (-0.0,), (0,)]])
def test_the_base_may_tell_equal_keys_apart(keys):
    kernel = Lift(list, base=lambda a, b: float(repr(a) == repr(b)))
    assert np.array_equal(kernel([[key] * 3 for key in keys]), 9 * np.eye(3))


def test_an_imaginary_value_is_refused():
    with pytest.raises(ValueError, match="must be real"):
        Lift(list, value=lambda part: sympy.I).pair("a", "a")


def test_a_weight_that_differs_between_equal_keys_is_refused():
    kernel = Lift(list, weight=lambda key: len(repr(key)))
    for call in (lambda: kernel([[1], [1.0]]), lambda: kernel.pair([1], [1.0])):
        with pytest.raises(ValueError, match="weight differs"):
            call()


@pytest.mark.parametrize("base", [None, eq, Spectrum(1)])
@pytest.mark.parametrize("positions", [None, [4, 3, 2, 5]])
def test_shift_weights_by_position(base, positions):
    shifts, X = {1: ["1/4", 0, "-1/8"], 2: [0.125, 0.25]}, ["ACCA", "CCAC", "AAAA"]
    w = positions or [1] * 4
    C = np.diag(np.array(w, float))
    for s, row in shifts.items():
        for i, weight in enumerate(row):
            C[i, i + s] = C[i + s, i] = w[i] * Fraction(weight)
    expected = [[(C * np.equal.outer(list(x), list(y))).sum() for y in X] for x in X]
    kernel = Lift(
        lambda x: enumerate(x, 1), itemgetter(0), base, positions, shifts, key=itemgetter(1)
    )
    assert kernel(X).tolist() == [[kernel.pair(x, y) for y in X] for x in X] == expected
