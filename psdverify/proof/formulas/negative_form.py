"""Rational points and coefficients whose form is negative."""

from __future__ import annotations

from typing import Annotated, Any

from flint import arb

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.balls import precision
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.points import (
    Key,
    Point,
    ball_values,
    contains,
    exact_value,
    pair_keys,
)
from psdverify.proof.formulas.tools.setting import Inputs, Setting, setting
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import add

MAX_POINTS = 400
Points = Annotated[tuple[Point, ...], lambda points: 0 < len(points) <= MAX_POINTS]
#: Their size sets the precision, and so the time that a special function takes.
Coefficients = Annotated[tuple[int, ...], lambda own: own and max(map(abs, own)) < 2**256]


class NegativeForm(Rule):
    points: Points
    coefficients: Coefficients

    @memory()
    def check(self, term: Formula, domain: Inputs, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        require(all(contains(at, point) for point in self.points), "a point is outside the domain")
        require(
            not at.is_conditional or not sum(self.coefficients), "the coefficients' sum is not 0"
        )
        if term.parameters:
            keys, weights = self._weights(at)
            form = add(
                *(weight * exact_value(at, key) for key, weight in zip(keys, weights, strict=True))
            )
            is_negative = at.has_sign(form, Sign.NEGATIVE)
        else:
            is_negative = self.form(at) < 0
        require(is_negative, "the form is not shown to be negative")
        return []

    def form(self, at: Setting) -> Any:
        """As a ball, for a formula without parameters."""
        keys, weights = self._weights(at)
        with precision(128 + 4 * max(map(abs, self.coefficients)).bit_length()):
            return sum(map(arb.__mul__, ball_values(at, keys, {}), weights), arb(0))

    def _weights(self, at: Setting) -> tuple[list[Key], list[int]]:
        keys, table = pair_keys(at, self.points)
        spend(len(table) ** 2 * arithmetic_work(max(map(abs, self.coefficients)).bit_length()) / 4)
        weights = [0] * len(keys)
        for first, row in zip(self.coefficients, table, strict=True):
            for second, place in zip(self.coefficients, row, strict=True):
                weights[place] += first * second
        return keys, weights
