from dataclasses import dataclass
from fractions import Fraction
from math import nan

import networkx as nx
import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree
from scipy.sparse import csr_array

from psdverify.kernels import Convolution, Matching, SubsetTree
from psdverify.terms import closure
from tests.oracles.trees import convolution


def splits(text):
    return [(text[:cut], text[cut:]) for cut in range(1, len(text))]


def equal(a, b):
    return int(a == b)


def shorter(a, b):
    return Fraction(min(len(a), len(b)), 3)


def shared_letters(a, b):
    return sum(p == q for p in a for q in b)


BASES = {equal: None, shorter: shorter, shared_letters: Convolution(list)}


@given(
    st.lists(st.text("ab", max_size=4), min_size=1, max_size=4),
    st.lists(st.sampled_from(list(BASES)), min_size=2, max_size=2),
    st.integers(1, 3),
)
def test_equals_the_formula(X, functions, repeats):
    kernel = Convolution(splits, [BASES[function] for function in functions])
    expected = [[convolution(x, y, splits, functions) for y in X] for x in X]
    assert [[kernel.pair(x, y) for y in X] for x in X] == expected
    X, expected = X * repeats, np.tile(np.array(expected, float), (repeats, repeats))
    np.testing.assert_allclose(kernel(X), expected, rtol=1e-13)
    np.testing.assert_allclose(kernel(X[-1:], X), expected[-1:], rtol=1e-13)
    np.testing.assert_allclose(kernel.diag(X), expected.diagonal(), rtol=1e-13)


def test_more_parts_than_a_chunk():
    X = [range(start, start + size) for start, size in [(0, 700), (500, 0), (600, 900)]]
    kernel = Convolution(lambda x: [f"(a {n})" for n in x], SubsetTree(match="label"))
    sizes = np.array([700, 0, 900])
    shared = np.array([[len(set(x) & set(y)) for y in X] for x in X])
    np.testing.assert_array_equal(kernel(X), np.outer(sizes, sizes) + 2 * shared)


def test_the_formula_lists_the_bases():
    equality, function = Convolution(splits, [None, shorter]).term().term.parts
    assert equality == Matching().term()
    assert isinstance(function, closure.Opaque)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (Convolution("splits"), "parts must be a function"),
        (Convolution(splits, []), "base is empty"),
        (Convolution(splits, [None, Matching]), "base must be a kernel"),
        (Convolution(splits, [None] * 3), r"(?s)base lists 3.*record 2 \(X\[1\]\)"),
        (Convolution(list, lambda a, b: nan), "not a number"),
        (Convolution(lambda x: None), r"parts of record 1"),
    ],
)
def test_bad_parameters(kernel, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernel(["a", "ab"])


@dataclass
class Point:
    x: int


def test_matching_compares_contents():
    groups = [
        ["AB", np.str_("AB"), Seq("AB"), SeqRecord(Seq("AB"))],
        [("a", "b"), ["a", "b"]],
        [1, 1.0, Fraction(1), np.float32(1), np.array(1)],
        [2**53 + 1, np.int64(2**53 + 1)],
        [2.0**53],
        [[0.0, nan], np.array([-0.0, nan])],
        [np.array([1, 2]), [1.0, 2.0]],
        [np.array([[1, 2]]), [(1, 2)]],
        [csr_array([[0, 1]]), csr_array(([0.0, 1.0], [0, 1], [0, 2]))],
        [{"a": [1]}, {"a": np.ones(1)}],
        [{1, 2}, frozenset([2, 1])],
        [Tree("S", ["a", "b"]), Tree.fromstring("(S (a) b)")],
        [Tree("NP", ["a", "b"])],
        [nx.path_graph(3), nx.Graph([(2, 1), (1, 0)])],
        [nx.Graph([(0, 2), (2, 1)])],
        [nx.Graph([(0, 1, {"weight": 2}), (1, 2)])],
        [nx.path_graph(3, nx.DiGraph)],
        [nx.MultiGraph([(0, 1), (0, 1), (1, 2)])],
        [Point(1), Point(1)],
        [Point(2)],
        [None],
    ]
    X = [value for group in groups for value in group]
    numbers = np.repeat(range(len(groups)), list(map(len, groups)))
    np.testing.assert_array_equal(Matching()(X), numbers[:, None] == numbers)
    assert [Matching().pair(X[0], other) for other in X] == (numbers == 0).tolist()
    assert Matching().diag(X).tolist() == [1] * len(X)
