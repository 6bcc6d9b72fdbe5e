"""The values of a formula's parameters for which it is PSD, proved for whole ranges at a time."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from heapq import heappop, heappush
from itertools import count
from typing import Any

from psdverify.explain.symbolic import sympy_of
from psdverify.formulas.reading import read_formula, real_domain
from psdverify.formulas.search import STEP_WORK, attempt, decide
from psdverify.formulas.thresholds import thresholds
from psdverify.formulas.verdict import UNDECIDED, verdict_of
from psdverify.proof.derivation import Derivation
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import Span, halfway, within
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Inputs, is_reserved, setting, span_of
from psdverify.terms.base import Status
from psdverify.terms.checks import ProofError, portion
from psdverify.terms.formulas import Formula, Range
from psdverify.terms.formulas.expr import NAN, Expr, expr
from psdverify.terms.formulas.functions import build
from psdverify.terms.formulas.syntax import FormulaError, names, parse
from psdverify.verdict import Verdict

#: The work for one question, in the checker's units.
WORK = 60_000_000
_CELL_WORK = 1_000_000
#: A cell is not halved once its sides are this share of the ranges, for one and two parameters.
_FINEST = {1: 1 / 600, 2: 1 / 50}

_PARTS: dict[str, Status] = {"proved": "psd", "refuted": "not_psd", "open": "undecided"}

#: For each parameter, a span or one value.
Sides = tuple[Span | Expr, ...]


@dataclass(frozen=True)
class Cell:
    """A part of the range with one verdict for all its points. ``region`` is its SymPy set."""

    region: Any
    bounds: tuple[tuple[float, float], ...]
    verdict: Verdict

    @property
    def status(self) -> Status:
        return self.verdict.status


@dataclass(frozen=True, repr=False)
class Admissible:
    """The range of a formula's parameters, cut into cells that are proved, refuted or open."""

    formula: str
    covers: str
    parameters: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]
    cells: tuple[Cell, ...]

    def _union(self, status: Status) -> Any:
        import sympy

        regions = [cell.region for cell in self.cells if cell.status == status]
        return sympy.Union(*regions, evaluate=len(self.parameters) == 1 or len(regions) < 2)

    @cached_property
    def proved(self) -> Any:
        """The SymPy set of the values for which the formula is proved valid."""
        return self._union("psd")

    @cached_property
    def refuted(self) -> Any:
        """The SymPy set of the values for which it is proved invalid."""
        return self._union("not_psd")

    @cached_property
    def open(self) -> Any:
        """The SymPy set of the other values."""
        return self._union("undecided")

    def share(self, status: Status) -> float:
        """The part of the range's length or area that has this status."""
        sizes = (
            math.prod(b - a for a, b in one.bounds) for one in self.cells if one.status == status
        )
        return float(sum(sizes) / math.prod(b - a for a, b in self.ranges))

    def __repr__(self) -> str:
        rows = [f"{self.covers}, for {' and '.join(self.parameters)}"]
        for name, status in _PARTS.items():
            is_short = len(self.parameters) == 1
            shown = getattr(self, name) if is_short else f"{self.share(status):.1%} of the area"
            rows.append(f"{name}: {shown}")
        return "\n".join(rows)


def admissible(
    formula: Any, domain: Any, /, negative_type: bool = False, **ranges: Any
) -> Admissible:
    """Split the range of one or two parameters into where a formula is PSD, is not, and is open.

    Give each parameter as ``a=(low, high)``. Both ends belong to the range, and may be exact text
    such as ``"1/3"``. Each part is proved for all its points, and not on a grid.
    """
    if not 1 <= len(ranges) <= 2:
        raise ValueError("admissible takes the ranges of one or two parameters, as in a=(0, 3)")
    term, inputs = read_formula(formula, domain, negative_type, ranges)
    for name in ranges:
        if is_reserved(name):
            raise ValueError(f"{name!r} is a variable or is reserved, so it cannot be a parameter")
        if name not in names(parse(term.text)):
            raise ValueError(f"the formula has no parameter {name!r}")
    spans = tuple(_span(name, ends) for name, ends in ranges.items())
    family = _Family(term, inputs, tuple(ranges), spans)
    family.narrow_domain()
    cells = sorted((family.cell(*found) for found in family.split()), key=lambda one: one.bounds)
    covers = term.covers(family.domain, "undecided")
    return Admissible(term.text, covers, tuple(ranges), tuple(map(_floats, spans)), tuple(cells))


def _span(name: str, ends: Any) -> Span:
    try:
        low, high = [ends] if isinstance(ends, str) else ends
        return span_of(Range(str(low), str(high)))
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} needs a range (low, high) of two finite numbers, with low < high"
        ) from None


