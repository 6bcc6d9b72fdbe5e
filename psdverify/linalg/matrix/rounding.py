"""How far rounding may have moved the entries of a matrix: the rule behind the default tolerance.

It chooses which statement to prove. No proof depends on it.
"""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.cholesky import slack
from psdverify.linalg.matrix.reading import (
    DOUBLE,
    SINGLE,
    Precision,
    Printing,
    Square,
    Stored,
    block,
    is_dense,
)
from psdverify.linalg.matrix.symmetric import Allowance

MAX_DEFAULT_TOLERANCE = Fraction(1, 20)
_LEAST_PLACES = 4  # Shorter decimals mean what they say.
_MANY = 5  # So many different numbers that end at the same digit were not typed by chance.
_FLOAT_DIGITS = range(15, 22)
_SINGLE_DIGITS = 9
_KEPT_BY_SINGLE = 7
_SAMPLE = 200
_SAMPLED_ROWS = 400
_LOST_IN_DOUBLE, _LOST_IN_SINGLE = 2.0**-28, 2.0**-16
_DECIMAL = re.compile(r"[-+]?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,3}))?")


@dataclass(frozen=True)
class Rounding:
    """The error of one entry, in three parts."""

    #: From storing it, relative to √(aᵢᵢ·aⱼⱼ).
    stored: float
    #: Whether it was computed in float32 rather than in float64.
    single: bool
    #: From printing to fixed places, or from the cancellation of larger numbers.
    absolute: float = 0.0
    #: Whether only its eigenvalues hint at float32. That can stop a refutation, but gives no "psd".
    blurred: bool = False

    @classmethod
    def of(cls, square: Square, diagonal: Stored) -> Rounding:
        """What the type of the entries and their digits show, for rows with this diagonal."""
        precision, printing = square.precision or DOUBLE, square.printing
        sample, main = _sample(square.values), np.abs(_floats(diagonal))
        printing = printing or _printed_before(sample, precision)
        relative, absolute, digits = printing or Printing(0.0, 0.0, _FLOAT_DIGITS[-1])
        if precision == DOUBLE and digits <= _SINGLE_DIGITS:
            relative += 8 * SINGLE.unit  # Too few digits to show whether it was float32.
        elif precision == DOUBLE and _is_widened(sample, relative, absolute):
            precision = SINGLE
        # Fixed places are a relative error too, unless some rows are too small to be told apart.
        if (beside_least := absolute / main[main > 0].min(initial=np.inf)) <= 5.1e-5:
            relative = max(relative, beside_least)
        single, largest = precision != DOUBLE, float(main.max())
        unit = (SINGLE if single else DOUBLE).unit
        asymmetry = _usual_asymmetry(square.values, math.sqrt(unit) * largest)
        floor = unit * largest if _may_have_cancelled(square.values, main, unit * largest) else 0
        cancelled = 16 * max(floor, _last_bit(sample, single), asymmetry)
        blurred = not single and _is_blurred(square.values)
        absolute = max(absolute, cancelled, precision.tiny)
        return cls(precision.unit + relative, single, absolute, blurred)

    def tolerance(self, count: int, width: int) -> Fraction:
        """The τ of a "psd", for ``count`` entries in a row, and ``width`` in one of the factor."""
        return _tolerance(self.stored, self.single, count, width)

    def doubt(self, count: int) -> Allowance:
        """What a defect in ``count`` rows must survive on the diagonal to be a refutation."""
        lost = _LOST_IN_SINGLE if self.single or self.blurred else _LOST_IN_DOUBLE
        stored = self.stored + SINGLE.unit * self.blurred
        relative = min(count * stored + math.sqrt(count) * lost, 0.5)
        return Allowance(Fraction(relative), count * Fraction(self.absolute))


@lru_cache(maxsize=256)
def _tolerance(stored: float, single: bool, count: int, width: int) -> Fraction:
    computed = 2.0**-18 if single else 2.0**-44
    allowance = count * stored + math.sqrt(count) * computed + 1.5 * slack(width - 1, width)
    # Rounded up to two digits, so that the tolerance that is printed is the one that is proved.
    unit = Fraction(10) ** (math.floor(math.log10(allowance)) - 1)
    return min(math.ceil(Fraction(allowance) / unit) * unit, MAX_DEFAULT_TOLERANCE)


class _Spelling(NamedTuple):
    decimals: int  # As written, before any exponent.
    places: int
    digits: int


def printed(cells: Collection[str], keeps_zeros: bool = True) -> Printing | None:
    """How a program rounded these different decimals; None if they mean what they say.

    ``keeps_zeros`` says that trailing zeros, if any were printed, are still there.
    """
    spellings = []
    for cell in cells:
        if not (match := _DECIMAL.fullmatch(cell)):
            return None
        decimals, shown = len(match[2] or ""), (match[1] + (match[2] or "")).lstrip("0")
        spellings.append(_Spelling(decimals, decimals - int(match[3] or 0), len(shown)))
    decimals, places, _ = map(max, zip(_Spelling(0, 0, 0), *spellings, strict=True))
    digits = max((one.digits for one in spellings if one.decimals), default=0)
    if max(decimals, places) < _LEAST_PLACES or digits > _FLOAT_DIGITS[-1]:
        return None
    by_place, by_digit = float(f"5e{-places - 1}"), 5 * 10.0**-digits
    if keeps_zeros and all(one.decimals == decimals >= _LEAST_PLACES for one in spellings):
        is_fixed = all(one.places == decimals for one in spellings)
        has_exponents = "e" in next(iter(cells)).lower()
        if is_fixed and not has_exponents:
            return Printing(0.0, by_place, digits)
        if has_exponents:
            return Printing(by_digit, 0.0, digits)
    at_place = [one.digits for one in spellings if one.places == places]
    is_fixed = len(at_place) >= max(_MANY, len(spellings) / 2) and max(at_place) >= 3
    is_long = digits in _FLOAT_DIGITS or (
        digits > _LEAST_PLACES and sum(one.digits >= min(digits, 7) for one in spellings) >= _MANY
    )
    return (
        Printing(by_digit * is_long, by_place * is_fixed, digits) if is_fixed or is_long else None
    )


