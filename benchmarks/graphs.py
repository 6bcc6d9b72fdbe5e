"""Random walks against GraKeL, diffusion against SciPy, and Fisher scores against hmmlearn."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any

import grakel
import networkx as nx
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from scipy.linalg import expm
from scipy.sparse.linalg import expm_multiply

from benchmarks.timing import DATA, Row, best_time, print_table
from psdverify import io
from psdverify.kernels import Diffusion, Fisher, RandomWalk


def _agree(ours: Any, theirs: Any, tolerance: float = 1e-10) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=1e-12 * theirs.max())


def _row(
    job: str,
    baseline: str,
    theirs: Callable[[], Any],
    ours: Callable[[], Any],
    target: float = 2,
    check: Callable[[Any, Any], None] = _agree,
) -> Row:
    """Checks agreement. A baseline that takes over two seconds is run only once."""
    start = time.perf_counter()
    expected = theirs()
    first = time.perf_counter() - start
    check(ours(), expected)
    their_time = first if first > 2 else best_time(theirs, 0.5)
    return Row(job, baseline, their_time, best_time(ours, 0.5), target)


def _walks(job: str, graphs: list[Any], kernel: RandomWalk, target: float = 2) -> Row:
    """GraKeL gets adjacency matrices ready-made, while we start from the NetworkX graphs."""
    peer = grakel.RandomWalkLabeled if kernel.label else grakel.RandomWalk
    inputs = [[nx.to_numpy_array(g), dict(g.nodes(data="label"))] for g in graphs]
    settings = {"lamda": kernel.decay, "kernel_type": kernel.series, "p": kernel.steps}

    def check(ours: Any, theirs: Any) -> None:
        if not kernel.label:  # GraKeL stops its conjugate gradients at a residual of 1e-6.
            return _agree(ours, theirs, 1e-5)
        # With labels its default method, which we time, omits a transpose and gives other values.
        # So a corner is checked against its slow method, or else against the series itself.
        some = inputs[:10]
        if len(graphs[0]) > 30:
            corner = [[_labelled_series(x, y, kernel.decay) for y in some[:2]] for x in some[:2]]
            return _agree(ours[:2, :2], np.array(corner))
        slow = peer(**settings, method_type="baseline").fit_transform(some)
        # At n = 0 GraKeL also counts the pairs of vertices whose labels differ.
        surplus = [[(~_equal_labels(x, y)).sum() for y in some] for x in some]
        return _agree(ours[:10, :10], slow - surplus)

    return _row(
        job,
        f"GraKeL `{peer.__name__}`",
        lambda: peer(**settings).fit_transform(inputs),
        lambda: kernel(graphs),
        target,
        check,
    )


def _equal_labels(x: list[Any], y: list[Any]) -> Any:
    return np.equal.outer([*x[1].values()], [*y[1].values()])


def _labelled_series(x: list[Any], y: list[Any], decay: float) -> float:
    walks = equal = _equal_labels(x, y)
    for _ in range(100):
        walks = equal * (1 + decay * x[0] @ walks @ y[0].T)
    return float(walks.sum())


def _random_graphs(count: int, size: int, degree: int, labels: int) -> list[Any]:
    random = np.random.default_rng(0)
    graphs = [nx.gnm_random_graph(size, size * degree // 2, seed) for seed in range(count)]
    for graph in graphs:
        nx.set_node_attributes(graph, dict(enumerate(random.integers(labels, size=size))), "label")
    return graphs


def walk_rows() -> Iterator[Row]:
    if (DATA / "MUTAG").is_dir():
        mutag = io.read_graphs(DATA / "MUTAG")
        yield _walks("unlabelled walks, MUTAG", mutag, RandomWalk(0.1), 50)
        yield _walks("labelled walks, MUTAG", mutag, RandomWalk(0.1, label="label"), 20)
    large = _random_graphs(10, 300, 8, 1)
    yield _walks("unlabelled walks, 10 graphs of 300 vertices", large, RandomWalk(0.01))
    large, kernel = _random_graphs(10, 200, 8, 4), RandomWalk(0.01, label="label")
    yield _walks("walks with 4 labels, 10 graphs of 200 vertices", large, kernel)
    dense, kernel = _random_graphs(10, 100, 50, 2), RandomWalk(0.0003, label="label")
    yield _walks("walks with 2 labels, 10 dense graphs of 100 vertices", dense, kernel)


def _whole(job: str, graph: Any, beta: float) -> Row:
    return _row(
        f"diffusion, all of {job}",
        "SciPy `expm`",
        lambda: expm(-beta * nx.laplacian_matrix(graph).toarray()),
        lambda: Diffusion(graph, beta)(list(graph)),
    )


def _block(job: str, graph: Any, beta: float, count: int) -> Row:
    places = np.random.default_rng(0).choice(len(graph), count, replace=False)

    def theirs() -> Any:
        sources = np.zeros((len(graph), count))
        sources[places, range(count)] = 1
        return expm_multiply(-beta * nx.laplacian_matrix(graph), sources)[places]

    job = f"diffusion, {count} of {job}"
    return _row(job, "SciPy `expm_multiply`", theirs, lambda: Diffusion(graph, beta)(places))


def diffusion_rows() -> Iterator[Row]:
    yield _whole("34 vertices", nx.karate_club_graph(), 0.5)
    yield _whole("200 vertices", nx.gnm_random_graph(200, 800, 0), 0.5)
    yield _whole("2,000 vertices", nx.gnm_random_graph(2000, 8000, 0), 0.5)
    yield _whole("500 densely joined vertices", nx.gnp_random_graph(500, 0.3, 0), 0.05)
    yield _block("20,000 scale-free vertices", nx.barabasi_albert_graph(20_000, 3, 0), 0.2, 64)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(300, 300))
    yield _block("a grid of 90,000", grid, 2.0, 32)


def fisher_rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    model = CategoricalHMM(8, n_features=4, implementation="scaling")
    model.startprob_ = random.dirichlet(np.ones(8))
    model.transmat_ = random.dirichlet(np.ones(8), 8)
    model.emissionprob_ = random.dirichlet(np.ones(4), 8)
    sequences = list(random.integers(4, size=(2000, 200, 1)))
    tables = {"start": model.startprob_, "trans": model.transmat_, "obs": model.emissionprob_}

    def score(sequence: Any) -> Any:
        counts, _ = model._do_estep(sequence, None)
        parts = [counts[k] - counts[k].sum(axis=-1, keepdims=True) * p for k, p in tables.items()]
        return np.concatenate(parts, axis=None)

    def theirs() -> Any:
        scores = np.array([score(sequence) for sequence in sequences])
        return scores @ scores.T

    job = "Fisher, 8 hidden states, 2,000 strings of 200"
    yield _row(job, "hmmlearn's E-step and NumPy", theirs, lambda: Fisher.hmm(model)(sequences))


def rows() -> Iterator[Row]:
    yield from walk_rows()
    yield from diffusion_rows()
    yield from fisher_rows()


if __name__ == "__main__":
    print_table(rows())