def _ends(side: Span | Expr) -> tuple[Expr, Expr]:
    return (side, side) if isinstance(side, Expr) else (side.low or NAN, side.high or NAN)


def _floats(side: Span | Expr) -> tuple[float, float]:
    with precision():
        low, high = (float(ball(end)) for end in _ends(side))
    return low, high


@dataclass
class _Family:
    term: Formula
    domain: Inputs
    names: tuple[str, ...]
    spans: tuple[Span, ...]

    def member(self, sides: Sides) -> Formula:
        """The formula on a cell. A single value takes the place of its parameter."""
        pairs = list(zip(self.names, sides, strict=True))
        values = {name: side for name, side in pairs if isinstance(side, Expr)}
        text = build(parse(self.term.text), values).text if values else self.term.text
        ranges = (
            (name, Range(str(side.low), str(side.high), side.has_low, side.has_high))
            for name, side in pairs
            if isinstance(side, Span)
        )
        return Formula(text, tuple(ranges), self.term.negative_type)

    def narrow_domain(self) -> None:
        """As for one formula. Bad input is a formula that has no real value for any parameters."""
        errors = []
        for share in (shares := (0.37, 0.11, 0.89)):
            point = tuple(
                expr(Fraction(float(within(span, share))).limit_denominator(10**6))
                for span in self.spans
            )
            try:
                with suppress(ProofError), memory(), portion(STEP_WORK):
                    self.domain = real_domain(self.member(point), self.domain)
            except FormulaError as error:
                errors.append(error)
        if len(errors) == len(shares):
            raise errors[0]

    def _shares(self, sides: Sides) -> list[float]:
        pairs = zip(map(_floats, sides), map(_floats, self.spans), strict=True)
        return [(b - a) / (high - low) for (a, b), (low, high) in pairs]

    def split(self) -> list[tuple[Sides, Derivation | None]]:
        """The largest cell is tried first, so that the work ends with little left open."""
        order = count()
        waiting: list[tuple[float, int, Sides]] = [(-1, next(order), self.spans)]
        done: list[tuple[Sides, Derivation | None]] = []
        with suppress(ProofError), portion(WORK):
            while waiting:
                sides = waiting[0][2]
                found, guesses = attempt(partial(self._decide, sides), WORK) or (None, [])
                parts = [] if found else self._parts(sides, guesses)
                sizes = [math.prod(share or 1 / 20 for share in self._shares(one)) for one in parts]
                heappop(waiting)
                done += [] if parts else [(sides, found)]
                for size, part in zip(sizes, parts, strict=True):
                    heappush(waiting, (-size, next(order), part))
        return done + [(sides, None) for _, _, sides in waiting]

    def _decide(self, sides: Sides) -> tuple[Derivation | None, list[tuple[Expr, Expr]]]:
        term = self.member(sides)
        with memory() as known:
            at = setting(term, self.domain)
            found = None if at.kernel == NAN else decide(term, self.domain, _CELL_WORK)
            if found or not term.parameters:
                return found, []
            return None, thresholds(list(known.get("doubts", ())), at.parameters)

    def _parts(self, sides: Sides, guesses: list[tuple[Expr, Expr]]) -> list[Sides]:
        """Cut at a likely threshold, which becomes a cell of its own, or else in half."""
        shares = self._shares(sides)
        if max(shares) <= _FINEST[len(sides)]:
            return []
        axis = self.names.index(guesses[0][0].text) if guesses else shares.index(max(shares))
        span = sides[axis]
        assert isinstance(span, Span)
        cut = guesses[0][1] if guesses else expr(halfway(span) or 0)
        is_apart = bool(guesses) or len(sides) == 1
        own: list[Span | Expr] = [cut] * is_apart
        own += [Span(span.low, cut, span.has_low, False)] * (cut != span.low)
        own += [Span(cut, span.high, not is_apart, span.has_high)] * (cut != span.high)
        return [(*sides[:axis], one, *sides[axis + 1 :]) for one in own]

    def cell(self, sides: Sides, found: Derivation | None) -> Cell:
        import sympy

        def region(side: Span | Expr) -> Any:
            low, high = (sympy_of(parse(end.text)) for end in _ends(side))
            if isinstance(side, Expr):
                return sympy.FiniteSet(low)
            return sympy.Interval(low, high, not side.has_low, not side.has_high)

        whole = region(sides[0]) if len(sides) == 1 else sympy.ProductSet(*map(region, sides))
        covers = f"{self.term.text} for {', '.join(self.names)} in {whole}"
        verdict = verdict_of(found) if found else Verdict("undecided", covers, UNDECIDED)
        return Cell(whole, tuple(map(_floats, sides)), verdict)
