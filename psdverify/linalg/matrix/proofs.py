"""Decides a user's matrix, and states the claim and the steps that a proof file holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from psdverify.linalg.band import Rational
from psdverify.linalg.banded import require_checkable
from psdverify.linalg.matrix.decision import OnRows
from psdverify.linalg.matrix.distances import anchored, decide_distances, largest_entry
from psdverify.linalg.matrix.forgiving import Outcome, decide_rounded, decide_to
from psdverify.linalg.matrix.reading import (
    Square,
    Stored,
    block,
    count_entries,
    nonzero_entries,
    rational,
)
from psdverify.linalg.matrix.rounding import Rounding
from psdverify.proof.derivation import Deferred, Derivation, Step
from psdverify.proof.matrices.anchoring import Anchoring
from psdverify.proof.matrices.asymmetry import Asymmetry
from psdverify.proof.matrices.balanced_vector import BalancedVector
from psdverify.proof.matrices.basis import Basis
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.given_dominance import GivenDominance
from psdverify.proof.matrices.given_vector import GivenVector
from psdverify.proof.matrices.spanning import Spanning
from psdverify.terms.base import Claim, Decided, Rows, Term
from psdverify.terms.data import Packed
from psdverify.terms.matrices import Distances, Given, Spanned

MAX_ENTRIES = 2 * 10**6
_WHOLE_REFUTED_ENTRIES = 10**5
_MAX_ELIMINATED_PRODUCTS = 10**6


class _Entries(Packed):
    """The (row, column, value) of a block's entries, which are listed only to be saved."""

    def __init__(self, values: Stored, rows: Sequence[int], unit: Rational) -> None:
        self._values, self._rows, self._unit = values, rows, unit

    @cached_property
    def _listed(self) -> list[tuple[int, int, Rational]]:
        require_checkable(count_entries(self._values), MAX_ENTRIES, "entries")
        rows, entries = self._rows, nonzero_entries(self._values)
        return [(rows[i], rows[j], value * self._unit) for i, j, value in entries]

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, index: Any) -> Any:
        return self._listed[index]

    def __iter__(self) -> Iterator[tuple[int, int, Rational]]:
        return iter(self._listed)


@np.errstate(all="ignore")  # Overflow and underflow are expected, and accounted for.
def decide(square: Square, tolerance: Rational | None, negative_type: bool) -> Outcome:
    """The outcome of the question that ``verify_matrix`` states."""
    if negative_type:
        return decide_distances(square, tolerance)
    if tolerance is None and square.precision:
        return decide_rounded(square.values, partial(Rounding.of, square, square.values.diagonal()))
    return decide_to(square.values, tolerance or 0)


@np.errstate(all="ignore")
def derivation(square: Square, outcome: Outcome, negative_type: bool) -> Derivation:
    """The derivation of a decided outcome. Its evidence is written out when it is asked for."""
    decision = outcome.decision
    status: Decided = "psd" if decision.status == "psd" else "not_psd"
    term: Term
    if isinstance(decision, OnRows) and _is_stated_by_rows(square, outcome, decision):
        term = _spanned(square, decision, negative_type)
        step = partial(_spanning_step, decision)
    else:
        term = _stated(square, outcome, negative_type)
        step = partial(_step, square, outcome, negative_type)
    return Derivation(Claim(term, Rows(), status), Deferred(decision.reason, step))


def absolute_tolerance(square: Square, outcome: Outcome) -> Fraction:
    """The ε of a claim of negative type."""
    return Fraction(outcome.tolerance * largest_entry(square.values) * square.unit)


def _stated(square: Square, outcome: Outcome, negative_type: bool) -> Given | Distances:
    values, size, rows = square.values, square.values.shape[0], None
    if outcome.decision.status == "not_psd" and count_entries(values) > _WHOLE_REFUTED_ENTRIES:
        rows = tuple(outcome.asymmetric or outcome.decision.vector())
        values = block(values, rows)
    entries = _Entries(values, rows or range(size), square.unit)
    if negative_type:
        return Distances(
            Given(size, Fraction(0), entries, rows), absolute_tolerance(square, outcome)
        )
    return Given(size, Fraction(outcome.tolerance), entries, rows)


@np.errstate(all="ignore")
def _step(square: Square, outcome: Outcome, negative_type: bool) -> Step:
    decision = outcome.decision
    if outcome.asymmetric:
        return Step(Asymmetry(*outcome.asymmetric))
    if decision.status == "not_psd":
        vector: Any = decision.vector()
        rule = BalancedVector if negative_type else GivenVector
        return Step(rule(tuple(vector), tuple(vector.values())))
    require_checkable(count_entries(square.values), MAX_ENTRIES, "entries")
    if square.unit != 1:  # A factor of a multiple of the matrix is no evidence for the matrix.
        square = Square(square.values.astype(object) * square.unit)
        decision = decide(square, outcome.tolerance, negative_type).decision
    is_spanned = isinstance(decision, OnRows) and decision.spanning
    evidence = Step(Elimination() if is_spanned else decision.evidence())
    if negative_type:
        return Step(Anchoring(Fraction(largest_entry(square.values) * square.unit)), [evidence])
    if not isinstance(decision, OnRows):
        return Step(GivenDominance())
    rows = range(square.values.shape[0]) if is_spanned else decision.rows.tolist()
    return Step(Basis(tuple(rows), ()), [evidence])


def _is_stated_by_rows(square: Square, outcome: Outcome, decision: OnRows) -> bool:
    """A matrix of low rank is stated whole only if the checker can quickly eliminate it."""
    rank = len(decision.rows)
    products = rank * (1 + rank / 16) * square.values.shape[0] ** 2
    return decision.spanning and not outcome.tolerance and products > _MAX_ELIMINATED_PRODUCTS


def _spanned(square: Square, decision: OnRows, negative_type: bool) -> Spanned:
    values = square.values
    if negative_type:
        values = anchored(values, largest_entry(values), 0)
    part = values[decision.rows]
    part = part if isinstance(part, np.ndarray) else part.toarray()
    require_checkable(part.size, 10 * MAX_ENTRIES, "entries")
    rows: Any = tuple(tuple(map(rational, row)) for row in part.tolist())
    return Spanned(tuple(decision.rows.tolist()), rows, Fraction(square.unit), negative_type)


@np.errstate(all="ignore")
def _spanning_step(decision: OnRows) -> Step:
    return Step(Spanning(), [Step(decision.evidence())])
