import math
import pickle
import re
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from psdverify import io
from psdverify.kernels import RandomWalk
from tests.kernels.graph_cases import graphs, peer_cases, peer_graph, random_graphs
from tests.oracles import graphs as oracle

LABELS = [{}, {"label": "label"}, {"edge_label": "bond"}, {"label": "label", "edge_label": "bond"}]
labellings = st.sampled_from(LABELS)
both_paths = pytest.mark.parametrize("labels", LABELS[:2], ids=["unlabelled", "labelled"])
directions = pytest.mark.parametrize("directed", [False, True], ids=["undirected", "directed"])


@pytest.mark.parametrize("case", peer_cases("RandomWalk"))
def test_matches_grakel(case):
    kernel = RandomWalk(**case["params"])
    kernel = kernel.normalized() if case["normalized"] else kernel
    assert_allclose(kernel([*map(peer_graph, case["inputs"])]), case["gram"], rtol=case["rtol"])


@given(
    graphs(), graphs(), st.sampled_from(["geometric", "exponential"]), st.integers(0, 5), labellings
)
def test_finite_series_equals_the_definition(g, h, series, steps, labels):
    kernel = RandomWalk("3/2", series, steps, **labels)
    expected = oracle.finite_walks(g, h, Fraction(3, 2), series, steps, **labels)
    assert kernel.pair(g, h) == expected
    assert_allclose(kernel([g], [h]), float(expected), rtol=1e-13)


@given(graphs(), graphs(), labellings)
def test_exponential_series_equals_the_matrix_exponential(g, h, labels):
    matrix = oracle.product_adjacency(g, h, **labels).astype(float)
    expected = expm(0.3 * matrix).sum() if len(matrix) else 0
    assert_allclose(RandomWalk(0.3, "exponential", **labels).pair(g, h), expected, rtol=1e-11)


@given(graphs(), graphs(), labellings, st.sampled_from([0.5, 0.02, 1e-4, 1e-8]))
def test_geometric_series_is_accurate_up_to_the_limit(g, h, labels, gap):
    decay = (1 - gap) * min(RandomWalk(0, **labels).decay_limit([g, h]), 10)
    expected = [[oracle.geometric_walks(x, y, decay, **labels) for y in (g, h)] for x in (g, h)]
    assert_allclose(
        RandomWalk(decay, **labels)([g, h]), np.array(expected, float), rtol=2e-14 / gap
    )
    assert RandomWalk(Fraction(decay), **labels).pair(g, h) == expected[0][1]


@given(graphs(), labellings)
def test_the_limit_is_the_inverse_spectral_radius(graph, labels):
    limit = RandomWalk(0, **labels).decay_limit([graph])
    # The dense eigenvalues of a defective matrix keep only a few digits.
    tolerance = 1e-3 if graph.is_directed() else 1e-11
    assert_allclose(1 / limit, oracle.spectral_radius(graph, **labels), rtol=tolerance)
    if limit < math.inf:
        with pytest.raises(ValueError, match="converges only below"):
            RandomWalk(limit * (1 + 1e-12), **labels)([graph])


@pytest.mark.parametrize("decay", [0.1, 0.04, "1/25", 0.04 * (1 - 1e-12), 1e300])
def test_a_divergent_decay_is_refused_with_one_that_converges(decay):
    inputs = [nx.complete_graph(5), nx.complete_graph(6), nx.path_graph(2)]
    kernel = RandomWalk(decay)
    with pytest.raises(ValueError, match=r"X\[1\].*below 0\.04,") as refusal:
        kernel(inputs)
    assert kernel.decay == decay
    advised = float(re.search(r"use decay=(\S+) or less", str(refusal.value))[1])
    assert advised == 0.0399999
    assert_allclose(RandomWalk(advised)(inputs)[1, 1], 36 / (1 - 25 * advised), rtol=1e-9)


