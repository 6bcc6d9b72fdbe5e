"""The cost of learning weights, and with ``python -m benchmarks.learning`` what they gain."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

import psdverify as pv
from benchmarks.timing import DATA, Row, compare
from psdverify import datasets, io, kernels, profiles
from psdverify.sklearn import SVC, LearnedWeights

Labelled = tuple[list[str], Any]

FILES = (
    "celegans_acceptor_398",
    "celegans_acceptor_82",
    "CTCF.train",
    "promoters",
    "scop_1.1.train",
)
SEEDS = (101, 102, 103)  # The method was developed on seeds below 100.


def data_sets() -> Iterator[tuple[str, Labelled]]:
    """The external files that are present, and the shipped set, each with two classes."""
    for name in FILES:
        if (path := DATA / f"{name}.fasta").exists():
            data = io.read_fasta(path)
            labels = data.headers if name.endswith("train") else data.labels
            yield name, (list(data.sequences), np.array(labels))
    splice = datasets.load_splice()
    yield "splice, site or not", (splice.sequences, splice.labels != "N")


def flat_model(data: Labelled) -> SVC:
    """The baseline. Strings of unequal lengths are compared from their starts."""
    positions, shifts = profiles.flat(max(map(len, data[0]))), profiles.raetsch(5)
    kernel = kernels.WeightedDegree(8, positions=positions, shifts=shifts, align="left")
    return SVC(kernel.normalized(), C=2)


def split(data: Labelled, seed: int) -> list[Labelled]:
    """1000 strings to train on, or two thirds of a smaller set, and up to 1000 others."""
    strings, labels = data
    order = np.random.default_rng(seed).permutation(len(strings))
    size = min(1000, len(strings) * 2 // 3)
    return [([strings[i] for i in at], labels[at]) for at in (order[:size], order[size:][:1000])]


def error(model: Any, data: Labelled, seeds: Sequence[int]) -> float:
    """100·(1 − AUC) on held-out strings, as a mean over random splits."""
    scores = [
        roc_auc_score(labels, model.fit(*train).decision_function(strings))
        for train, (strings, labels) in (split(data, seed) for seed in seeds)
    ]
    return 100 * (1 - float(np.mean(scores)))


def rows() -> Iterator[Row]:
    """Learning may take five times as long as the fit that follows it, or a second."""
    for name, data in data_sets():
        (train, _), flat = split(data, SEEDS[0]), flat_model(data)
        fit = partial(LearnedWeights(flat).fit(*train).estimator_.fit, *train)
        learn = partial(pv.learn_weights, flat.kernel, *train)
        row = compare(f"Learn weights: {name}", "its Gram matrix and SVM fit", fit, learn)
        yield replace(row, target=round(min(1 / 5, row.theirs), 3))


def main(seeds: Sequence[int]) -> None:
    """Print the table of errors."""
    print("| Data | Flat | Learned by position | Learned, one weight a shift |\n|---|--:|--:|--:|")
    for name, data in data_sets():
        flat = flat_model(data)
        models = flat, *(LearnedWeights(flat, by_position=flag) for flag in (True, False))
        errors = (f"{error(model, data, seeds):.2f}" for model in models)
        print(f"| {name} | {' | '.join(errors)} |", flush=True)


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or SEEDS)
