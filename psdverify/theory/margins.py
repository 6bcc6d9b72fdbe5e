"""How large shift weights may be: the margin, the bound b^(s), and Corollary 1's bound."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from psdverify.linalg.pencil import Bracket, largest_factor
from psdverify.numbers import exact, to_digits, whole_number
from psdverify.terms.numerals import show_number, write_number
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.weights import Weights, require_weights
from psdverify.verdict import Json, html_table

#: A float, or a fraction where the number is beyond the range of floats.
Real = float | Fraction
_NUMBERS = ("value", "lower", "upper")


@dataclass(frozen=True, repr=False)
class Margin:
    """The largest admissible factor on the shift weights, which ``margin`` returns.

    ``value`` is an estimate, and the factor is proved to lie between ``lower`` and ``upper``.
    """

    value: Real
    lower: Real
    upper: Real
    weights: Any = field(compare=False)

    @cached_property
    def exact(self) -> Any:
        """The factor itself, as a SymPy number.

        It is written in square roots or a cosine where that is short, and otherwise as a
        ``CRootOf``: one real root of a polynomial with integer coefficients.
        """
        from psdverify.theory.exact_margins import exact_margin

        return exact_margin(self)

    def safe_factor(self, digits: int = 6) -> Real:
        """``lower`` rounded down to a short decimal, as an exact number."""
        if self.lower == math.inf:
            return math.inf
        return to_digits(self.lower, digits, ROUND_FLOOR)

    def to_json(self) -> Json:
        """The three numbers; those that JSON cannot hold are strings."""
        return {name: _for_json(getattr(self, name)) for name in _NUMBERS}

    def _rows(self) -> dict[str, str]:
        bracket = f"[{show_number(self.lower, 17)}, {show_number(self.upper, 17)}]"
        return {"Value": show_number(self.value, 12), "Proved bracket": bracket}

    def __repr__(self) -> str:
        numbers = (f"{name}={show_number(getattr(self, name), 17)}" for name in _NUMBERS)
        return f"{type(self).__name__}({', '.join(numbers)})"

    def _latex(self, printer: Any) -> str:
        return str(printer._print(self.exact))

    def __float__(self) -> float:
        return float(self.value)

    def __str__(self) -> str:
        if self.upper == math.inf:
            return "unlimited: no shift weight reaches C"
        if self.upper == 0:
            return "0: a position of weight 0 allows no factor on these shift weights"
        if self.lower < 1 <= self.upper:
            return "1 to within rounding: the shift weights are at the edge of the admissible set"
        safe = show_number(self.safe_factor())
        return f"the shift weights are admissible up to {safe} times their size"

    def _repr_html_(self) -> str:
        return html_table("Largest factor on the shift weights", self._rows())


@dataclass(frozen=True, repr=False)
class ShiftBound(Margin):
    """The bound b^(s), which ``shift_bound`` returns. It has all that a ``Margin`` has.

    The weight of a single shift is admissible exactly when |w̄ₛ| ≤ b^(s).
    """

    shift: int

    @cached_property
    def corollary1(self) -> Real:
        """Corollary 1's lower bound on b^(s), as an exact fraction or infinity."""
        return corollary1_bound(self.weights, self.shift)

    def to_json(self) -> Json:
        return {"shift": self.shift, **super().to_json(), "corollary1": _for_json(self.corollary1)}

    def _rows(self) -> dict[str, str]:
        return super()._rows() | {"Corollary 1": show_number(self.corollary1, 12)}

    def _latex(self, printer: Any) -> str:
        return f"b^{{({self.shift})}} = {super()._latex(printer)}"

    def __str__(self) -> str:
        return f"b^({self.shift})\n" + "\n".join(f"{k}: {v}" for k, v in self._rows().items())

    def _repr_html_(self) -> str:
        return html_table(f"Bound on the weight of shift {self.shift}", self._rows())


def margin(weights: Weights | PeriodicWeights) -> Margin:
    """The largest factor by which all shift weights can be multiplied and stay PSD.

    The weights are PSD exactly when this margin is at least 1. The result has an estimate
    ``value``, the proved bounds ``lower`` and ``upper``, and the number itself as ``exact``.
    """
    if isinstance(weights, PeriodicWeights) or require_weights(weights).is_symbolic:
        from psdverify.theory.real_weights import real_bracket

        return Margin(*in_floats(real_bracket(weights)), weights)
    return Margin(*in_floats(_bracket(weights)), weights)


