"""Cross-validated SVM scores on the MUTAG molecules."""

from __future__ import annotations

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from benchmarks.timing import DATA
from psdverify import io
from psdverify.kernels import RandomWalk

KERNELS = [
    RandomWalk(0, steps=0),
    RandomWalk(0.1),
    RandomWalk(0.1, "exponential"),
    RandomWalk(0.1, steps=4),
    RandomWalk(0.1, label="label"),
    RandomWalk(0.1, label="label", edge_label="label"),
]


def main() -> None:
    graphs = io.read_graphs(DATA / "MUTAG")
    classes = [graph.graph["label"] for graph in graphs]
    outer, inner = (StratifiedKFold(folds, shuffle=True, random_state=0) for folds in (10, 5))
    search = GridSearchCV(SVC(kernel="precomputed"), {"C": 10.0 ** np.arange(-2, 3)}, cv=inner)

    def show(name: str, scores: np.ndarray) -> None:
        print(f"| {name} | {scores.mean():.3f} | {scores.std():.3f} |", flush=True)

    print("| Kernel | Accuracy | Deviation over folds |\n|---|--:|--:|")
    show("none: the commoner class", cross_val_score(DummyClassifier(), graphs, classes, cv=outer))
    for kernel in KERNELS:
        show(f"`{kernel}`", cross_val_score(search, kernel(graphs) / 100, classes, cv=outer))


if __name__ == "__main__":
    main()
