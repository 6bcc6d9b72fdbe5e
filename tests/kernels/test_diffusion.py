import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.linalg import expm
from scipy.special import ive
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from psdverify.kernels import Diffusion
from tests.kernels.graph_cases import graphs, peer_cases, peer_graph
from tests.oracles import graphs as oracle


@pytest.mark.parametrize("case", peer_cases("Diffusion"))
def test_matches_diffupy(case):
    kernel = Diffusion(peer_graph(case["params"]["graph"]), case["params"]["beta"])
    assert_allclose(kernel(case["inputs"]), case["gram"], rtol=case["rtol"])


@given(graphs([nx.Graph, nx.MultiGraph]))
def test_equals_the_taylor_series(graph):
    expected = oracle.exponential(oracle.negative_laplacian(graph) * Fraction(1, 3), terms=60)
    assert_allclose(Diffusion(graph, "1/3")(list(graph)), expected, atol=1e-14)


@pytest.mark.parametrize("beta", [0, 1e-9, 0.3, 8, 3000])
@pytest.mark.parametrize("size", [30, 150])
def test_equals_the_matrix_exponential(size, beta):
    graph = nx.gnm_random_graph(size, 2 * size, seed=1)
    expected = expm(-beta * nx.laplacian_matrix(graph).toarray().astype(float))
    kernel, vertices = Diffusion(graph, beta), list(graph)
    gram = kernel(vertices)
    assert_allclose(gram, expected, atol=3e-15 * (1 + beta), rtol=1e-13)
    assert_array_equal(gram, gram.T)
    assert_allclose(kernel([7, 7, 3], vertices), gram[[7, 7, 3]], atol=1e-15, rtol=0)
    assert_allclose(kernel(vertices, [5]), gram[:, [5]], atol=1e-15, rtol=0)
    assert_array_equal(kernel.diag(vertices), gram.diagonal())


@pytest.mark.parametrize("size", [6, 200])
def test_any_symmetric_generator(size):
    half = sparse.random_array((size, size), density=4 / size, rng=0)
    half.data -= 0.5
    generator = half + half.T
    expected = expm(8 * generator.toarray())
    for given_as in (generator, generator.toarray(), generator.toarray().tolist()):
        gram = Diffusion(generator=given_as, beta=8)(range(size))
        assert_allclose(gram, expected, atol=1e-12 * expected.max())


def test_a_block_of_a_graph_too_large_for_its_exponential():
    size = 200_000
    path = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(size, size))
    near = np.arange(100_000, 100_040)
    assert_allclose(Diffusion(path, 5)(near), ive(abs(near[:, None] - near), 10), atol=1e-15)


@pytest.mark.parametrize("size", [3, 80])
def test_a_huge_beta_spreads_evenly_over_each_component(size):
    graph = nx.disjoint_union(nx.path_graph(size), nx.cycle_graph(4))
    graph.add_edge(0, size, weight=0)
    assert_allclose(Diffusion(graph, 1e20)([0, size]), np.diag([1 / size, 1 / 4]), atol=1e-12)


def test_weights_and_matrices_are_read_without_change():
    graph = nx.karate_club_graph()
    matrix = nx.to_scipy_sparse_array(graph, dtype=float)
    weighted = Diffusion(graph, 0.1)(range(34))
    assert_allclose(Diffusion(matrix, 0.1)(range(34)), weighted, atol=1e-15)
    generator = -nx.laplacian_matrix(graph, weight=None).astype(float)
    unweighted = Diffusion(generator=generator, beta=0.1)(range(34))
    assert_allclose(Diffusion(graph, 0.1, weight=None)(range(34)), unweighted, atol=1e-15)
    assert abs(weighted - unweighted).max() > 0.1
    assert (generator[0, 0], matrix[0, 1]) == (-16, 4)


def test_vertices_may_come_as_rows():
    kernel = Diffusion(nx.grid_2d_graph(3, 3), 1)
    assert_array_equal(kernel(np.array([[0, 1], [2, 2]])), kernel([(0, 1), (2, 2)]))


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (Diffusion(nx.path_graph(2), -1), "beta must not be negative"),
        (Diffusion(nx.path_graph(2)), "beta must be"),
        (Diffusion(beta=1), "either graph or generator"),
        (Diffusion(nx.path_graph(2, nx.DiGraph), 1), "to_undirected"),
        (Diffusion(nx.path_graph(1), 1), r"X\[1\]\) is 1, which is not a vertex"),
        (Diffusion(nx.Graph(), 1), "it has none"),
        (Diffusion([[-1, 1], [1, -1]], 1), "pass generator="),
        (Diffusion(generator=[[0, 1], [2, 0]], beta=1), "must be symmetric"),
        (Diffusion(generator=[[0, 1]], beta=1), "square"),
        (Diffusion(generator=[[np.nan, 0], [0, 0]], beta=1), "finite"),
        (Diffusion(generator=np.eye(2) * 1j, beta=1), "real numbers"),
        (Diffusion(generator=np.eye(2), beta=800), "overflows"),
        (Diffusion(generator=np.eye(100), beta=800), "overflows"),
        (Diffusion(nx.complete_graph(4), 1e308), "overflows"),
    ],
)
def test_bad_input_is_named(kernel, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernel([0, 1])


def test_in_scikit_learn():
    graph = nx.karate_club_graph()
    vertices, clubs = np.arange(34)[:, None], [club for _, club in graph.nodes(data="club")]
    kernel = Diffusion(graph, 0.2)
    search = GridSearchCV(SVC(kernel=kernel, C=100), {"kernel__beta": [0, 0.2]}, cv=3)
    assert search.fit(vertices, clubs).best_params_ == {"kernel__beta": 0.2}
    assert search.best_score_ > 0.9
    for copy in (clone(kernel), pickle.loads(pickle.dumps(kernel))):
        assert_array_equal(copy(vertices), kernel(vertices))


@pytest.mark.parametrize("size", [20, 100])
def test_a_value_is_accurate_beside_its_own_diagonal_or_refused(size):
    outcomes = set()
    for drop in range(0, 80, 4):
        generator = np.diag([0] + [-drop] * (size - 1)) + 0.1 * nx.to_numpy_array(
            nx.path_graph(size)
        )
        expected = expm(generator[1:, 1:])[11:13, 11:13]  # Vertex 0 is too far to matter.
        order = np.random.default_rng(drop).permutation(size)
        try:
            gram = Diffusion(generator=generator[order][:, order], beta=1)(order.argsort()[12:14])
        except ValueError as error:
            assert "accurately" in str(error)
            outcomes.add("refused")
        else:
            assert_allclose(gram, expected, atol=1e-8 * expected[0, 0], rtol=0)
            outcomes.add("right")
    assert outcomes == {"refused", "right"}


def test_scales_that_floats_cannot_hold_together_are_refused():
    signed = nx.disjoint_union(nx.path_graph(70), nx.Graph([(0, 1, {"weight": -1})]))
    assert_allclose(Diffusion(signed, 20)([70]), (np.exp(40) + 1) / 2)
    bridged = nx.Graph([(0, 1), (1, 2, {"weight": 1e-20}), (2, 3)])
    vanishing = Diffusion(generator=-np.eye(2), beta=800)
    for kernel in (Diffusion(signed, 20), Diffusion(bridged, 1e20), vanishing):
        with pytest.raises(ValueError, match="accurately"):
            kernel([0])


def test_a_misspelt_weight_is_refused():
    with pytest.raises(ValueError, match="no edge of graph has the attribute 'wieght'"):
        Diffusion(nx.karate_club_graph(), 1, weight="wieght")([0])
