import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from scipy.linalg import block_diag

import psdverify as pv
from psdverify import profiles
from tests.oracles.weights import dense
from tests.theory import strategies as some


def test_numbers_are_read_exactly():
    given_as = [
        "0.1",
        Decimal("0.1"),
        " 1 / 10",
        sp.Rational(1, 10),
        0.1,
        np.float32(0.1),
        2**53 + 1,
    ]
    expected = [Fraction(1, 10)] * 4 + [Fraction(0.1), Fraction(13421773, 2**27), 2**53 + 1]
    assert list(pv.Weights(given_as).positions) == expected
    assert pv.Weights(np.array([2**62 + 1, 1])).positions[0] == 2**62 + 1
    assert pv.Weights([1], {np.int64(1): np.int64(2**62)}).scaled(8).shifts == {1: 2**65}


def test_equal_weights_are_equal_however_written():
    one, other = pv.Weights(["1/2", 1], {"1": 0.25}), pv.Weights(np.array([0.5, 1]), {1: "1/4"})
    assert one == other == pickle.loads(pickle.dumps(one)) != one.scaled(2)
    assert hash(one) == hash(other)


@pytest.mark.parametrize(
    ("positions", "shifts", "message"),
    [
        ([1, float("nan")], {}, "position 2 must be finite"),
        (np.array([1, np.inf]), {}, "position 2 must be finite"),
        ([1], {1: "inf"}, "shift 1 must be a finite number"),
        ([], {}, "empty"),
        ([1], {0: 1}, "at least 1"),
        ([1], {1.5: 1}, "integer"),
        ([1], {1: 1, "1": 2}, "twice"),
        ([1], [0.5], "mapping"),
        (["1/0"], {}, "zero denominator"),
        (["1e999999999"], {}, "exponent"),
        ([Decimal("1e-999999999")], {}, "exponent"),
        (["1" * 5000], {}, "digits"),
        ("111", {}, "list of numbers"),
        ([True], {}, "number"),
        ([1j], {}, "rational"),
        (np.ones((2, 2)), {}, "one-dimensional"),
    ],
)
def test_bad_weights_are_named(positions, shifts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pv.Weights(positions, shifts)


@given(some.positions(), some.shifts(max_shift=6))
def test_c_and_its_chains(positions, shifts):
    matrix = pv.coefficient_matrix(pv.Weights(positions, shifts))
    assert matrix.to_sympy().tolist() == dense(positions, shifts)
    assert matrix.to_numpy().tolist() == dense(positions, shifts)
    order = [position - 1 for chain in matrix.chains() for position in chain.positions]
    assert sorted(order) == list(range(len(positions)))
    direct_sum = block_diag(*(chain.to_numpy() for chain in matrix.chains()))
    assert np.array_equal(matrix.to_numpy()[np.ix_(order, order)], direct_sum)


def test_profiles():
    assert profiles.ramp(4) == [0.25, 0.5, 0.75, 1]
    assert profiles.taper(5, 2) == [0.5, 1, 1, 1, 0.5]
    assert profiles.peak(3, 2, 1, floor=0) == pytest.approx([0.60653066, 1, 0.60653066])
    assert profiles.raetsch(2) == {1: Fraction(1, 4), 2: Fraction(1, 6)}
    assert profiles.shogun(2) == {1: 0.5, 2: 0.25}
    assert profiles.linear(3) == {1: 0.75, 2: 0.5, 3: 0.25}
    assert profiles.exponential(1, 4)[1] == pytest.approx(0.7788007830714049)
    assert profiles.gaussian(1, 4)[1] == pytest.approx(0.9394130628134758)
