"""The codon-improved kernel: a power of the sum, over all windows, of a power of their scores."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Annotated

from psdverify.terms.base import Term
from psdverify.terms.checks import arithmetic_work, spend
from psdverify.terms.data import NonNegative, PositiveCount
from psdverify.terms.matrices import Diagonals, exact_sum
from psdverify.terms.numerals import bit_size
from psdverify.terms.weights import Coefficients

CODON = 3


class Codon(Term):
    """``window`` is γ₀..γ_ℓ. If ``confined``, a shifted pair needs both its ends in the window."""

    window: Annotated[tuple[NonNegative, ...], bool]
    shift_weight: Fraction
    d1: PositiveCount
    d2: PositiveCount
    confined: bool

    @cached_property
    def weights(self) -> tuple[Fraction, ...]:
        """The 2ℓ + 1 weights of a window, from its left end."""
        return (*self.window[:0:-1], *self.window)

    @property
    def idle(self) -> int:
        """How many places at each end of the window have weight 0."""
        return next((k for k, weight in enumerate(self.weights) if weight), 0)

    def one_window(self) -> Coefficients:
        """The C of a confined window."""
        return Coefficients(len(self.weights), self.weights, ((CODON, self.shift_weight),))

    def all_windows(self, length: int) -> Coefficients | Diagonals:
        """The coefficient matrices of the windows in a string, added up."""
        window, count = self.one_window(), length - len(self.weights) + 1
        if not self.confined:
            return Coefficients(length, _slid(self.weights, count), window.shifts)
        diagonals = tuple((s, _slid(window.diagonal(s), count)) for s in (0, *window.offsets))
        return Diagonals("the sum of the windows' coefficient matrices", diagonals)

    def score(self, x: Sequence[int], y: Sequence[int], start: int) -> Fraction:
        """The published score of the window that begins at ``start``, before its power."""

        def matches(i: int) -> Fraction:
            j = i + CODON
            shifted = (x[j] == y[i]) + (x[i] == y[j]) if j < len(x) else 0
            return (x[i] == y[i]) + self.shift_weight * shifted

        return exact_sum(weight * matches(i) for i, weight in enumerate(self.weights, start))


def _slid(window: Sequence[Fraction | int], count: int) -> tuple[Fraction, ...]:
    """At each position, the weight that ``count`` sliding windows give it together."""
    width = len(window)
    few = min(count, width)  # More windows only repeat the weight in the middle.
    spend(2 * width * arithmetic_work(bit_size(exact_sum(window))) + count / 5)
    sums = [Fraction(total) for total in accumulate(window, initial=0)]
    slid = tuple(sums[min(i, width)] - sums[max(i - few, 0)] for i in range(1, width + few))
    return slid[:width] + (sums[-1],) * (count - few) + slid[width:]
