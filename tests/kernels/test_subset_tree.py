import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from psdverify.kernels import SubsetTree
from tests.kernels.tree_strategies import brackets, bushy, chain, trees
from tests.oracles import trees as oracle

PEERS = json.loads((Path(__file__).parents[1] / "cases" / "peers.json").read_text())
MATCHES = st.sampled_from(["production", "label"])


@given(
    st.lists(trees(), min_size=1, max_size=4), st.sampled_from([0, 1, 3, Fraction(2, 5)]), MATCHES
)
def test_equals_the_recursion(sample, decay, match):
    kernel, X = SubsetTree(decay, match), list(map(brackets, sample))
    expected = [[oracle.subset_tree(x, y, decay, match) for y in sample] for x in sample]
    assert [[kernel.pair(x, y) for y in X] for x in X] == expected
    np.testing.assert_allclose(kernel(X), np.array(expected, float), rtol=1e-13)
    np.testing.assert_array_equal(kernel.diag(X), kernel(X).diagonal())


@given(trees(max_leaves=5), trees(max_leaves=5))
def test_counts_shared_fragments(x, y):
    decay = sympy.Symbol("lambda")
    for other in (x, y):
        value = SubsetTree(decay).pair(brackets(x), brackets(other))
        assert sympy.expand(value - oracle.shared_fragments(x, other, decay)) == 0


@pytest.mark.parametrize("case", [case for case in PEERS if case["kernel"] == "SubsetTree"])
def test_matches_kelp(case):
    gram = SubsetTree(**case["params"])(case["inputs"])
    np.testing.assert_allclose(gram, case["gram"], rtol=case["rtol"])


def test_unequal_arities_do_not_match():
    assert SubsetTree(match="label").pair("(A B)", "(A B C)") == 1


def test_the_type_of_a_value_follows_the_decay():
    values = [SubsetTree(decay).pair("(a b)", "(a b)") for decay in (1, "1/2", 0.5)]
    assert list(map(type, values)) == [int, Fraction, float]


@pytest.mark.parametrize("match", ["production", "label"])
def test_a_value_does_not_depend_on_its_batch(real_data, match):
    X = (real_data / "gum_trees.ptb").read_text(encoding="utf-8").splitlines()[:400]
    kernel = SubsetTree(0.4, match)
    gram = kernel(X)
    np.testing.assert_array_equal(kernel(X[20:300], X[100:]), gram[20:300, 100:])
    assert gram[7, 350] == pytest.approx(oracle.subset_tree(X[7], X[350], 0.4, match), rel=1e-13)


def test_a_tree_5000_deep():
    # Vertices i and j steps above the leaf share min(i, j) fragments.
    assert SubsetTree().pair(chain(5001), chain(5001)) == 5000 * 5001 * 10001 // 6


def test_wide_trees_are_taken_a_few_columns_at_a_time():
    widths = range(1000, 1006)
    X = [f"(r{width}{' a' * width})" if width % 2 else f"(s{' a' * width})" for width in widths]
    gram = SubsetTree(2.0**-10, "label")(X[:1], X[1:])
    assert gram.tolist() == [[1000 * width / 1024 for width in widths[1:]]]


@pytest.mark.parametrize("kernel", [SubsetTree(), SubsetTree().normalized()])
def test_an_overflow_is_refused(kernel):
    with pytest.raises(ValueError, match=r"record 2.*overflows.*decay"):
        kernel(["(a b)", bushy(11)])


def test_an_exact_count_may_pass_the_range_of_floats():
    star = f"(r{' (a b)' * 1100})"
    assert SubsetTree().pair(star, star) == 2**1100 + 1100**2
    with pytest.raises(ValueError, match="overflows"):
        SubsetTree(1.0).pair(star, star)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [(SubsetTree(-1), "decay must not be negative"), (SubsetTree(match="tag"), "match must be")],
)
def test_bad_parameters(kernel, message):
    with pytest.raises(ValueError, match=message):
        kernel(["(a b)"])
    with pytest.raises(ValueError, match=message):
        kernel.term(None, None)
