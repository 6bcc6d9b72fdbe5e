"""The substring kernels and the lift, term by term as the sources define them."""

from fractions import Fraction
from itertools import combinations


def coefficient(i, j, positions=None, shifts=None):
    """C[i, j], for positions counted from 1."""
    ratio = 1 if i == j else Fraction((shifts or {}).get(abs(i - j), 0))
    return ratio * (1 if positions is None else Fraction(positions[min(i, j) - 1]))


def reverse_complement(x):
    return x[::-1].translate(str.maketrans("ACGT", "TGCA"))


def mismatch(x, y, length, weights, both_strands=False, ignore=""):
    """Σ weights[m] over the pairs of words that count, for m mismatches."""

    def words(text):
        every = (text[i : i + length] for i in range(len(text) - length + 1))
        kept = [word for word in every if not set(word) & set(ignore)]
        if both_strands:
            return [word.upper() for word in kept if set(word.upper()) <= set("ACGT")]
        return kept

    others = words(y) + [reverse_complement(word) for word in words(y) if both_strands]
    distances = (sum(a != b for a, b in zip(u, v, strict=True)) for u in words(x) for v in others)
    return sum(weights[m] for m in distances if m < len(weights))


def spectrum(x, y, betas):
    return sum(
        Fraction(beta)
        for n, beta in enumerate(betas, 1)
        if beta
        for i in range(len(x) - n + 1)
        for j in range(len(y) - n + 1)
        if tuple(x[i : i + n]) == tuple(y[j : j + n])
    )


def _matches(x, y, betas):
    for n, beta in enumerate(betas, 1):
        for i in combinations(range(len(x)), n):
            for j in combinations(range(len(y)), n):
                if all(x[a] == y[b] for a, b in zip(i, j, strict=True)):
                    yield Fraction(beta), i, j


def subsequence(x, y, betas, decay):
    return sum(
        beta * Fraction(decay) ** (i[-1] - i[0] + 1 + j[-1] - j[0] + 1)
        for beta, i, j in _matches(x, y, betas)
    )


def shifted_subsequence(x, y, betas, positions=None, shifts=None):
    """Eq. (6) with w̄₀ = 1, summed over the lengths n with weights βₙ."""
    return sum(
        beta * coefficient(i[0] + 1, j[0] + 1, positions, shifts)
        for beta, i, j in _matches(x, y, betas)
    )


def lift(x, y, parts, position, base, positions=None, shifts=None):
    return sum(
        (1 if position is None else coefficient(position(p), position(q), positions, shifts))
        * base(p, q)
        for p in parts(x)
        for q in parts(y)
    )