@both_paths
def test_a_block_is_refused_if_one_graph_diverges_with_itself(labels):
    edge, dense = nx.path_graph(2), nx.complete_graph(6)
    for graph in (edge, dense):
        nx.set_node_attributes(graph, 0, "label")
    for decay in (0.1, "1/10"):
        with pytest.raises(ValueError, match=r"diverges on record 1 \(Y\[0\]\)"):
            RandomWalk(decay, **labels)([edge], [dense])
        with pytest.raises(ValueError, match="diverges"):
            RandomWalk(decay, **labels).pair(edge, dense)


def test_labels_raise_the_limit():
    graph = nx.complete_graph(6)
    nx.set_node_attributes(graph, {v: v for v in graph}, "label")
    assert RandomWalk(0.1, label="label").decay_limit([graph]) == pytest.approx(0.2, rel=1e-12)
    assert_allclose(RandomWalk(0.1, label="label")([graph]), 12)


@both_paths
@directions
@pytest.mark.parametrize("gap", [0.6, 1e-2, 1e-6])
def test_values_do_not_depend_on_the_batch(labels, directed, gap):
    inputs = random_graphs(7, 5, 0.5, directed)
    kernel = RandomWalk((1 - gap) * RandomWalk(0, **labels).decay_limit(inputs), **labels)
    gram = kernel(inputs)
    assert_array_equal([[kernel.pair(x, y) for y in inputs] for x in inputs], gram)
    assert_array_equal(kernel(inputs[4:], inputs[:6]), gram[4:, :6])
    assert_array_equal(kernel.diag(inputs), gram.diagonal())
    assert np.linalg.eigvalsh(gram)[0] > -1e-12 * gram.max()


@both_paths
def test_tiles_agree_with_a_single_block(labels):
    inputs = random_graphs(300, 4, 0.5)
    kernel = RandomWalk(0.03, **labels)
    gram = kernel(inputs)
    assert_array_equal(kernel(inputs[120:140], inputs[3:290]), gram[120:140, 3:290])
    assert_array_equal(gram, gram.T)


@directions
def test_large_products_close_to_the_limit(directed):
    (graph,) = random_graphs(1, 34, 0.15, directed, labels=1)
    matrix = np.kron(*[nx.to_numpy_array(graph)] * 2)
    decay = (1 - 1e-5) / max(abs(np.linalg.eigvals(nx.to_numpy_array(graph)))) ** 2
    expected = np.linalg.solve(np.eye(len(matrix)) - decay * matrix, np.ones(len(matrix))).sum()
    assert_allclose(RandomWalk(decay, label="label")([graph]), expected, rtol=1e-9)


@directions
def test_sparse_graphs_with_runs_of_equal_labels(directed):
    g, h = random_graphs(2, 70, 0.015, directed, labels=12)
    matrix = oracle.product_adjacency(g, h, label="label").astype(float)
    expected = np.linalg.solve(np.eye(len(matrix)) - 0.1 * matrix, np.ones(len(matrix))).sum()
    assert_allclose(RandomWalk(0.1, label="label").pair(g, h), expected, rtol=1e-13)


@pytest.mark.parametrize("gap", [1e-2, 1e-7])
def test_large_unlabelled_graphs_close_to_the_limit(gap):
    inputs = [nx.path_graph(300), nx.cycle_graph(7), nx.random_labeled_tree(200, seed=0)]
    nx.set_edge_attributes(inputs[2], 2 / max(nx.adjacency_spectrum(inputs[2]).real), "weight")
    decay = (1 - gap) / 4
    spectra = [np.linalg.eigh(nx.to_numpy_array(graph)) for graph in inputs]
    rules = [(values, vectors.sum(axis=0) ** 2) for values, vectors in spectra]
    expected = [[a @ (1 / (1 - decay * np.outer(x, y))) @ b for y, b in rules] for x, a in rules]
    assert_allclose(RandomWalk(decay)(inputs), expected, rtol=2e-14 / gap)


