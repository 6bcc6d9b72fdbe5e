"""Cross-validated SVM scores on the genres of the GUM trees, split by document."""

from __future__ import annotations

from functools import partial

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.svm import SVC

from benchmarks.timing import DATA
from psdverify import io, kernels

SHIFTS = {1: "1/4", 2: "1/6", 3: "1/8"}
KERNELS = {
    "SubsetTree(1)": kernels.SubsetTree(1),
    "SubsetTree(0.4)": kernels.SubsetTree(0.4),
    "SubsetTree(0.1)": kernels.SubsetTree(0.1),
    'SubsetTree(0.1, match="label")': kernels.SubsetTree(0.1, match="label"),
    "ShiftedSubtree by depth, no shifts": kernels.ShiftedSubtree("depth"),
    "ShiftedSubtree by depth, 3 shifts": kernels.ShiftedSubtree("depth", shifts=SHIFTS),
    "ShiftedSubtree by pre-order, no shifts": kernels.ShiftedSubtree("preorder"),
    "ShiftedSubtree by pre-order, 3 shifts": kernels.ShiftedSubtree("preorder", shifts=SHIFTS),
    "Spectrum(5).on(tree_tag)": kernels.Spectrum(5).on(kernels.tree_tag),
}


def main() -> None:
    trees = io.read_trees(DATA / "gum_trees.ptb")
    genres, documents = np.loadtxt(DATA / "gum_trees.labels.tsv", dtype=str, unpack=True)
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    folds = list(splitter.split(trees, genres, documents))
    accuracies = partial(cross_val_score, y=genres, cv=folds)

    def show(name: str, scores: np.ndarray) -> None:
        print(f"| {name} | {scores.mean():.3f} | {scores.std():.3f} |", flush=True)

    print("| Kernel | Accuracy | Deviation over folds |\n|---|--:|--:|")
    show("none: the commonest genre", accuracies(DummyClassifier(), np.zeros((len(trees), 1))))
    for name, kernel in KERNELS.items():
        show(name, accuracies(SVC(C=1, kernel="precomputed"), kernel.normalized()(trees)))


if __name__ == "__main__":
    main()
