import networkx as nx
import numpy as np
import pytest
from scipy.sparse.linalg import cg, eigsh

import psdverify as pv
from psdverify import kernels, scale


def test_dask_blocks_are_those_in_memory(kernel, strings):
    lazy = scale.dask_gram(kernel, strings, block_size=16)
    assert lazy.chunks == ((16, 16, 16, 2),) * 2
    assert np.array_equal(lazy.compute(), kernel(strings))
    block = scale.dask_gram(kernel, strings[:7], strings, block_size=5)
    assert np.array_equal(block.compute(), kernel(strings[:7], strings))
    assert scale.dask_gram(kernel, [], strings).compute().shape == (0, 50)


@pytest.mark.parametrize(
    ("other", "inputs"),
    [
        (kernels.Spectrum(2), [("a", "b", "a"), ("b", "a"), ()]),
        (kernels.SubsetTree(0.5), ["(S (A a) (B b))", "(S (A a) (B c))", "(A a)"]),
        (kernels.RandomWalk(0.01), [nx.path_graph(3), nx.cycle_graph(4), nx.star_graph(3)]),
    ],
)
def test_tokens_trees_and_graphs(other, inputs):
    lazy = scale.dask_gram(other, inputs, block_size=2)
    np.testing.assert_allclose(lazy.compute(), other(inputs), rtol=1e-12)


def test_only_the_blocks_asked_for_are_computed(strings):
    seen = []
    counting = kernels.Spectrum(2).on(lambda x: seen.append(x) or x)
    lazy = scale.dask_gram(counting, strings, block_size=10)
    seen.clear()
    lazy[:3, 12:14].compute()
    assert sorted(seen) == sorted(strings[:20])


def test_a_later_change_of_the_kernel_does_not_reach_the_array(kernel, strings):
    lazy, expected = scale.dask_gram(kernel, strings), kernel(strings)
    kernel.set_params(kernel__degree=1)
    assert np.array_equal(lazy.compute(), expected)


@pytest.mark.parametrize("lazily", [scale.dask_gram, scale.gram_operator])
def test_the_whole_input_is_checked_at_once(lazily, strings):
    with pytest.raises(ValueError, match=r"record 51 \(X\[50\]\) has length 4"):
        lazily(kernels.WeightedDegree(3), [*strings, "ACGT"], block_size=50)
    with pytest.raises(pv.NotPSDError):
        lazily(kernels.WeightedDegree(3, shifts={1: 2}), strings)
    with pytest.raises(TypeError, match="list of inputs"):
        lazily(kernels.Spectrum(3), "ACGT")
    with pytest.raises(ValueError, match="block_size"):
        lazily(kernels.Spectrum(3), strings, block_size=0)


def test_a_long_input_is_checked_to_its_end(strings):
    many = strings * 60
    with pytest.raises(ValueError, match=r"X\[2999\]\) has length 4"):
        scale.dask_gram(kernels.Spectrum(2) + kernels.WeightedDegree(2), [*many[1:], "ACGT"])
    with pytest.raises(TypeError, match=r"Y\[2999\]"):
        scale.dask_gram(kernels.Spectrum(2), strings, [*many[1:], None])


def test_an_error_in_a_block_points_into_the_whole_input():
    lazy = scale.dask_gram(kernels.Spectrum(1) ** 200, ["A", "C", "G", "T" * 99], block_size=2)
    with pytest.raises(ValueError, match=r"record 4 \(X\[3\]\) and record 4 \(X\[3\]\)"):
        lazy.compute()


@pytest.mark.parametrize("columns", [None, slice(5, 28)])
def test_operator_products(kernel, strings, columns):
    others = columns and strings[columns]
    matrix = kernel(strings, others)
    operator = scale.gram_operator(kernel, strings, others, block_size=16)
    vectors = np.random.default_rng(0).normal(size=(50, 3))
    right = vectors[: matrix.shape[1]]
    np.testing.assert_allclose(operator @ right, matrix @ right)
    np.testing.assert_allclose(operator @ right[:, 0], matrix @ right[:, 0])
    np.testing.assert_allclose(operator.T @ vectors, matrix.T @ vectors)
    np.testing.assert_allclose(operator.rmatvec(1j * vectors[:, 0]), 1j * vectors[:, 0] @ matrix)


def test_operator_in_scipys_solvers(kernel, strings):
    matrix, operator = kernel(strings), scale.gram_operator(kernel, strings, block_size=32)
    top = eigsh(operator, k=1, v0=np.ones(50), return_eigenvectors=False)
    np.testing.assert_allclose(top, np.linalg.eigvalsh(matrix)[-1])
    solution, _ = cg(operator, np.ones(50), rtol=1e-10)
    np.testing.assert_allclose(matrix @ solution, 1)