def test_directed_and_undirected_graphs_close_to_the_limit_in_one_batch():
    inputs = [nx.cycle_graph(4), nx.DiGraph(nx.cycle_graph(3)), nx.path_graph(3), nx.cycle_graph(5)]
    kernel = RandomWalk(0.25 - 1e-7)
    expected = [[oracle.geometric_walks(x, y, kernel.decay) for y in inputs] for x in inputs]
    assert_allclose(kernel(inputs), np.array(expected, float), rtol=1e-8)
    assert_array_equal([[kernel.pair(x, y) for y in inputs] for x in inputs], kernel(inputs))


def test_the_limit_of_long_cycles_and_paths():
    cycle = nx.cycle_graph(2000, nx.DiGraph)
    cycle.edges[0, 1]["weight"] = 2
    assert_allclose(RandomWalk(0).decay_limit([cycle]), 2 ** (-2 / 2000), rtol=1e-11)
    radius = 2 * math.cos(math.pi / 501)
    assert_allclose(RandomWalk(0).decay_limit([nx.path_graph(500)]), radius**-2, rtol=1e-11)


def test_a_graph_whose_counts_die_early_still_meets_one_whose_counts_peak_late():
    edge = nx.path_graph(2)
    assert_allclose(
        RandomWalk(1.0, "exponential").pair(edge, nx.complete_graph(25)), 50 * math.exp(24), 1e-13
    )
    acyclic = nx.DiGraph((i, j) for j in range(500) for i in range(j))
    assert_allclose(RandomWalk(0.5).pair(edge, acyclic), 4 * (1.5**500 - 1), rtol=1e-12)


def test_long_finite_series():
    assert RandomWalk(1.0, steps=5000).pair(nx.path_graph(2), nx.path_graph(2)) == 4 * 5001


@both_paths
@pytest.mark.parametrize("kernel", [{"series": "exponential"}, {"steps": 400}, {"steps": 90000}])
def test_overflow_is_an_error(labels, kernel):
    (graph,) = random_graphs(1, 12, 1, labels=1)
    with pytest.raises(ValueError, match="overflows"):
        RandomWalk(10.0, **kernel, **labels)([graph])


def test_empty_graphs_and_single_vertices():
    inputs = [nx.Graph(), nx.empty_graph(1), nx.path_graph(3)]
    assert_array_equal(RandomWalk(0.1)(inputs)[:2], [[0, 0, 0], [0, 1, 3]])
    assert RandomWalk(0.1, label="label")([nx.Graph()]) == 0
    assert RandomWalk(0.1).decay_limit(inputs[:2]) == RandomWalk(0.1).decay_limit([]) == math.inf


def test_weights_are_read_from_the_named_attribute():
    graph = nx.Graph([(0, 1, {"weight": 2, "cost": "1/2"})])
    values = [RandomWalk(1, steps=1, weight=name)([graph]) for name in ("weight", "cost", None)]
    assert_array_equal(np.ravel(values), [20, 5, 8])


def test_graph_views_are_graphs():
    view = nx.karate_club_graph().subgraph(range(9))
    kernel = RandomWalk(0.001, label="club")
    assert_allclose(kernel([view]), kernel([view.copy()]), rtol=1e-14)


def test_symbolic_decay():
    decay = sympy.Symbol("λ")
    triangle, path = nx.complete_graph(3), nx.path_graph(3)
    assert sympy.cancel(RandomWalk(decay).pair(triangle, triangle) - 9 / (1 - 4 * decay)) == 0
    value = RandomWalk(decay).pair(triangle, path).subs(decay, sympy.Rational(1, 7))
    assert value == oracle.geometric_walks(triangle, path, Fraction(1, 7))
    assert RandomWalk(decay, steps=1).pair(triangle, path) == 9 + 24 * decay
    assert RandomWalk(decay).pair(nx.Graph(), path) == 0


