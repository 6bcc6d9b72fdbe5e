"""Single values of a formula in ball arithmetic, for where floats fail."""

from __future__ import annotations

import math
from functools import lru_cache

from psdverify.formulas.values import evaluator
from psdverify.proof.formulas.tools.setting import Inputs, setting
from psdverify.terms.checks import ProofError
from psdverify.terms.formulas import Formula


class ExactValues:
    """A removable singularity takes its limit, and a value that is not found is NaN."""

    def __init__(self, formula: Formula, points: Inputs) -> None:
        self.expression = setting(formula, points).kernel
        self._evaluate = lru_cache(maxsize=2**12)(evaluator(formula.text, points))

    def __call__(self, x: tuple[float, ...], y: tuple[float, ...]) -> float:
        try:
            return self._evaluate(x, y)
        except (ProofError, OverflowError):  # The work ran out, or a distance is infinite.
            return math.nan
