"""The position-aware string kernels, transcribed literally. Slow, and exact for exact numbers.

Positions count from 0 here. A term that reaches past the end of a string is dropped.
"""

from fractions import Fraction


def delta(a, b):
    return int(a == b)


def shifted(x, y, positions=None, shifts=None, base=delta):
    """Eq. (5)."""

    def k(i, j):
        return base(x[i], y[j]) if i < len(x) and j < len(y) else 0

    return sum(
        w * (k(i, i) + sum(bar * (k(i + s, i) + k(i, i + s)) for s, bar in (shifts or {}).items()))
        for i, w in enumerate([1] * max(len(x), len(y)) if positions is None else positions)
    )


def default_betas(degree):
    return [Fraction(2 * (degree - n + 1), degree * (degree + 1)) for n in range(1, degree + 1)]


def weighted_degree(x, y, betas, positions=None, shifts=None):
    """Eq. (1), where slicing is the shift operator."""

    def k(x, y):
        return sum(
            beta * (1 if positions is None else positions[i])
            for n, beta in enumerate(betas, 1)
            for i in range(min(len(x), len(y)) - n + 1)
            if x[i : i + n] == y[i : i + n]
        )

    return k(x, y) + sum(bar * (k(x[s:], y) + k(x, y[s:])) for s, bar in (shifts or {}).items())


def codon_improved(x, y, window, shift_weight, d1, d2, confined=False, base=delta):
    """Section 2.3, on the windows that lie in both strings. ``window`` is γ₀..γ_ℓ."""
    half = len(window) - 1

    def k(p, x, y, last):
        offsets = [k for k in range(-half, last + 1) if p + k < min(len(x), len(y))]
        return sum(window[abs(k)] * base(x[p + k], y[p + k]) for k in offsets)

    def win(p):
        last = half - 3 if confined else half
        moved = k(p, x[3:], y, last) + k(p, x, y[3:], last)
        return (k(p, x, y, half) + shift_weight * moved) ** d1

    return sum(win(p) for p in range(half, min(len(x), len(y)) - half)) ** d2


def locality_improved(x, y, window, d1, d2, base=delta):
    """Section 2.2."""
    half = len(window) - 1

    def win(p):
        return sum(window[abs(k)] * base(x[p + k], y[p + k]) for k in range(-half, half + 1)) ** d1

    return sum(win(p) for p in range(half, min(len(x), len(y)) - half)) ** d2