def _printed_before(sample: Floats, precision: Precision) -> Printing | None:
    """The rounding of the decimals from which these floats were read, if they show one."""
    shortest = sample.astype(np.float64 if precision == DOUBLE else np.float32).astype(str)
    printing = printed([cell.removesuffix(".0") for cell in shortest], keeps_zeros=False)
    is_own_rounding = printing and precision != DOUBLE and printing.digits > _KEPT_BY_SINGLE
    return None if is_own_rounding else printing


def _floats(numbers: Stored) -> Floats:
    if numbers.dtype == object or numbers.itemsize > 8:
        numbers = np.clip(numbers, -sys.float_info.max, sys.float_info.max)
    return np.asarray(numbers, dtype=np.float64)


def _sample(values: Stored) -> Floats:
    """The sizes of some different entries, none of them zero."""
    some = values[:: len(values) // 16 + 1].ravel() if is_dense(values) else values.data[: 10**5]
    sizes = np.unique(np.abs(_floats(np.append(some, values.diagonal()[: 10**4]))))
    return sizes[sizes > 0][:: -(len(sizes) // _SAMPLE + 1)]


def _lowest_bits(sizes: Floats) -> Floats:
    mantissas, exponents = np.frexp(sizes)
    tops = np.ldexp(mantissas, 53).astype(np.int64)
    lowest: Floats = np.ldexp((tops & -tops).astype(np.float64), exponents - 53)
    return lowest


def _is_widened(sample: Floats, relative: float, absolute: float) -> bool:
    """Whether most are values of float32, and too long to be so by chance.

    The others may be on a diagonal that was raised afterwards.
    """
    singles = sample.astype(np.float32).astype(np.float64)
    singles = singles[np.abs(singles - sample) <= 1.5 * (relative * sample + absolute)]
    if 2 * len(singles) < len(sample):
        return False
    lowest = _lowest_bits(singles)
    could_be_a_count = (lowest >= 1 / 4) & (singles <= 2**24)  # With weights of 1/2 or 1/4.
    return bool(np.count_nonzero((singles > 2**16 * lowest) & ~could_be_a_count) >= 3)


def _is_blurred(values: Stored) -> bool:
    """Whether the eigenvalues around zero look like the noise of float32.

    Rescaling wipes out the traces in the digits, but not this one. Noise scatters the eigenvalues
    that were zero to both sides alike, and a true defect has no such mirror image.
    """
    rows = np.flatnonzero(values.diagonal() > 0)
    rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    part = block(values, rows)
    part = _floats(part if is_dense(part) else part.toarray())
    roots = np.sqrt(part.diagonal())
    if not len(rows) or not np.isfinite(scaled := part / roots / roots[:, None]).all():
        return False
    eigenvalues = np.linalg.eigvalsh(scaled / 2 + scaled.T / 2)
    depth = -eigenvalues[0]
    below = np.count_nonzero(eigenvalues < -depth / 16)
    above = np.count_nonzero((eigenvalues > depth / 16) & (eigenvalues < 4 * depth))
    is_slight = _LOST_IN_DOUBLE < depth < _LOST_IN_SINGLE * math.sqrt(len(rows))
    return bool(is_slight and 2 <= below <= 3 * above)


def _may_have_cancelled(values: Stored, main: Floats, noise: float) -> bool:
    """Whether small entries can be what is left of large ones, rather than be in other units.

    Then the least on the diagonal ends near the noise of the largest, or the rows sum to zero.
    """
    if values.diagonal().min() <= 0 or _lowest_bits(main.min(keepdims=True))[0] >= noise / 2**10:
        return True
    rows = _floats(values[:: len(main) // 16 + 1]) if is_dense(values) else values
    return bool(abs(rows.sum(axis=1)).sum() <= abs(rows).sum() / 100)


def _last_bit(sample: Floats, single: bool) -> float:
    """Where the entries end. A difference ends at the last bit of the numbers that cancelled."""
    if len(sample) < _MANY:
        return 0.0
    lowest = _lowest_bits(sample)
    # Entries that end sooner are more likely exact, such as counts with weights of 1/2 and 1/4.
    usual, limit = float(np.median(lowest)), 2.0**-7 if single else 2.0**-20
    is_long = np.median(sample / lowest) >= 2**6 and sample.max() >= 2**9 * usual
    return usual if is_long and usual <= limit else 0.0


def _usual_asymmetry(values: Stored, limit: float) -> float:
    """Mirrored entries that differ slightly throughout show the size of their errors."""
    if not is_dense(values) or len(values) < _MANY:
        return 0.0
    part = _floats(values[:: (step := len(values) // 32 + 1), ::step])
    usual = float(np.quantile(np.abs(part - part.T), 0.75))
    return usual if usual <= limit else 0.0
