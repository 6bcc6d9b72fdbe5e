"""The tree kernels on the GUM trees, against Python that works pair by pair.

Our time is a whole call on all the bracket strings. A baseline runs on a random subsample, whose
trees are parsed and indexed beforehand and untimed, and its time is scaled by the number of pairs.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from nltk import Tree

from benchmarks.timing import DATA, Row, best_time, compare, print_table
from psdverify import io, kernels

SUBSAMPLE = 150
DECAY = 0.4
SHIFTS = {1: 1 / 4, 2: 1 / 6, 3: 1 / 8}


def index_productions(tree: Tree) -> tuple[dict[Any, list[int]], list[Any], list[list[int]]]:
    """The vertices by production, each vertex's production, and its children."""
    vertices = list(tree.subtrees())
    number = {id(vertex): n for n, vertex in enumerate(vertices)}
    productions = [
        " ".join([v.label(), *(c if isinstance(c, str) else c.label() for c in v)])
        for v in vertices
    ]
    groups = defaultdict(list)
    for n, production in enumerate(productions):
        groups[production].append(n)
    children = [[number[id(c)] for c in v if not isinstance(c, str)] for v in vertices]
    return dict(groups), productions, children


def memoised_recursion(x: Any, y: Any) -> float:
    """Collins and Duffy's recursion, started only at vertices with equal productions."""
    (groups, productions, children), (their_groups, their_productions, their_children) = x, y
    memo: dict[tuple[int, int], float] = {}

    def delta(u: int, v: int) -> float:
        if (value := memo.get((u, v))) is None:
            value = DECAY
            for a, b in zip(children[u], their_children[v], strict=False):
                if productions[a] == their_productions[b]:
                    value *= 1 + delta(a, b)
            memo[u, v] = value
        return value

    shared = groups.keys() & their_groups.keys()
    return sum(delta(u, v) for key in shared for u in groups[key] for v in their_groups[key])


def index_subtrees(tree: Tree, by: str) -> dict[str, list[tuple[int, int]]]:
    """For each complete subtree, its positions and how often it stands at each."""
    places: dict[str, Counter[int]] = defaultdict(Counter)
    order = 0

    def visit(vertex: Any, depth: int) -> str:
        nonlocal order
        order += 1
        place = depth if by == "depth" else order
        if isinstance(vertex, str):
            tag = f"({vertex})"
        else:
            tag = f"({vertex.label()}{''.join(visit(child, depth + 1) for child in vertex)})"
        places[tag][place] += 1
        return tag

    visit(tree, 1)
    return {tag: list(counts.items()) for tag, counts in places.items()}


_SHIFT_WEIGHTS = {0: 1.0} | SHIFTS | {-shift: weight for shift, weight in SHIFTS.items()}


def shared_subtrees(x: Any, y: Any) -> float:
    """The shifted-subtree kernel with flat positions, over the keys that both dictionaries hold."""
    total = 0.0
    for tag in x.keys() & y.keys():
        for i, times in x[tag]:
            for j, others in y[tag]:
                if i - j in _SHIFT_WEIGHTS:
                    total += _SHIFT_WEIGHTS[i - j] * times * others
    return total


def _row(
    job: str,
    baseline: str,
    kernel: Any,
    trees: list[Any],
    index: Callable[[Tree], Any],
    pair: Callable[[Any, Any], float],
    target: float | None,
) -> Row:
    chosen = np.random.default_rng(0).choice(len(trees), SUBSAMPLE, replace=False)
    indexed = [index(t if isinstance(t := trees[i], Tree) else Tree.fromstring(t)) for i in chosen]

    def triangle() -> list[float]:
        return [pair(x, y) for i, x in enumerate(indexed) for y in indexed[:i]]

    ours = kernel(trees)[np.ix_(chosen, chosen)][np.tril_indices(SUBSAMPLE, -1)]
    np.testing.assert_allclose(ours, triangle(), rtol=1e-12)
    scale = len(trees) * (len(trees) - 1) / (SUBSAMPLE * (SUBSAMPLE - 1))
    theirs = scale * best_time(triangle)
    return Row(job, baseline, theirs, best_time(lambda: kernel(trees), 2.0), target)


def rows() -> Iterator[Row]:
    path = DATA / "gum_trees.ptb"
    strings = io.read_trees(path)
    for form, trees in [("", strings), (" as NLTK trees", list(map(Tree.fromstring, strings)))]:
        data = f"{len(trees)} GUM trees{form}"
        kernel = kernels.SubsetTree(DECAY)
        baseline = "memoised Python recursion, scaled from a subsample"
        yield _row(
            f"SubsetTree, {data}",
            baseline,
            kernel,
            trees,
            index_productions,
            memoised_recursion,
            100,
        )
        for by in ("depth", "preorder"):
            yield _row(
                f"ShiftedSubtree by {by}, 3 shifts, {data}",
                "Python dictionaries, scaled from a subsample",
                kernels.ShiftedSubtree(by, shifts=SHIFTS),
                trees,
                partial(index_subtrees, by=by),
                shared_subtrees,
                50,
            )
    yield compare(
        f"reading {len(strings)} GUM trees",
        "NLTK Tree.fromstring",
        lambda: list(map(Tree.fromstring, path.read_text(encoding="utf-8").splitlines())),
        lambda: io.read_trees(path),
    )


if __name__ == "__main__":
    print_table(rows())
