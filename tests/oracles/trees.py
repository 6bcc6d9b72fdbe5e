"""The tree kernels as their definitions read. A tree is ``(label, children)``, or its brackets."""

import re
from fractions import Fraction
from itertools import product
from math import prod


def parse(tree):
    """A bracket string without escapes as nested pairs."""
    if not isinstance(tree, str):
        return tree
    stack = [("", [])]
    for label, close, word in re.findall(r"(\(\s*[^\s()]*)|(\))|([^\s()]+)", tree):
        if label:
            stack.append((label[1:].strip(), []))
        elif close:
            name, children = stack.pop()
            stack[-1][1].append((name, tuple(children)))
        else:
            stack[-1][1].append((word, ()))
    ((_, (root,)),) = stack
    return root


def subtrees(tree, depth=1):
    """Each complete subtree with the depth of its root, in pre-order. The root is at depth 1."""
    yield tree, depth
    for child in tree[1]:
        yield from subtrees(child, depth + 1)


def subset_tree(x, y, decay=1, match="production"):
    """Σ Δ(u, v) over all pairs of vertices."""

    def delta(u, v):
        if u[0] != v[0] or len(u[1]) != len(v[1]):
            return 0
        if match == "production" and (not u[1] or [c[0] for c in u[1]] != [c[0] for c in v[1]]):
            return 0
        return decay * prod(1 + delta(a, b) for a, b in zip(u[1], v[1], strict=True))

    return sum(delta(u, v) for u, _ in subtrees(parse(x)) for v, _ in subtrees(parse(y)))


def fragments(vertex):
    """The subset trees rooted here, each with its number of productions."""
    label, children = vertex
    if not children:
        return []
    options = [[((child[0], ()), 0), *fragments(child)] for child in children]
    return [
        ((label, tuple(part for part, _ in choice)), 1 + sum(size for _, size in choice))
        for choice in product(*options)
    ]


def shared_fragments(x, y, decay=1):
    """Collins and Duffy's kernel by its meaning: a sum over pairs of equal subset trees."""
    ours, theirs = ([f for u, _ in subtrees(parse(t)) for f in fragments(u)] for t in (x, y))
    return sum(decay**size * theirs.count((fragment, size)) for fragment, size in ours)


def shifted_subtree(x, y, by="depth", positions=None, shifts=None):
    """Σ w_min(i,j) w̄_|i−j| over pairs of equal complete subtrees at positions i and j."""

    def placed(tree):
        found = enumerate(subtrees(parse(tree)), 1)
        return [(part, depth if by == "depth" else order) for order, (part, depth) in found]

    def number(weight):
        return weight if hasattr(weight, "free_symbols") else Fraction(weight)

    shifts = {0: 1, **(shifts or {})}
    return sum(
        number(1 if positions is None else positions[min(i, j) - 1]) * number(shifts[abs(i - j)])
        for (u, i), (v, j) in product(placed(x), placed(y))
        if abs(i - j) in shifts and u == v
    )


def convolution(x, y, parts, bases):
    """Haussler's sum over pairs of decompositions."""
    return sum(
        prod(base(a, b) for base, a, b in zip(bases, ours, theirs, strict=True))
        for ours, theirs in product(parts(x), parts(y))
    )
