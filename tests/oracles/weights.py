"""C, Eq. (5) and positive semidefiniteness, from their definitions."""

from fractions import Fraction

from flint import fmpq, fmpq_mat


def dense(positions, shifts):
    size = len(positions)
    ratios = {0: 1, **{int(s): Fraction(w) for s, w in shifts.items()}}
    return [
        [Fraction(positions[min(i, j)]) * ratios.get(abs(i - j), 0) for j in range(size)]
        for i in range(size)
    ]


def is_psd(matrix):
    """No eigenvalue is negative exactly when det(tI + A) has no negative coefficient."""
    negated = [[-fmpq(*Fraction(value).as_integer_ratio()) for value in row] for row in matrix]
    return all(value >= 0 for value in fmpq_mat(negated).charpoly().coeffs())


def equation5(x, y, positions, shifts, k=lambda a, b: int(a == b)):
    total = Fraction(0)
    for i, weight in enumerate(positions):
        term = k(x[i], y[i])
        for s, shift_weight in shifts.items():
            if i + int(s) < len(x):
                term += Fraction(shift_weight) * (k(x[i + int(s)], y[i]) + k(x[i], y[i + int(s)]))
        total += Fraction(weight) * term
    return total


def form(witness, kernel):
    terms = list(zip(witness.inputs, witness.coefficients, strict=True))
    return sum(c * d * kernel(x, y) for x, c in terms for y, d in terms)
