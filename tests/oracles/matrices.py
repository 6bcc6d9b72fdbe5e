"""The meaning of a verdict on a matrix, in slow exact arithmetic."""

from fractions import Fraction

import numpy as np


def as_fractions(matrix):
    def read(value):
        is_float = isinstance(value, float | np.floating)
        return Fraction(*value.as_integer_ratio()) if is_float else Fraction(str(value))

    return [[read(value) for value in row] for row in np.array(matrix, dtype=object)]


def form(rows, c):
    return sum(c[i] * c[j] * value for i, row in enumerate(rows) for j, value in enumerate(row))


def is_psd(a, tolerance=0):
    span = range(len(a))
    limit = [[tolerance**2 * abs(a[i][i] * a[j][j]) for j in span] for i in span]
    if any((a[i][j] - a[j][i]) ** 2 > limit[i][j] for i in span for j in span):
        return False
    b = [[(a[i][j] + a[j][i]) / 2 + (i == j) * tolerance * a[i][i] for j in span] for i in span]
    while b:
        (pivot, *first), *rest = b
        if pivot < 0 or (pivot == 0 and any(first)):
            return False
        b = [
            [x - row[0] * y / (pivot or 1) for x, y in zip(row[1:], first, strict=True)]
            for row in rest
        ]
    return True
