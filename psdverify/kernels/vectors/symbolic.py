"""The kernel on vectors that a formula states."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.formulas.reading import read_formula, real_domain, text_of
from psdverify.formulas.search import STEP_WORK
from psdverify.formulas.verdict import UNDECIDED, derive, verdict_of
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import read_once, record_name
from psdverify.kernels.parameters import AllowIndefinite, Kind
from psdverify.kernels.vectors.formula_blocks import formula_blocks
from psdverify.kernels.vectors.points import read_points
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Inputs, constant, is_variable
from psdverify.proof.vectors.accepted import Accepted
from psdverify.terms import base
from psdverify.terms.checks import ProofError, portion
from psdverify.terms.formulas import MAX_DIMENSION, Cuboid, Line, Range, Space, Sphere
from psdverify.terms.formulas.syntax import FormulaError, names, parse
from psdverify.terms.vectors import OnPoints
from psdverify.theory.prover import Finding, attempt, tactic

#: How far from 1 the length of a unit vector may be. It allows for single precision.
_UNIT_SLACK = 1e-6


def _read_text(formula: Any, name: str) -> str:
    parse(text := text_of(formula))
    return text


@dataclass(eq=False)
class Symbolic(Kernel):
    """A formula as a kernel on vectors, such as ``Symbolic("exp(-r) * cos(r)")``.

    The formula is text or a SymPy expression, as ``verify`` takes it: r is the distance, t the
    inner product, xx and yy the squared norms, and x1, y1, x2, ... the coordinates. Text is never
    run. A formula that is proved not PSD in the dimension of the data is refused.

    Give a ``domain``, such as ``domains.sphere(3)`` or ``domains.interval(0, 1)``, for a formula
    that is valid only there. Inputs outside it are then refused.
    """

    formula: Annotated[Any, Kind(_read_text)]
    domain: Any = None
    allow_indefinite: AllowIndefinite = False

    def _stated(self, dimension: int | None) -> OnPoints:
        given = None if self.domain is None else read_formula(self.formula, self.domain)[1]
        return _on_points(self.formula, given, dimension)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> base.Term:
        return self._stated(length)

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        return read_once(inputs, read_points).shape[1], None

    def _prepare(self, inputs: list[Any]) -> Blocks:
        points = read_once(inputs, read_points)
        term = self._stated(points.shape[1])
        for index in np.flatnonzero(~_are_inside(points, term.points))[:1]:
            where = f" is outside the formula's domain, which is {term.points.describe('psd')}"
            raise KernelError(record_name(inputs, index), where)
        return formula_blocks(term, points, inputs)


@lru_cache(maxsize=64)
def _on_points(text: str, given: Inputs | None, dimension: int | None) -> OnPoints:
    """The formula on the vectors of this dimension, less those at which it only has a limit."""
    points = given or _whole_space(set(names(parse(text))), dimension)
    own = getattr(points, "dimension", 1)
    if dimension == 1 and isinstance(points, Sphere):
        raise ValueError("the inputs have one coordinate, but points of a sphere need at least two")
    if dimension and own is None and isinstance(points, Space | Sphere):
        points = replace(points, dimension=dimension)
    elif dimension and dimension != own:
        where = points.describe("psd")
        raise ValueError(f"the inputs have {dimension} coordinates, but the formula is on {where}")
    formula, points = read_formula(text, points)
    # A formula such as sqrt(x*y) may still have values on the data, which are then checked.
    with suppress(ProofError, FormulaError, RecursionError), memory(), portion(STEP_WORK):
        points = real_domain(formula, points)
    return OnPoints(formula, points)


def _whole_space(used: set[str], dimension: int | None) -> Inputs:
    # The line has more rules than R¹, but it cannot leave out a zero that a norm divides by.
    if used & {"x", "y"} or (dimension == 1 and used - {"r"} and not used & {"xx", "yy"}):
        return Line(Range(None, None))
    coordinates = {
        name for name in used if name[1:].isdigit() and is_variable(name, Space(MAX_DIMENSION))
    }
    if dimension or not coordinates:
        return Space(dimension)
    if used & {"r", "t", "xx", "yy"}:
        raise ValueError("the verdict on this formula depends on the dimension: pass it as length")
    return Space(max(int(name[1:]) for name in coordinates))  # Later coordinates play no part.


def _are_inside(points: Floats, domain: Inputs) -> Any:
    """Ends are rounded to floats, as the data were."""
    if isinstance(domain, Sphere):
        return np.abs(np.linalg.norm(points, axis=1) - 1) <= _UNIT_SLACK
    if isinstance(domain, Line):
        span, x = domain.span, points[:, 0]
        with precision():
            low = float(ball(constant(span.low))) if span.low else -np.inf
            high = float(ball(constant(span.high))) if span.high else np.inf
        return (x >= low if span.has_low else x > low) & (x <= high if span.has_high else x < high)
    inside = points.any(axis=1) | domain.has_zero
    if isinstance(domain, Cuboid):
        lows, highs = np.array(domain.bounds, dtype=float).T
        inside &= ((lows <= points) & (points <= highs)).all(axis=1)
    return inside


@tactic.register
def _by_formula(term: OnPoints, domain: base.Inputs) -> Finding:
    derivation, _ = derive(term.formula, term.points)
    if derivation is None:
        return Finding(UNDECIDED)
    verdict = verdict_of(derivation)
    known = Finding(f"{verdict.covers}: {verdict.reason}", derivation, details=verdict.details)
    return attempt(Accepted(), term, domain, derivation.claim.status, [known])
