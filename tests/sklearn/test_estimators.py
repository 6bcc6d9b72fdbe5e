import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import psdverify as pv
from benchmarks.string_scores import mean_score, scored_kernels
from psdverify import io, kernels
from psdverify.sklearn import GaussianProcessKernel, Gram, Nystroem


@pytest.fixture
def kernel():
    return (kernels.WeightedDegree(4, shifts={1: "1/4"}) + 0.1 * kernels.Spectrum(2)).normalized()


@pytest.mark.parametrize("collect", [list, np.array, lambda X: np.array(X, object)[:, None]])
def test_svc_equals_one_on_the_matrix_also_cloned_and_pickled(kernel, train, held_out, collect):
    X, y = train
    expected = SVC(kernel="precomputed").fit(kernel(X), y).decision_function(kernel(held_out, X))
    model = clone(SVC(kernel=kernel)).fit(collect(X), y)
    assert model.kernel is not kernel
    for copy in (model, pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(copy.decision_function(collect(held_out)), expected)


def test_nested_grid_search_in_two_processes(kernel, train):
    grid = {"kernel__kernel__left__degree": [1, 6]}
    search = GridSearchCV(SVC(kernel=kernel), grid, cv=2, n_jobs=2, error_score="raise").fit(*train)
    assert kernel.kernel.left.degree == 4
    expected = [
        cross_val_score(SVC(kernel=clone(kernel).set_params(kernel__left__degree=d)), *train, cv=2)
        for d in (1, 6)
    ]
    assert np.mean(expected[0]) != np.mean(expected[1])
    np.testing.assert_allclose(search.cv_results_["mean_test_score"], np.mean(expected, axis=1))


def test_indefinite_weights_are_refused_after_set_params(kernel, train):
    svc = SVC(kernel=kernel).fit(*train).set_params(kernel__kernel__left__shifts={1: 2})
    for model in (svc, Gram(kernel), Nystroem(kernel)):
        with pytest.raises(pv.NotPSDError):
            model.fit(*train)


def test_kernel_ridge_is_the_closed_form(kernel, train, held_out):
    X, y = train[0], (train[1] == "EI") * 1.0
    model = make_pipeline(Gram(kernel), KernelRidge(kernel="precomputed", alpha=0.5)).fit(X, y)
    expected = kernel(held_out, X) @ np.linalg.solve(kernel(X) + 0.5 * np.eye(len(X)), y)
    kernel.set_params(kernel__left__degree=1)  # The fitted model keeps its own copy.
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(held_out), expected)


def test_kernel_pca_finds_the_centred_eigenvalues(kernel, train):
    X = train[0][::3]
    model = make_pipeline(Gram(kernel), KernelPCA(2, kernel="precomputed"))
    points = model.fit_transform(X)
    centre = np.eye(len(X)) - 1 / len(X)
    expected = np.linalg.eigvalsh(centre @ kernel(X) @ centre)[:-3:-1]
    np.testing.assert_allclose(np.square(points).sum(axis=0), expected)
    np.testing.assert_allclose(model.transform(X[:5]), points[:5], atol=1e-10)


def test_a_pipeline_cross_validates_graphs():
    graphs = [make(n) for n in (5, 6, 7, 8) for make in (nx.path_graph, nx.complete_graph)]
    model = make_pipeline(Gram(kernels.RandomWalk(0.01)), SVC(kernel="precomputed"))
    direct = SVC(kernel="precomputed"), kernels.RandomWalk(0.01)(graphs)
    scores = cross_val_score(model, graphs, [0, 1] * 4, cv=2, error_score="raise")
    assert np.array_equal(scores, cross_val_score(*direct, [0, 1] * 4, cv=2))


@pytest.mark.parametrize("transformer", [Gram, Nystroem])
def test_transformers_name_a_mistake(transformer, kernel):
    with pytest.raises(NotFittedError):
        transformer(kernel).transform(["AC"])
    with pytest.raises(TypeError, match="psdverify kernel"):
        transformer("rbf").fit(["AC"])
    with pytest.raises(ValueError, match="empty"):
        transformer(kernel).fit([])
    with pytest.raises(ValueError, match="record 3"):
        transformer(kernel).fit(["AC", "GT", "A"])


