"""A formula as a kernel that can be added to others, multiplied with them and mapped."""

from __future__ import annotations

from psdverify.terms.base import Term
from psdverify.terms.formulas import Cuboid, Formula, Line, Space, Sphere


class OnPoints(Term):
    """The kernel that accepts the points of this set, and has the formula's values on them."""

    formula: Formula
    points: Space | Cuboid | Sphere | Line

    def describe(self) -> str:
        return self.formula.describe()
