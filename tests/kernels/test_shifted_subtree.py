from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from psdverify import NotPSDError, Weights
from psdverify.kernels import ShiftedSubtree
from tests.kernels.tree_strategies import brackets, chain, trees
from tests.oracles.trees import shifted_subtree

WEIGHT = st.fractions(-2, 2, max_denominator=5)


@given(
    st.lists(trees(), min_size=1, max_size=4),
    st.sampled_from(["depth", "preorder"]),
    st.none() | st.lists(WEIGHT, min_size=5, max_size=5).map(lambda some: some * 12),
    st.dictionaries(st.integers(1, 4), WEIGHT),
)
def test_equals_the_formula(sample, by, positions, shifts):
    kernel = ShiftedSubtree(by, positions, shifts, allow_indefinite=True)
    X = list(map(brackets, sample))
    expected = [[shifted_subtree(x, y, by, positions, shifts) for y in sample] for x in sample]
    assert [[kernel.pair(x, y) for y in X] for x in X] == expected
    expected = np.array(expected, float)
    np.testing.assert_allclose(kernel(X), expected, atol=1e-11)
    np.testing.assert_allclose(kernel(X[:1], X), expected[:1], atol=1e-11)
    np.testing.assert_allclose(kernel.diag(X), expected.diagonal(), atol=1e-11)


def test_symbolic_weights():
    weights = Weights.symbolic(length=3, shift=1)
    kernel = ShiftedSubtree("depth", weights.positions, weights.shifts)
    (w1, w2, _), shift = weights.positions, weights.shifts[1]
    value = kernel.pair("(a b)", "(c (a b) b)")
    assert sympy.expand(value - (w1 * shift + w2 * shift + w2)) == 0
    with pytest.raises(TypeError, match="symbols"):
        kernel(["(a b)"])


def test_the_type_of_a_value_follows_the_weights():
    values = [ShiftedSubtree(shifts={1: w}).pair("b", "(a b)") for w in (0, "1/4", 0.25)]
    assert list(map(type, values)) == [int, Fraction, float]


@pytest.mark.parametrize("by", ["depth", "preorder"])
def test_a_tree_5000_deep(by):
    gram = ShiftedSubtree(by, shifts={1: "1/4"})([chain(5000), chain(4999)])
    assert gram.tolist() == [[5000, 4999 / 4], [4999 / 4, 4999]]


def test_a_tree_past_the_positions_is_named():
    X = ["(a b)", "(a b c d)"]
    assert ShiftedSubtree("depth", [1, 1])(X).tolist() == [[2, 1], [1, 4]]
    with pytest.raises(ValueError, match=r"record 2 \(X\[1\]\) reaches position 4"):
        ShiftedSubtree("preorder", [1, 1])(X)
    with pytest.raises(ValueError, match="by must be"):
        ShiftedSubtree("height")(X)


def test_an_indefinite_kernel_is_refused():
    kernel = ShiftedSubtree("depth", [1, 1], {1: 2})
    for call in (lambda: kernel(["a"]), lambda: kernel.diag(["a"]), lambda: kernel.pair("a", "a")):
        with pytest.raises(NotPSDError):
            call()


def test_shift_weights_by_position():
    kernel = ShiftedSubtree("depth", [4, 2, 2], {1: ["1/4", "1/2"]})
    trees = ["(b)", "(a b)", "(c (a b))"]
    expected = [[4, 1, 0], [1, 6, 2], [0, 2, 8]]
    assert kernel(trees).tolist() == [[kernel.pair(x, y) for y in trees] for x in trees] == expected
