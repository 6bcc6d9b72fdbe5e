"""Scores on splice sites and on CTCF sites: ``python -m benchmarks.string_scores``."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from benchmarks.timing import DATA
from psdverify import datasets, io, kernels, profiles
from psdverify.kernels.algebra import Kernel

FILES = ("splice.fasta", "celegans_acceptor_82.fasta", "celegans_acceptor_398.fasta")


def scored_kernels() -> dict[str, Kernel]:
    """The kernels of the table, by name."""
    named = {"spectrum, k = 5": kernels.Spectrum(5), "weighted degree 8": kernels.WeightedDegree(8)}
    for most in (3, 10):
        shifts = {s: Fraction(1, 2 * (s + 1)) for s in range(1, most + 1)}
        named[f"weighted degree 8, S = {most}"] = kernels.WeightedDegree(8, shifts=shifts)
    return named


def mean_score(kernel: Kernel, sequences: Sequence[str], labels: Any) -> float:
    """Over five shuffled folds: the AUC for two classes, and the accuracy for more."""
    scores = cross_val_score(
        SVC(C=1, kernel="precomputed"),
        kernel.normalized()(sequences),
        labels,
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        scoring="roc_auc" if len(set(labels)) == 2 else "accuracy",
    )
    return float(scores.mean())


def ctcf_kernels() -> dict[str, Kernel]:
    """Kernels on both strands, with LS-GKM's weights as published, repaired, and uncut."""
    published = kernels.Mismatch(11, profiles.lsgkm(), True, allow_indefinite=True)
    return {
        "spectrum, k = 6": kernels.Spectrum(6, reverse_complement=True),
        "gapped 11/7": kernels.GappedKmer(11, 7, reverse_complement=True),
        "LS-GKM's type 2": published,
        "the same, repaired": published.repaired(),
        "the same, without the cut": kernels.Mismatch(11, profiles.lsgkm(max_mismatches=11), True),
    }


def print_ctcf() -> None:
    """The AUC on the test set, and the least eigenvalue of the training set's Gram matrix."""
    train, test = (io.read_fasta(DATA / f"CTCF.{part}.fasta") for part in ("train", "test"))
    print("\n| Kernel, on CTCF | Test AUC | Least eigenvalue |\n|---|--:|--:|")
    for name, kernel in ctcf_kernels().items():
        cosines = kernel.normalized()
        model = SVC(C=1, kernel="precomputed").fit(gram := cosines(train.sequences), train.headers)
        scores = model.decision_function(cosines(test.sequences, train.sequences))
        auc, least = roc_auc_score(test.headers, scores), np.linalg.eigvalsh(gram)[0]
        print(f"| {name} | {auc:.4f} | {least:.2g} |", flush=True)


def main() -> None:
    """Print the table for the shipped set and for the external files that are present."""
    sets = {"load_splice()": datasets.load_splice()}
    sets |= {name: io.read_fasta(DATA / name) for name in FILES if (DATA / name).exists()}
    print(f"| Kernel | {' | '.join(sets)} |\n|---|{'--:|' * len(sets)}")
    for name, kernel in scored_kernels().items():
        scores = (mean_score(kernel, data.sequences, data.labels) for data in sets.values())
        print(f"| {name} | {' | '.join(f'{score:.4f}' for score in scores)} |", flush=True)
    if (DATA / "CTCF.train.fasta").exists():
        print_ctcf()


if __name__ == "__main__":
    main()