def test_nystroem_is_exact_on_its_landmarks_even_if_they_repeat(kernel, train, held_out):
    X = train[0][:20] * 2
    features = Nystroem(kernel, 100, random_state=0).fit(X)
    products = features.transform(held_out) @ features.transform(X).T
    np.testing.assert_allclose(products, kernel(held_out, X), atol=1e-9)
    assert len(features.get_feature_names_out()) == 40


def test_nystroem_feeds_a_linear_learner(kernel, train):
    model = make_pipeline(Nystroem(kernel, 150, random_state=0), LinearSVC())
    assert cross_val_score(model, *train, cv=3).mean() > 0.8


def test_nystroem_refuses_an_indefinite_matrix():
    kernel = kernels.WeightedDegree(1, shifts={1: "0.8"}, allow_indefinite=True)
    with pytest.raises(ValueError, match=r"eigenvalue -0\.8"):
        Nystroem(kernel).fit(["ACAC", "CACA"])


def test_gaussian_process_learns_scale_and_noise(kernel, train, held_out):
    X, y = train[0][::4], (train[1][::4] == "N") - 0.5
    covariance = ConstantKernel() * GaussianProcessKernel(kernel) + WhiteKernel(0.1, "fixed")
    model = GaussianProcessRegressor(covariance, alpha=0).fit(X, y)
    factor = model.kernel_.k1.k1.constant_value
    assert factor != 1
    cross = factor * kernel(held_out, X)
    solved = np.linalg.solve(factor * kernel(X) + 0.1 * np.eye(len(X)), cross.T).T
    mean, deviation = model.predict(held_out, return_std=True)
    np.testing.assert_allclose(mean, solved @ y)
    np.testing.assert_allclose(deviation**2, factor + 0.1 - (solved * cross).sum(axis=1))


def test_gaussian_process_on_graphs_in_an_object_array():
    kernel, graphs = kernels.RandomWalk(0.1), [nx.path_graph(4), nx.complete_graph(4)]
    X = np.fromiter(graphs, dtype=object)
    model = GaussianProcessRegressor(GaussianProcessKernel(kernel), alpha=1).fit(X, [0, 1])
    expected = kernel(graphs) @ np.linalg.solve(kernel(graphs) + np.eye(2), [0, 1])
    np.testing.assert_allclose(model.predict(X), expected)


def test_gaussian_process_classifier_and_nested_parameters(kernel, train):
    X, y = train[0][::4], train[1][::4] == "N"
    model = clone(GaussianProcessClassifier(10 * GaussianProcessKernel(kernel), optimizer=None))
    model.set_params(kernel__k2__kernel__kernel__left__degree=2).fit(X, y)
    assert (model.kernel_.k2.kernel.kernel.left.degree, kernel.kernel.left.degree) == (2, 4)
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("splice.fasta", "weighted degree 8", 0.9677),
        ("celegans_acceptor_82.fasta", "spectrum, k = 5", 0.7924),
        ("celegans_acceptor_82.fasta", "weighted degree 8, S = 3", 0.9898),
    ],
)
def test_scores_of_an_independent_implementation(real_data, file, name, expected):
    records = io.read_fasta(real_data / file)
    score = mean_score(scored_kernels()[name], records.sequences, records.labels)
    assert score == pytest.approx(expected, abs=1e-4)


def test_fit_does_not_build_the_features_of_every_input(monkeypatch):
    kernel = pv.kernels.Subsequence(2, 0.5)
    sizes, prepare = [], type(kernel)._prepare
    monkeypatch.setattr(
        type(kernel), "_prepare", lambda k, X: sizes.append(len(X)) or prepare(k, X)
    )
    Gram(kernel).fit(["ACGT"] * 10_000)
    assert 0 < max(sizes) <= 2000
