from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify.kernels import Convolution, Matching, is_complete, is_correct
from psdverify.kernels.sample.separation import solve_exactly

SQUARE, XOR = [(1, 1), (1, -1), (-1, 1), (-1, -1)], [1, 0, 0, 1]
POINT = st.tuples(st.integers(-2, 2), st.integers(-2, 2))
SAMPLES = st.lists(st.tuples(POINT, st.booleans()), min_size=1, max_size=6)


def dot(x, y):
    return sum(a * b for a, b in zip(x, y, strict=True))


def separable(X, y):
    """Every cone of directions that these small points cut out holds a small integer vector."""
    return any([dot(w, x) >= 0 for x in X] == list(y) for w in product(range(-4, 5), repeat=2))


def assert_evidence(result, kernel, X, y):
    if result:
        for label, alphas in result.alphas.items():
            scores = [dot(map(Fraction, alphas), [kernel(other, x) for other in X]) for x in X]
            assert [score >= 0 for score in scores] == [own == label for own in y]
    else:
        assert any(result.coefficients)
        for x in X:
            assert dot(result.coefficients, [kernel(X[i], x) for i in result.indices]) == 0


@settings(max_examples=80)
@given(SAMPLES)
def test_agrees_with_enumeration(sample):
    X, y = zip(*sample, strict=True)
    assert bool(is_complete(dot, X, y)) == (len(set(X)) == len(set(sample)))
    result = is_correct(dot, X, y)
    assert bool(result) == separable(X, y)
    assert_evidence(result, dot, X, y)
    rows = [[Fraction(dot(a, b)) for b in X] for a in X]
    assert solve_exactly(rows, [1 if label else -1 for label in y])[0] == separable(X, y)


def test_xor_needs_a_square():
    assert is_complete(dot, SQUARE, XOR)
    assert "cancel" in repr(is_correct(dot, SQUARE, XOR))
    assert is_correct(lambda a, b: dot(a, b) ** 2, SQUARE, XOR)


def test_matching_is_complete_and_correct_for_every_label():
    X, y = ["a", "b", "c", "a"], np.array(["p", "q", "r", "p"])
    result = is_correct(Matching(), X, y)
    assert is_complete(Matching(), X, y) and list(result.alphas) == ["p", "q", "r"]
    assert_evidence(result, Matching().pair, X, y)


def test_counting_letters_confuses_anagrams():
    result = is_complete(Convolution(list), ["cat", "dog", "act"], ["noun", "noun", "verb"])
    assert (result.holds, result.indices) == (False, (0, 2))
    assert "'noun' and 'verb'" in result.reason


def test_a_difference_below_rounding_is_found():
    X = [(1, 0), (1, Fraction(1, 10**30))]
    assert is_complete(dot, X, [0, 1])
    result = is_correct(dot, X, [0, 1])
    assert result
    assert_evidence(result, dot, X, [0, 1])


@pytest.mark.parametrize("criterion", [is_complete, is_correct])
def test_floats_alone_refute_only_when_trusted(criterion):
    X = [(1.0, 0.0), (1.0, 1e-30)]
    result = criterion(dot, X, [0, 1])
    assert result.holds is None
    with pytest.raises(ValueError, match="undecided"):
        bool(result)
    assert criterion(dot, X, [0, 1], tolerance=0).holds is False
    assert criterion(dot, [X[0], X[0]], [0, 1]).holds is False


def test_a_sample_past_the_exact_search():
    random = np.random.default_rng(0)
    X = random.integers(-50, 50, (150, 4)).tolist()
    for y, holds in [([dot(x, (2, -4, 6, 1)) > 0 for x in X], True), ([0, 1] * 75, False)]:
        result = is_correct(dot, X, y)
        assert result.holds is holds
        assert_evidence(result, dot, X, y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [(["a"], [0, 1], "one label for each"), ([], [], "at least"), (["a"], [np.nan], r"y\[0\]")],
)
def test_bad_samples(X, y, message):
    with pytest.raises(ValueError, match=message):
        is_correct(Matching(), X, y)


@pytest.mark.parametrize("criterion", [is_complete, is_correct])
def test_exact_work_stops_at_its_deadline(criterion, monkeypatch):
    monkeypatch.setattr("psdverify.kernels.sample.criteria.EXACT_SECONDS", -1)
    result = criterion(dot, [(1, 0), (1, Fraction(1, 10**30))], [0, 1])
    assert result.holds is None
    assert "seconds" in result.reason


def test_exact_search_declines_values_with_too_many_digits():
    result = is_correct(lambda a, b: 1 + Fraction(1, 10**300 + a * b), range(30), [0, 1] * 15)
    assert result.holds is None
    assert "too many digits" in result.reason