def shift_bound(positions: Iterable[Any] | PeriodicWeights | None, shift: int = 1) -> ShiftBound:
    """The paper's b^(s): the largest weight that ``shift`` may have on its own.

    The result has a proved bracket of relative width below 1e-12, the number itself as ``exact``,
    and the smaller bound of Corollary 1 as ``corollary1``.

    None stands for flat weights at every length, and ``PeriodicWeights`` for their positions.
    """
    alone = {whole_number(shift, "shift"): 1}
    weights: Weights | PeriodicWeights
    if isinstance(positions, PeriodicWeights):
        period = Weights(positions.positions).require_numbers()
        weights = PeriodicWeights(period.stored_positions, alone)
    else:
        weights = Weights(positions, alone).require_numbers()
    found = margin(weights)
    return ShiftBound(found.value, found.lower, found.upper, weights, int(shift))


def corollary1_bound(weights: Weights | PeriodicWeights, shift: int) -> Real:
    """The least wᵢ/(wᵢ₋ₛ + wᵢ) of Eq. (4), for weights ≥ 0; pairs of zeros are left out."""
    if isinstance(weights, PeriodicWeights):
        return corollary1_bound(weights.at_length(len(weights.positions) + shift), shift)
    if weights.length is None:
        return Fraction(1, 2)
    stored = weights.stored_positions
    pairs: Iterable[Any] = zip(stored, stored[shift:], strict=False)
    if isinstance(stored, np.ndarray) and shift < len(stored):
        # Rounding is monotone, so the steepest pair is among those that look steepest.
        with np.errstate(all="ignore"):
            drops = stored[:-shift] / stored[shift:]
        steepest = np.flatnonzero(drops == np.fmax.reduce(drops))
        pairs = (
            (z.real, z.imag) for z in np.unique(stored[steepest] + 1j * stored[steepest + shift])
        )
    shares = (Fraction(b) / (Fraction(a) + Fraction(b)) for a, b in pairs if a or b)
    return min(shares, default=math.inf)


@dataclass(frozen=True)
class OfMargin:
    """Shift weights in the proportions of ``shifts``, at a fraction of their margin.

    Pass it as ``shifts`` to ``Weights`` or a kernel. Every fraction in [0, 1] is PSD. A margin of
    0 is an error, because no shift would be left.
    """

    shifts: Mapping[Any, Any]
    fraction: Any

    def for_positions(self, weights: Weights) -> dict[int, Any]:
        """The shift weights that result when this is used with the positions of ``weights``."""
        fraction = exact(self.fraction, "fraction")
        if not 0 <= fraction <= 1:
            raise ValueError(f"fraction must lie in [0, 1], not {self.fraction}")
        direction = weights.with_shifts(self.shifts)
        factor = _safe_factor(direction)
        if factor == 0 and fraction:
            raise ValueError(
                f"the margin is 0, so OfMargin would turn every shift off: {_drop(direction)}. "
                'Give that position a small weight, or use repair(weights, "positions")'
            )
        return direction.scaled(fraction * (1 if factor == math.inf else factor)).shifts


def _drop(weights: Weights) -> str:
    """Where a shift ties a position of positive weight to one of weight 0."""
    matrix = CoefficientMatrix(weights)
    is_zero = matrix.split(0)[0] == 0
    position, shift = min(
        (int(index) + s + 1, s)
        for s in matrix.offsets
        for index in np.flatnonzero((matrix.split(s)[0] != 0) & is_zero[s:])[:1]
    )
    return f"position {position} has weight 0, and shift {shift} ties it to one that has more"


@lru_cache(maxsize=32)
def _safe_factor(weights: Weights) -> Real:
    return margin(weights).safe_factor(10)


def _bracket(weights: Weights) -> Bracket:
    if weights.require_numbers().length is None:
        from psdverify.theory.every_length import every_length_factor

        return every_length_factor(weights.active_shifts)
    if (position := weights.first_negative_position()) is not None:
        raise ValueError(f"the weight at position {position} is negative: no shift weight is PSD")
    return largest_factor(CoefficientMatrix(weights))


def in_floats(bracket: Bracket) -> tuple[Real, Real, Real]:
    """The value, and the two ends rounded outwards."""
    lower, value, upper = bracket
    if value in (0, math.inf):
        return float(value), float(value), float(value)
    if not 1e-300 < value < 1e300:
        return value, lower, upper
    below, above = float(lower), float(upper)
    below = math.nextafter(below, 0) if below > lower else below
    above = math.nextafter(above, math.inf) if above < upper else above
    return float(value), below, above


def _for_json(number: Real) -> float | str:
    if isinstance(number, Fraction):
        return write_number(number)
    return "inf" if number == math.inf else number
