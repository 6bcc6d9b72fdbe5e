"""Every public function on a small input, a usual one, and one ten times larger."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from sklearn.svm import SVC

import psdverify as pv
from benchmarks.timing import best_time, duration
from psdverify import domains, io, kernels, plot, profiles, scale, testing
from psdverify.sklearn import GaussianProcessKernel, Gram, Nystroem, position_importance

#: A name, the usual size, and what makes the call for a size.
Job = tuple[str, int, Callable[[int], Callable[[], object]]]

SHIFTS = profiles.raetsch(4)
DEGREE = kernels.WeightedDegree(11, shifts=SHIFTS)


def dna(count: int, length: int = 141) -> list[str]:
    generator = random.Random(count)
    return ["".join(generator.choices("AACGTT", k=length)) for _ in range(count)]


def trees(count: int) -> list[str]:
    generator = random.Random(count)

    def grow(depth: int) -> str:
        children = [grow(depth - 1) for _ in range(generator.randint(1, 3))] if depth else []
        return f"({generator.choice('ABCDEFGH')} {' '.join(children)})"

    return [grow(5) for _ in range(count)]


def graphs(count: int) -> list[Any]:
    made = [nx.gnm_random_graph(17, 20, seed=seed) for seed in range(count)]
    for graph in made:
        nx.set_node_attributes(graph, {v: graph.degree(v) % 3 for v in graph}, "label")
    return made


def weights(length: int, factor: int = 1) -> pv.Weights:
    return pv.Weights(1.5 + np.sin(np.arange(length) / 7), SHIFTS).scaled(factor)


def labels(count: int) -> list[int]:
    return [index % 2 for index in range(count)]


def _weight_jobs(folder: Path) -> Iterator[Job]:
    def replay(length: int) -> Callable[[], object]:
        pv.verify(weights(length)).save(folder / "replayed.json")
        return partial(pv.replay, folder / "replayed.json")

    def save(length: int) -> Callable[[], object]:
        return lambda given=weights(length): pv.verify(given).save(folder / "proof.json")  # noqa: B008

    for function in (pv.verify, pv.margin, pv.theorem2, pv.corollary2):
        yield f"`{function.__name__}`, L", 1000, lambda n, f=function: partial(f, weights(n))
    for function in (pv.theorem1, pv.corollary1):
        name = f"`{function.__name__}`, L"
        yield name, 1000, lambda n, f=function: partial(f, weights(n).with_shifts({2: 0.3}))
    yield "`shift_bound`, L", 1000, lambda n: partial(pv.shift_bound, np.arange(1, n + 1), 2)
    yield "a witness, L", 1000, lambda n: partial(lambda w: pv.verify(w).witness, weights(n, 4))
    yield "`save`, L", 1000, save
    yield "`replay`, L", 1000, replay
    yield (
        "`verify` for every length, S",
        30,
        lambda n: partial(pv.verify, pv.Weights(None, profiles.shogun(n))),
    )
    yield (
        "`verify(kernel)`, L",
        1000,
        lambda n: partial(pv.verify, DEGREE, length=n, alphabet="dna"),
    )
    yield "`gamma`, b", 100, lambda n: partial(pv.gamma, weights(n).with_shifts({1: "1/3"}), 1, n)
    yield "`counterexample`, q", 30, lambda n: lambda: pv.counterexample(n).determinant
    yield "`region`, L", 200, lambda n: partial(pv.region, weights(n).positions)
    for method in ("nearest", "scale"):
        yield (
            f"`repair`, {method}, L",
            200,
            lambda n, m=method: partial(pv.repair, weights(n, 4), m),
        )
    yield (
        "`repair`, positions, L",
        200,
        lambda n: partial(
            pv.repair, pv.Weights([1] * (n // 2) + [0] * (n // 2), SHIFTS), "positions"
        ),
    )
    for function in (plot.weights, plot.pivots):
        name = f"`plot.{function.__name__}`, L"
        yield name, 200, lambda n, f=function: lambda: f(weights(n, 4), Figure().add_subplot())


def _kernel_jobs() -> Iterator[Job]:
    window = [3, 2, 1]
    chain = [0.25] * 4, np.full((4, 4), 0.25), "ACGT"
    table = {(a, b): 1 + 2 * (a == b) for a in "ACGT" for b in "ACGT"}
    for kernel, inputs, usual in [
        (DEGREE, dna, 400),
        (kernels.Shifted(table, shifts=SHIFTS), dna, 400),
        (kernels.LocalityImproved(window, 3, 1), dna, 400),
        (kernels.CodonImproved(window, 0.2, 3, 1, confined=True), dna, 400),
        (kernels.Spectrum(7), dna, 400),
        (kernels.Subsequence(4, 0.6), dna, 400),
        (kernels.ShiftedSubsequence(3, shifts=SHIFTS), dna, 100),
        ((DEGREE + kernels.Spectrum(3)).normalized(), dna, 400),
        (kernels.Lift(enumerate, lambda p: p[0] + 1, key=lambda p: p[1], shifts=SHIFTS), dna, 400),
        (kernels.Convolution(lambda x: [(x[:n], x[n]) for n in range(6)]), dna, 400),
        (kernels.Matching(), dna, 400),
        (kernels.Fisher.markov_chain(*chain, length=141), dna, 400),
        (kernels.SubsetTree(0.4), trees, 200),
        (kernels.ShiftedSubtree(shifts=SHIFTS), trees, 200),
        (kernels.RandomWalk(0.01), graphs, 200),
        (kernels.RandomWalk(0.01, label="label"), graphs, 50),
    ]:
        name = f"`{type(kernel).__name__}`{', labelled' * bool(getattr(kernel, 'label', 0))}, n"
        yield name, usual, lambda n, k=kernel, make=inputs: partial(k, make(n))
    yield (
        "`Diffusion`, 10 vertices out of n",
        1000,
        lambda n: partial(kernels.Diffusion(nx.random_regular_graph(4, n, seed=0), 1), range(10)),
    )
    yield "`diag`, n", 400, lambda n: partial(DEGREE.diag, dna(n))
    yield "`pair`, exact, L", 400, lambda n: partial(DEGREE.pair, *dna(2, n))
    for function in (kernels.is_complete, kernels.is_correct):
        name = f"`{function.__name__}`, n"
        yield name, 100, lambda n, f=function: partial(f, DEGREE, dna(n), labels(n))


def _edge_jobs(folder: Path) -> Iterator[Job]:
    def read(reader: Callable[[Path], object], name: str, text: str) -> Callable[[], object]:
        (folder / name).write_text(text)
        return partial(reader, folder / name)

    def importance(count: int) -> Callable[[], object]:
        model = SVC(kernel=DEGREE).fit(dna(count), labels(count))
        return partial(position_importance, model, dna(count), samples=20)

    def matrix_text(count: int) -> str:
        return "\n".join(",".join(map(repr, row)) for row in DEGREE(dna(count)).tolist())

    yield "`verify(matrix)`, n", 300, lambda n: partial(pv.verify, DEGREE(dna(n)))
    yield (
        "`nearest_psd`, n",
        200,
        lambda n: partial(pv.nearest_psd, DEGREE(dna(n)) - 90 * np.eye(n)),
    )
    yield "`SVC.fit`, n", 400, lambda n: partial(SVC(kernel=DEGREE).fit, dna(n), labels(n))
    for step in (Gram(DEGREE), Nystroem(DEGREE, 30)):
        yield f"`{type(step).__name__}`, n", 400, lambda n, s=step: partial(s.fit_transform, dna(n))
    yield (
        "`GaussianProcessKernel`, n",
        400,
        lambda n: partial(GaussianProcessKernel(DEGREE), dna(n)),
    )
    yield "`position_importance`, n", 400, importance
    yield "`dask_gram`, n", 400, lambda n: scale.dask_gram(DEGREE, dna(n)).sum().compute
    yield (
        "`gram_operator`, n",
        400,
        lambda n: partial(scale.gram_operator(DEGREE, dna(n)).dot, np.ones(n)),
    )
    yield (
        "`stream_gram`, n",
        400,
        lambda n: partial(scale.stream_gram, DEGREE, dna(n), path=folder / "K.npy"),
    )
    yield (
        "`write_gram`, CSV, n",
        200,
        lambda n: partial(io.write_gram, folder / "K.csv", DEGREE(dna(n))),
    )
    yield "`read_matrix`, CSV, n", 100, lambda n: read(io.read_matrix, "A.csv", matrix_text(n))
    yield (
        "`read_fasta`, n",
        5000,
        lambda n: read(io.read_fasta, "x.fa", ">x\n".join(["", *(s + "\n" for s in dna(n))])),
    )
    yield "`read_sequences`, n", 5000, lambda n: read(io.read_sequences, "x.txt", "\n".join(dna(n)))
    yield "`read_trees`, n", 200, lambda n: read(io.read_trees, "x.ptb", "\n".join(trees(n)))
    yield (
        "`read_weights`, L",
        5000,
        lambda n: read(
            io.read_weights, "w.txt", "\n".join(map(repr, weights(n).float_positions().tolist()))
        ),
    )
    yield (
        "`read_graphs`, vertices",
        1000,
        lambda n: read(
            io.read_graphs, "x.graphml", "\n".join(nx.generate_graphml(nx.path_graph(n)))
        ),
    )
    yield "`check_kernel`, n", 30, lambda n: partial(testing.check_kernel, DEGREE, dna(n))
    yield (
        "`falsify`, budget",
        20_000,
        lambda n: partial(pv.falsify, lambda x, y: min(x + y), domains.vectors(1, 0, 1), budget=n),
    )


def main() -> None:
    """Print the table."""
    print(
        "| Job, and what grows | Usual size | A tenth | Usual | Ten times |\n|---|--:|--:|--:|--:|"
    )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, usual, make in (*_weight_jobs(folder), *_kernel_jobs(), *_edge_jobs(folder)):
            times = (best_time(make(size), 0.1) for size in (usual // 10, usual, usual * 10))
            print(f"| {name} | {usual:,} | {' | '.join(map(duration, times))} |", flush=True)


if __name__ == "__main__":
    main()
