"""Decides any function on a finite domain, from its whole Gram matrix."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import numpy as np

from psdverify.functions.naming import NoVerdict, name_of
from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.proof.comparisons.enumeration import Enumeration
from psdverify.proof.derivation import Derivation, Step, check
from psdverify.search.blackbox import BlackBox, Budget, OutOfBudget
from psdverify.search.domain import Domain
from psdverify.terms.comparisons import Enumerated
from psdverify.terms.numerals import show_number
from psdverify.verdict import Verdict, Witness

MAX_POINTS = 6_000
SECONDS = 300.0

#: A refutation on a part of the domain is quicker, and has a smaller witness.
_PARTS = (24, 300)
#: Cancellation inside a function can cost half its digits, which the search can tell from a defect.
_PLAIN_DEFECT = Fraction(1, 10**6)


def by_enumeration(function: Any, domain: Domain, negative_type: bool, **search: Any) -> Verdict:
    """The verdict on every pair of points. ``budget`` and ``seconds`` limit it, where given."""
    size = domain.size()
    if size > MAX_POINTS:
        raise NoVerdict(f"the domain has more than {MAX_POINTS:,} points")
    points = list(domain.every())
    seconds = search.get("seconds", SECONDS) or math.inf
    budget = Budget(search.get("budget", 2 * MAX_POINTS**2), seconds, lambda spent: None)
    parts = [_spread(points, count) for count in _PARTS if 2 * count < len(points)]
    try:
        box = BlackBox(function, points, domain.describe, budget, calling=search.get("calling"))
        for part in [*parts, points]:
            start = time.monotonic()
            values = _narrowed(box.full(part), box.epsilon)
            pace = (time.monotonic() - start) / box.cost(len(part))
            if not np.array_equal(box.full(part[:8]), box.full(part[:8])):
                raise NoVerdict("its values do not repeat")
            verdict = _on_values(values, negative_type, search.get("noise"), part is points)
            if verdict is not None:
                return _about(verdict, function, domain, part, values, negative_type)
            cost, is_timed = box.cost(len(points)), time.monotonic() - start > 0.1
            if cost > budget.left or (is_timed and cost * pace > seconds):
                raise OutOfBudget
    except OutOfBudget:
        limit = f"{budget.evaluations:,} values or {seconds:g} s (`budget` and `seconds`)"
        raise NoVerdict(f"its {len(points):,} points would take more than {limit}") from None
    raise AssertionError("the whole domain always gives a verdict or a reason")


def _spread(points: list[Any], count: int) -> list[Any]:
    """The first points, which are the simplest, and as many from the rest."""
    return points[: count // 2] + Random(0).sample(points[count // 2 :], count // 2)


def _narrowed(values: Any, epsilon: float) -> Any:
    """The values in the type that they came in, which sets the tolerance."""
    return values.astype(np.float32) if epsilon > 1e-10 and _fits_float32(values) else values


def _fits_float32(values: Any) -> bool:
    return bool((values.astype(np.float32) == values).all())


def _on_values(values: Any, negative_type: bool, noise: Any, is_whole: bool) -> Verdict | None:
    decide = partial(verify_matrix, values, negative_type=negative_type)
    verdict = decide()
    if verdict.status == "not_psd" and values.dtype != object:
        allowed = max(_PLAIN_DEFECT, Fraction(noise or 0) * len(values))
        allowed *= 1000 if values.dtype == np.float32 else 1
        if allowed >= 1 or decide(tolerance=allowed).status != "not_psd":
            if is_whole:
                raise NoVerdict("its Gram matrix has a small defect, which may be noise")
            return None
    if is_whole and verdict.status == "undecided":
        raise NoVerdict(f"its Gram matrix is undecided: {verdict.reason}")
    return verdict if is_whole or verdict.status == "not_psd" else None


def _about(
    verdict: Verdict,
    function: Any,
    domain: Domain,
    points: list[Any],
    values: Any,
    negative_type: bool,
) -> Verdict:
    """A verdict on the Gram matrix of these points, as one on the function."""

    def witness() -> Witness | None:
        if rows := verdict.details.get("asymmetric_entry"):
            i, j = rows
            return Witness([points[i], points[j]], [], -abs(values[i, j] - values[j, i]))
        found = verdict.witness
        return found and replace(found, inputs=[points[row] for row in found.inputs])

    def derivation() -> Derivation:
        assert verdict.build_derivation
        inner = verdict.build_derivation()
        term = Enumerated(name, f"{domain!r:.200}", inner.claim.term)
        return check(replace(inner.claim, term=term), Step(Enumeration(), [inner]))

    name, tolerance = name_of(function), verdict.details["tolerance"]
    within = f"to tolerance {show_number(tolerance)}" if tolerance else "exactly"
    question = "the negative type of " * negative_type
    return replace(
        verdict,
        covers=f"{question}the function {name}, on every point of {domain!r:.200}, {within}",
        reason=f"by enumeration, from the Gram matrix of {len(points):,} points: {verdict.reason}",
        build_witness=witness,
        build_derivation=derivation,
        details=verdict.details | {"route": "enumeration"},
    )
