"""LS-GKM's weights of type 2: which are PSD, why samples hide the flaw, and the repair's cost."""

from itertools import product

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from paper_figures import publish
from psdverify import datasets, kernels, profiles
from psdverify.plot import style


def is_psd(length: int, kept: int, cut: int) -> bool:
    return min(kernels.Mismatch(length, profiles.lsgkm(length, kept, cut)).eigenvalues()) >= 0


figure = Figure(figsize=(style.PAGE_WIDTH, 4.8), layout="constrained")
grids, (left, middle, right) = figure.subplots(2, 3)
words = np.array([(length, kept) for length in range(6, 13) for kept in range(4, length + 1)])
for ax, letter, cut in zip(grids, "abc", (2, 3, 4), strict=True):
    valid = np.array([is_psd(length, kept, cut) for length, kept in words])
    ax.plot(*words[valid].T, "o", color=style.BLUE, markersize=4, label="PSD")
    ax.plot(*words[~valid].T, "x", color=style.VERMILION, markersize=4, label="not PSD")
    ax.set(xticks=range(6, 13), yticks=range(4, 13, 2), xlim=(5.4, 12.6))
    ax.set_title(f"({letter}) cut at d = {cut}", fontsize=style.LABEL_SIZE)
    style.finish(ax, "word length l", "kept positions k")
grids[1].plot(11, 7, "s", color=style.BLACK, fillstyle="none", markersize=8, label="default")
style.legend(grids[1], loc="upper left", handletextpad=0.1, borderpad=0.1)

published = kernels.Mismatch(11, profiles.lsgkm(), True, allow_indefinite=True)
uncut = kernels.Mismatch(11, profiles.lsgkm(max_mismatches=11), True)
line = {"markersize": 3, "linewidth": 1}
left.plot(np.array(uncut.eigenvalues(), float), "s--", color=style.BLUE, label="no cut", **line)
left.plot(
    np.array(published.eigenvalues(), float), "o-", color=style.VERMILION, label="d = 3", **line
)
left.set_title("(d) l = 11, k = 7", fontsize=style.LABEL_SIZE)
left.set_xticks([0, 2, 4, 6, 8, 11])

rng, splice = np.random.default_rng(0), datasets.load_splice()
sizes = [32, 64, 128, 256, 512, 1024, 2048]
for strings, label, marks, colour in (
    (sorted(set(splice.sequences)), "splice sites", "s--", style.BLUE),
    (list(map("".join, product("AC", repeat=11))), "words of A, C", "o-", style.VERMILION),
):
    gram = published.normalized()(rng.permutation(strings)[: sizes[-1]])
    least = [np.linalg.eigvalsh(gram[:size, :size])[0] for size in sizes]
    middle.semilogx(sizes, least, marks, color=colour, label=label, **line)
middle.set_title("(e) what samples show", fontsize=style.LABEL_SIZE)
for ax, labels in (
    (left, ("j", r"eigenvalue $\lambda_j$")),
    (middle, ("strings", "least eigenvalue")),
):
    ax.axhline(0, color=style.GREY, linewidth=0.6)
    ax.set_yscale("symlog", linthresh=0.01)
    ax.set_ylim(-0.04, 40 if ax is left else 30)
    style.finish(ax, *labels)
    style.legend(ax, loc="upper right", borderaxespad=0)

folds = StratifiedKFold(5, shuffle=True, random_state=0)
compared = {"published": published, "repaired": published.repaired(), "no cut": uncut}
scores = [
    cross_val_score(SVC(kernel="precomputed"), gram, splice.labels[::2], cv=folds)
    for gram in (kernel.normalized()(splice.sequences[::2]) for kernel in compared.values())
]
right.plot(list(compared), scores, "o-", color=style.GREY, **line)
right.margins(x=0.15)
right.set_title("(f) splice sites, five folds", fontsize=style.LABEL_SIZE)
style.finish(right, "", "accuracy")
publish(figure, __file__)
