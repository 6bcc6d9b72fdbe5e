"""Single values of a formula in ball arithmetic, for where floats fail."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from random import Random

from psdverify.formulas.values import evaluator
from psdverify.proof.formulas.tools.setting import Inputs, setting
from psdverify.terms.checks import ProofError
from psdverify.terms.formulas import Formula

_NUDGE = Fraction(1, 2**100)

Point = tuple[float, ...]


class ExactValues:
    """A removable singularity takes its limit, and a value that is not found is NaN."""

    def __init__(self, formula: Formula, points: Inputs) -> None:
        self.expression = setting(formula, points).kernel
        self._evaluate = evaluator(formula.text, points)
        self._remembered = lru_cache(maxsize=2**12)(self._value)

    def __call__(self, x: Point, y: Point) -> float:
        return self._remembered(x, y)

    def _value(self, x: Point, y: Point) -> float:
        try:
            value = self._evaluate(x, y)
            return self._joint_limit(x, y) if math.isnan(value) else value
        except (ProofError, OverflowError):  # The work ran out, or a distance is infinite.
            return math.nan

    def _joint_limit(self, x: Point, y: Point) -> float:
        """For several singular variables at once: the value close by, if three tries agree."""

        def nudged(seed: int) -> float:
            rng = Random(seed)
            moved = [Fraction(one) + _NUDGE * Fraction(rng.uniform(-1, 1)) for one in x + y]
            return self._evaluate(moved[: len(x)], moved[len(x) :])

        first, *others = map(nudged, range(3))
        agree = all(math.isclose(first, one, rel_tol=1e-14, abs_tol=1e-25) for one in others)
        return first if agree else math.nan
