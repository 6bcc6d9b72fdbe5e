"""Weighted degree over q letters is PSD exactly when its mean c and every M_m are.

With βₙq⁻ⁿ written bₙ, c = Σₙ bₙ·1ᵀCₙ1 and M_m[p, r] = Σ_{n≥m} bₙ Σ_{o≤n−m} Cₙ[p−o, r−o].
docs/math/lifts.md has the proof.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import chain
from operator import add, mul
from typing import Any

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Inputs, Rows
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.data import Count
from psdverify.terms.lifts import Lift, Words
from psdverify.terms.matrices import Diagonals
from psdverify.terms.numerals import bit_size, common_denominator, scaled_to_integers


class Spans(Rule):
    """For a refutation, ``failing`` is the m whose M_m is not PSD, or 0 if c is negative."""

    failing: Count = 0

    def check(self, term: Lift, domain: Inputs, status: Decided) -> list[Claim]:
        mean, matrices = expand(term, domain)
        if status == "psd":
            require(mean >= 0, "the kernel's mean over all strings is negative")
            return [Claim(matrix, Rows(), status) for matrix in matrices]
        if self.failing:
            return [Claim(matrices[self.failing - 1], Rows(), status)]
        require(mean < 0, "the kernel's mean over all strings is not negative")
        return []


def expand(term: Lift, domain: Inputs) -> tuple[Fraction, list[Diagonals]]:
    """c and M₁..M_d. A single letter has no patterns, and so no M_m."""
    require(isinstance(term.base, Words), "this holds only for words of adjacent letters")
    require(domain.alphabet, "the answer depends on the alphabet")
    whole, letters = term.block(domain), len(domain.alphabet or "?")
    length, degree = whole.size, term.degree(domain)
    offsets = (0, *whole.offsets)
    spend(
        length * len(offsets) * (2 + degree / 3)
        + degree * arithmetic_work(degree * letters.bit_length())
    )
    diagonals = {offset: whole.diagonal(offset) for offset in offsets}
    orders = [term.beta(n) / letters**n for n in range(1, degree + 1)]
    scale = common_denominator(chain(*diagonals.values()))
    order_scale = common_denominator(orders)
    bits = max(map(bit_size, chain(*diagonals.values()))) + bit_size(scale)
    spend(
        length
        * len(offsets)
        * degree
        * bits
        * (max(map(bit_size, orders)) + bit_size(order_scale))
        / 10**6
    )
    entries = {offset: scaled_to_integers(values, scale) for offset, values in diagonals.items()}
    unit = Fraction(1, scale * order_scale)

    # M_m[p, r] = C[p, r]·(the sum of bₙ over the n ≥ m whose Cₙ holds r) + M_{m+1}[p−1, r−1].
    matrices: list[Diagonals] = []
    reach: list[int] = []
    longer: dict[int, Any] = {}
    for span, order in reversed(list(enumerate(scaled_to_integers(orders, order_scale), 1))):
        size = length - span + 1
        reach = [total + order for total in reach] + [order] * (size - len(reach))
        own = {s: list(map(mul, values, reach[s:])) for s, values in entries.items() if s < size}
        longer = {s: _plus_shifted(values, longer.get(s, ())) for s, values in own.items()}
        name = f"the matrix of the patterns that span {span} position{'s' * (span > 1)}"
        matrices.insert(0, Diagonals(name, tuple(longer.items()), unit))
    mean = unit * sum(sum(values) * (2 if offset else 1) for offset, values in own.items())
    return mean, matrices if letters > 1 else []


def _plus_shifted(values: list[int], earlier: tuple[int, ...]) -> tuple[int, ...]:
    return (values[0], *map(add, values[1:], earlier)) if earlier else tuple(values)
