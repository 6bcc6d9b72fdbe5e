"""Kernels that are given by a formula, and the sets that they live on."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated

from psdverify.terms.base import Domain, Status, Term
from psdverify.terms.data import Data

MAX_DIMENSION = 10**6
Dimension = Annotated[int, lambda dimension: 1 <= dimension <= MAX_DIMENSION]
SphereDimension = Annotated[int, lambda dimension: 2 <= dimension <= MAX_DIMENSION]


class Range(Data):
    """The numbers between two constants, which are formulas. None is an infinite end."""

    low: str | None
    high: str | None
    has_low: bool = True
    has_high: bool = True

    def __str__(self) -> str:
        left = f"[{self.low}" if self.has_low and self.low else f"({self.low or '-oo'}"
        right = f"{self.high}]" if self.has_high and self.high else f"{self.high or 'oo'})"
        return f"{left}, {right}"


class Formula(Term):
    """A claim about it holds for each value of its parameters.

    With ``negative_type``, a claim is about the forms of minus the formula whose coefficients
    sum to zero.
    """

    text: str
    parameters: tuple[tuple[str, Range], ...] = ()
    negative_type: bool = False

    def describe(self) -> str:
        ranges = " and ".join(f"every {name} in {span}" for name, span in self.parameters)
        subject = f"the negative type of {self.text}" if self.negative_type else self.text
        return f"{subject} for {ranges}" if ranges else subject


class Space(Domain):
    """Rᵈ, or each Rᵈ for None. It may lack the zero vector."""

    dimension: Dimension | None
    has_zero: bool = True

    def describe(self, status: Status) -> str:
        vectors = "" if self.has_zero else "the non-zero vectors of "
        return vectors + _space(self.dimension, status)


class Cuboid(Domain):
    """The vectors whose coordinates lie between these bounds. It may lack the zero vector."""

    bounds: tuple[tuple[Fraction, Fraction], ...]
    has_zero: bool = True

    @property
    def dimension(self) -> int:
        return len(self.bounds)

    def describe(self, status: Status) -> str:
        sides = [f"[{low}, {high}]" for low, high in self.bounds]
        is_cube = len(set(sides)) == 1 < len(sides)
        vectors = "" if self.has_zero else "the non-zero vectors of "
        return f"{vectors}the box {f'{sides[0]}^{len(sides)}' if is_cube else ' x '.join(sides)}"


class Sphere(Domain):
    """The unit vectors of Rᵈ for d ≥ 2, or of each Rᵈ for None."""

    dimension: SphereDimension | None

    def describe(self, status: Status) -> str:
        return f"the unit sphere of {_space(self.dimension, status)}"


class Line(Domain):
    """An interval of real numbers."""

    span: Range

    def describe(self, status: Status) -> str:
        return f"the interval {self.span}"


class Falling(Domain):
    """Not a set of inputs. Here "PSD" says that f(s_) is completely monotone for s_ > 0.

    "Negative type" says that its derivative is, as for a Bernstein function.
    """

    def describe(self, status: Status) -> str:
        return "the positive numbers, as a completely monotone function"


class Rising(Domain):
    """Not a set of inputs. Here "PSD" says that f(z_) is a power series without a negative
    coefficient for |z_| < radius. "Negative type" says that minus its derivative is.
    """

    radius: str | None

    def describe(self, status: Status) -> str:
        return f"the numbers below {self.radius or 'oo'} in size, as a power series"


def _space(dimension: int | None, status: Status) -> str:
    if dimension is None:
        return "R^d for some d" if status == "not_psd" else "R^d for every d"
    return f"R^{dimension}"
