"""What the digits of a kernel's values tell about their accuracy."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.search.forms import Floats, Noise

#: The error of a long computation in double precision.
DOUBLE = 1e-12
#: A few roundings in single precision.
SINGLE = 2.0**-21
#: Steps coarser than this share of the values belong to the formula, as those of a count do.
COARSEST = 1 / 30

_FINEST_WEIGHT = 2.0**-7
_FORMATS = {8: "bfloat16", 11: "float16", 24: "float32"}
_FIXED_POINT = 2000  # Larger whole floats may be rounded, as in round(1e4 * k).
_REMEMBERED = 2000


class Digits:
    """Reads the digits of the first few thousand distinct values."""

    def __init__(self, continuous: bool) -> None:
        self._continuous, self._largest = continuous, 0.0
        #: Distinct, positive and sorted, as the functions below take them.
        self._seen = np.empty(0)
        self._roundings: list[Noise] | None = None

    def read(self, values: Any) -> None:
        """Take in more of the kernel's values."""
        sizes = np.abs(values.astype(np.float64))
        self._largest = max(self._largest, float(sizes.max()))
        if len(self._seen) < _REMEMBERED:
            self._seen, self._roundings = np.union1d(self._seen, sizes[sizes > 0]), None

    def roundings(self) -> list[Noise]:
        """The roundings that all the values show."""
        if self._roundings is None:
            found = [_rounding(self._seen, self._continuous)]
            if self._continuous or not self.are_accurate():
                found.append(_common_step(self._seen))
            self._roundings = [noise for noise in found if noise]
        return self._roundings

    def are_small_counts(self) -> bool:
        """Whether the values are counts, too small to be rounded numbers in disguise."""
        return _is_counted(self._seen) and self._largest < _FIXED_POINT

    def are_accurate(self) -> bool:
        """Whether the values show that they have double precision.

        Weighted counts do: their differences repeat to the last bits, and never only nearly.
        """
        values = self._seen
        if len(values) < 2 or _is_counted(values):
            return True
        tiny, near = 1e-13 * values[-1], SINGLE * values[-1]
        gaps = np.diff(values)
        changes = np.diff(np.sort(gaps[gaps > tiny]), prepend=0.0)
        repeated = changes <= tiny
        return bool(repeated.sum() >= max(8, len(changes) / 2) and all(changes[~repeated] > near))

    def may_wrap(self, limit: float) -> bool:
        """Whether the values are whole, and come near the limit of their type but never pass it."""
        return limit**0.9 < self._largest <= limit and not (self._seen % 1).any()


def holds_floats(value: Fraction | int) -> bool:
    """Whether a fraction has the long binary or decimal denominator of a float."""
    twos = value.denominator & -value.denominator
    return value.denominator > 10**7 and twos >= 2**12 and value.denominator // twos < 10**14


def _rounding(values: Floats, continuous: bool) -> Noise | None:
    """Rounding to a short binary format, or to decimals."""
    if not len(values):
        return None
    mantissas, exponents = np.frexp(values)
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    lowest = (whole & -whole).astype(np.float64)
    bits = 53 - np.log2(lowest).astype(int)
    most, step = int(bits.max()), float(np.ldexp(lowest, exponents - 53).min())
    if most in _FORMATS and values[-1] / 2.0 ** (most + 1) >= step and (bits >= most - 1).sum() > 3:
        binary = Noise(2.0 ** (3 - most), 0.0, f"values rounded to {_FORMATS[most]}")
    elif step >= _FINEST_WEIGHT or (bits >= 6).sum() < 2:
        # Counts, perhaps with weights such as 3/4. Long ones may have passed through float32.
        return Noise(SINGLE, 0.0, "values that fit float32") if most == 24 else None
    else:
        binary = Noise(2.0 ** (2 - most), 2 * step, f"values with only {most} significant bits")
    return _decimal(values, most <= 24, continuous) or (binary if most < 42 else None)


def _decimal(values: Floats, single: bool, continuous: bool) -> Noise | None:
    """Rounding gives the very nearest float to a decimal; sums with weights like 0.3 do not."""
    kind = np.float32 if single and values[-1] < 1e38 else np.float64
    spelled = [
        np.format_float_scientific(kind(v), trim="-") for v in values[:: len(values) // 300 + 1]
    ]
    parts = [text.split("e") for text in spelled]
    digits = np.array([len(mantissa.replace(".", "")) for mantissa, _ in parts])
    places = digits - 1 - np.array([int(exponent) for _, exponent in parts])
    most, finest = int(digits.max()), int(places.max())
    if most > (6 if kind is np.float32 else 13):
        return None
    step = 10.0**-finest
    if most > 2 and len(set(places[digits == most].tolist())) > 1:
        return Noise(10.0 ** (1 - most), step, f"values rounded to {most} significant digits")
    if finest < 1 or (step > values[-1] * COARSEST and not continuous):
        return None
    # Rounding ends in any digit. Multiples of 0.05, or a count plus 0.3, do not.
    endings = set((np.rint(values / step) % 10).tolist())
    if len(values) >= 12 and (endings <= {0, 5} or (len(endings) <= 2 and values[-1] >= 4)):
        return None
    return Noise(0.0, step, f"values rounded to a multiple of {step:g}")


def _common_step(values: Floats) -> Noise | None:
    """Values that were rounded and then scaled are all multiples of one small step."""
    if len(values) < 3 or _is_counted(values):
        return None
    denominators = []
    for share in (values[:: len(values) // 40 + 1] / values[-1]).tolist():
        nearest = Fraction(share).limit_denominator(10**6)
        if abs(nearest - share) > 1e-15:
            return None
        denominators.append(nearest.denominator)
    # True ratios, such as Jaccard's, have many small denominators and not one large one.
    if (steps := math.lcm(*denominators)) < 100 or steps > max(denominators):
        return None
    step = float(values[-1]) / steps
    return Noise(0.0, 2 * step, f"values that are all multiples of {step:.3g}")


def _is_counted(values: Floats) -> bool:
    """Whether these are counts, perhaps with weights such as 3/4, which floats hold exactly."""
    return not (values % _FINEST_WEIGHT).any() and values.max(initial=0) < 2**45
