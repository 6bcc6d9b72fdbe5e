"""Decides any function on a finite domain, from its whole Gram matrix."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from psdverify.functions.no_verdict import NoVerdict
from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.proof.comparisons.enumeration import Enumeration
from psdverify.proof.derivation import Derivation, Step, check
from psdverify.search.blackbox import BlackBox, Budget, OutOfBudget
from psdverify.search.domain import Domain
from psdverify.search.falsify import is_beyond_noise
from psdverify.search.libraries import name_of
from psdverify.terms.comparisons import Enumerated
from psdverify.terms.numerals import show_number
from psdverify.verdict import Verdict, Witness

MAX_POINTS = 6_000
SECONDS = 300.0

#: A refutation on a part of the domain is quicker, and has a smaller witness.
_PARTS = (24, 300)
#: Above the tolerance of any matrix of doubles with up to MAX_POINTS rows.
_DOUBLE_TOLERANCE = 1e-7


def by_enumeration(function: Any, domain: Domain, negative_type: bool, **search: Any) -> Verdict:
    """The verdict on every pair of points. ``budget`` and ``seconds`` limit it, where given."""
    if domain.size() > MAX_POINTS:
        raise NoVerdict(f"the domain has more than {MAX_POINTS:,} points")
    points, seconds = list(domain.every()), search.get("seconds", SECONDS) or math.inf
    budget = Budget(search.get("budget", 2 * MAX_POINTS**2), seconds, lambda spent: None)
    try:
        box = BlackBox(function, points, domain.describe, budget, search.get("calling"))
        box.whole_type = np.int64
        for part, values in _gram_matrices(box, points, seconds):
            verdict = verify_matrix(values, negative_type=negative_type)
            if verdict.status == "not_psd":
                witness = _witness(verdict, part, values)
                if is_beyond_noise(function, domain, witness.inputs, negative_type, **search):
                    found = replace(verdict, build_witness=partial(replace, witness))
                    return _about(found, function, domain, len(part), negative_type)
    except OutOfBudget:
        limit = f"{budget.evaluations:,} values or {seconds:g} s (`budget` and `seconds`)"
        raise NoVerdict(f"its {len(points):,} points would take more than {limit}") from None
    if verdict.status == "not_psd":
        raise NoVerdict("its Gram matrix has a defect, but noise in its values could explain that")
    if verdict.status == "undecided":
        raise NoVerdict(f"its Gram matrix is undecided: {verdict.reason}")
    # For a bare matrix, rounding is guessed from the entries. The search can measure a function's.
    if box.epsilon <= np.finfo(float).eps and verdict.details["tolerance"] > _DOUBLE_TOLERANCE:
        raise NoVerdict("its Gram matrix has a defect that double precision does not explain")
    return _about(verdict, function, domain, len(points), negative_type)


def _gram_matrices(
    box: BlackBox, points: list[Any], seconds: float
) -> Iterator[tuple[list[Any], Any]]:
    """Growing parts of the domain with their values, and at last the whole."""
    for part in [*(_spread(points, count) for count in _PARTS if 2 * count < len(points)), points]:
        start = time.monotonic()
        values = _narrowed(box.full(part), box.epsilon)
        taken = time.monotonic() - start
        if not np.array_equal(box.full(part[:8]), box.full(part[:8])):
            raise NoVerdict("its values do not repeat")
        yield part, values
        # A short run says little about the pace, since it may hold a first call's set-up.
        is_slow = taken > 0.1 and taken * box.cost(len(points)) / box.cost(len(part)) > seconds
        if part is not points and (is_slow or box.cost(len(points)) > box.budget.left):
            raise OutOfBudget


def _spread(points: list[Any], count: int) -> list[Any]:
    """The first points, which are the simplest, and as many from the rest."""
    return points[: count // 2] + Random(0).sample(points[count // 2 :], count // 2)


def _narrowed(values: Any, epsilon: float) -> Any:
    """The values in the type that they came in, which sets the tolerance."""
    is_short = epsilon > np.finfo(float).eps and (values.astype(np.float32) == values).all()
    return values.astype(np.float32) if is_short else values


def _witness(refutation: Verdict, points: list[Any], values: Any) -> Witness:
    if refutation.witness is None:
        i, j = refutation.details["asymmetric_entry"]
        return Witness([points[i], points[j]], [], -abs(values.item(i, j) - values.item(j, i)))
    return replace(refutation.witness, inputs=[points[row] for row in refutation.witness.inputs])


def _about(
    verdict: Verdict, function: Any, domain: Domain, count: int, negative_type: bool
) -> Verdict:
    """A verdict on the Gram matrix of so many points, as one on the function."""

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
        reason=f"by enumeration, from the Gram matrix of {count:,} points: {verdict.reason}",
        build_derivation=derivation,
        details=verdict.details | {"route": "enumeration"},
    )