@pytest.mark.parametrize(
    ("parameters", "graph", "message"),
    [
        ({"decay": -1}, nx.path_graph(2), "decay must not be negative"),
        ({"series": "finite"}, nx.path_graph(2), "series must be"),
        ({"steps": -1}, nx.path_graph(2), "steps must be at least 0"),
        ({"steps": 10**9}, nx.path_graph(2), "the limit is"),
        ({"label": True}, nx.path_graph(2), "label must name an attribute"),
        ({"label": "atom"}, nx.path_graph(2), r"vertex 0 of record 2 \(X\[1\]\) has no 'atom'"),
        ({"edge_label": "bond"}, nx.path_graph(2), r"edge \(0, 1\) of record 2"),
        ({"edge_label": "x"}, nx.Graph([(0, 1, {"x": []})]), "unhashable"),
        ({}, np.eye(2), r"X\[1\]\) must be a NetworkX graph"),
        ({}, nx.Graph([(0, 1, {"weight": -1})]), r"X\[1\]\) has an edge with a negative"),
        ({}, nx.Graph([(0, 1, {"weight": math.nan})]), r"'weight' in record 2 .* finite"),
        ({}, nx.Graph([(0, 1, {"weight": "heavy"})]), "'weight' in record 2"),
    ],
)
def test_bad_input_is_named(parameters, graph, message):
    with pytest.raises((TypeError, ValueError), match=message):
        RandomWalk(**{"decay": 0.1} | parameters)([nx.Graph(), graph])


def test_in_scikit_learn():
    inputs = [nx.path_graph(n) for n in range(4, 10)] + [nx.star_graph(n) for n in range(3, 9)]
    classes = [0] * 6 + [1] * 6
    model = SVC(kernel=RandomWalk(0.01).normalized(), C=1e4)
    search = GridSearchCV(model, {"kernel__kernel__decay": [1e-9, 0.1]}, cv=2).fit(inputs, classes)
    assert search.best_params_ == {"kernel__kernel__decay": 0.1}
    kernel = RandomWalk(0.1, "exponential", 4, weight=None)
    for copy in (clone(kernel), pickle.loads(pickle.dumps(kernel))):
        assert_array_equal(copy(inputs), kernel(inputs))


def test_mutag_is_learned(real_data):
    molecules = io.read_graphs(real_data / "MUTAG")
    gram = RandomWalk(0.05, label="label")(molecules)
    classes = [graph.graph["label"] for graph in molecules]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    model = SVC(kernel="precomputed", C=100)
    assert cross_val_score(model, gram / gram.mean(), classes, cv=folds).mean() > 0.8


def test_a_named_weight_must_be_on_some_edge():
    graph = nx.Graph([(0, 1, {"w": 2}), (1, 2)])
    assert RandomWalk(1, steps=1, weight="w")([graph, nx.empty_graph(1)])[0, 0] == 9 + 36
    with pytest.raises(ValueError, match=r"no edge of .* has the attribute 'wieght'"):
        RandomWalk(0.1, weight="wieght")([graph])


def test_the_limit_of_long_thin_graphs():
    rho = 2 * math.cos(math.pi / 3001)
    for graph, radius in ((nx.path_graph(3000), rho), (nx.ladder_graph(3000), rho + 1)):
        assert_allclose(RandomWalk(0.1).decay_limit([graph]), radius**-2, rtol=1e-12)


def test_refusals_say_only_what_is_true():
    triangle, graph = nx.complete_graph(3), nx.gnp_random_graph(30, 0.15, seed=1)
    with pytest.raises(ValueError, match="too near its limit"):
        RandomWalk(Fraction(1, 4) - Fraction(1, 10**15)).pair(triangle, nx.path_graph(3))
    with pytest.raises(ValueError, match="scale them down"):
        RandomWalk(0.1)([nx.Graph([(0, 1, {"weight": 1e200})])])
    with pytest.raises(ValueError, match=r"300 vertices .* symbolic"):
        RandomWalk(sympy.Symbol("l")).pair(graph, graph)
