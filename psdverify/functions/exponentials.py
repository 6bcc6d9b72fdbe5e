"""The one function beyond polynomials that the trace follows: an exponential, taken last."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.functions.symbols import Symbol, refusal

_NUMBERS = (int, float, Fraction, np.int64, np.float64)


class Exponential(Symbol):
    """factor·exp(rate·exponent), with a factor and a rate above 0."""

    __slots__ = ("exponent", "factor", "rate")

    def __init__(self, exponent: Any, rate: float = 1.0, factor: float = 1.0) -> None:
        self.tape, self.factor = exponent.tape, factor
        self.exponent, self.rate = (exponent, rate) if rate > 0 else (-exponent, -rate)

    def __mul__(self, other: Any) -> Exponential:
        if type(other) not in _NUMBERS or not 0 < other < math.inf:
            self._refuse()
        return Exponential(self.exponent, self.rate, self.factor * float(other))

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Exponential:
        return self * (1 / other)  # type: ignore[no-any-return]

    _refuse = refusal(
        "goes on from an exponential of a value that depends on letters. The trace follows an "
        "exponential only as the last step, times a positive number"
    )
    __eq__ = __ne__ = __add__ = __radd__ = __sub__ = __rsub__ = __pow__ = __float__ = _refuse
    __hash__ = Symbol.__hash__
