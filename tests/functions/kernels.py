"""Kernels as people write them, with the status of each on strings of length 3 or more."""

import math
from fractions import Fraction
from functools import cache, partial

import numpy as np
from numpy import count_nonzero

COMPLEMENT = dict(zip("ACGT", "TGCA", strict=True))


def matches(x, y):
    return sum(a == b for a, b in zip(x, y, strict=False))


def smoothed(x, y):
    return sum(
        2 * (x[i] == y[i]) + (x[i + 1] == y[i]) + (x[i] == y[i + 1]) for i in range(len(x) - 1)
    )


@cache
def delta(a, b):
    return int(a == b)


def with_helper(x, y, base=delta, weight=0.25):
    total = 0.0
    for i in range(len(x)):
        total += float(base(x[i], y[i]))
        if i + 1 < len(x):
            total += weight * (base(x[i + 1], y[i]) + base(x[i], y[i + 1]))
    return total / len(x)


def spectrum(x, y, k=2):
    return sum(x[i : i + k] == y[j : j + k] for i in range(len(x) - 1) for j in range(len(y) - 1))


def weighted_degree(x, y, betas, positions=None, shifts=None):
    def k(x, y):
        return sum(
            beta * (1 if positions is None else positions[i]) * (x[i : i + n] == y[i : i + n])
            for n, beta in enumerate(betas, 1)
            for i in range(min(len(x), len(y)) - n + 1)
        )

    return k(x, y) + sum(bar * (k(x[s:], y) + k(x, y[s:])) for s, bar in (shifts or {}).items())


def with_all(x, y):
    return sum(all(x[i + k] == y[i + k] for k in range(2)) for i in range(len(x) - 1))


def any_match(x, y):
    return any(a == b for a, b in zip(x, y, strict=True))


def one_mismatch(x, y):
    return sum(sum(x[i + k] != y[i + k] for k in range(3)) <= 1 for i in range(len(x) - 2))


def reverse_complement(x, y):
    pairs = zip(x, y[::-1], strict=True)
    return matches(x, y) + sum((a == c) * (b == COMPLEMENT[c]) for a, b in pairs for c in "ACGT")


def share(x, y):
    return Fraction(matches(x, y), len(x))


def gc_content(x, y):
    return (x.count("G") + x.count("C")) * (y.count("G") + y.count("C"))


def repeats(x, y):
    return (x[0] == x[1]) * (y[0] == y[1]) - Fraction(1, 9) * (x[0] == y[0])


def subsequences(x, y):
    table = [[1] * (len(y) + 1) for _ in range(len(x) + 1)]
    for i, a in enumerate(x, 1):
        for j, b in enumerate(y, 1):
            table[i][j] = table[i - 1][j] + table[i][j - 1] - (a != b) * table[i - 1][j - 1]
    return table[-1][-1]


def caught_index(x, y):
    total = matches(x, y)
    for i in range(len(x)):
        try:
            total += ((x[i + 1] == y[i]) + (x[i] == y[i + 1])) / 2
        except IndexError:
            break
    return total


def numpy_mean(x, y):
    return np.mean(np.array(list(x)) == np.array(list(y))) ** 2


def numpy_weights(x, y):
    weights = np.linspace(1, 2, len(x))
    same = np.array([a == b for a, b in zip(x, y, strict=True)], dtype=float)
    return weights @ same + np.dot(same, weights) + np.sum(weights * same)


def numpy_outer(x, y):
    places = np.arange(len(x))
    a, b = np.asarray(list(x)), np.asarray(list(y))
    return float((np.exp(-abs(places[:, None] - places)) * (a[:, None] == b[None, :])).sum())


def numpy_or(x, y):
    """In NumPy, the sum of two truth values is their ``or``."""
    same = np.array(list(x)) == np.array(list(y))
    return (same[0] + same[1]) * 1


def numpy_dot_of_truths(x, y):
    same = np.array(list(x)) == np.array(list(y))
    return int(np.dot(same, same))


def numpy_where(x, y):
    same = np.array(list(x)) == np.array(list(y))
    return np.where(same, 5, -1).sum() + count_nonzero(same)


def gaussian(x, y):
    return 2 * math.exp(-0.3 * sum(a != b for a, b in zip(x, y, strict=True)))


def halving(x, y):
    return 0.5 ** sum(a != b for a, b in zip(x, y, strict=True))


def capped(x, y):
    return min(matches(x[:3], y[:3]), 2)


def normalised(x, y):
    assert isinstance(x, str)
    return matches(x.upper(), y.upper()) / math.sqrt(matches(x, x) * matches(y, y))


def one_way(x, y):
    return matches(x, y) + matches(x[1:], y)


def rank_one_floats(x, y):
    w = [0.1 * (i + 1) for i in range(len(x))]
    return sum(w[i] * 0.7 * w[j] * (a == b) for i, a in enumerate(x) for j, b in enumerate(y))


class Weighted:
    def __init__(self, weight):
        self.weight = weight

    def __call__(self, x, y):
        return self.weight * float(matches(x, y))


PSD = [
    matches,
    with_helper,
    spectrum,
    with_all,
    reverse_complement,
    share,
    gc_content,
    subsequences,
    caught_index,
    numpy_mean,
    numpy_weights,
    numpy_outer,
    numpy_where,
    gaussian,
    halving,
    normalised,
    rank_one_floats,
    Weighted(0.3),
]
NOT_PSD = [
    smoothed,
    partial(with_helper, weight=0.9),
    any_match,
    one_mismatch,
    repeats,
    numpy_or,
    numpy_dot_of_truths,
    capped,
    one_way,
    Weighted(-1),
]
