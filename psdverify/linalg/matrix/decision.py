"""Takes a dense or sparse matrix, with an allowance on its diagonal, up the ladder."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from psdverify.linalg import banded
from psdverify.linalg.band import Integers, Vector
from psdverify.linalg.banded import Decision
from psdverify.linalg.cholesky import Proposal, ScaledBand
from psdverify.linalg.matrix import sparse
from psdverify.linalg.matrix.dense import Dense, is_negative
from psdverify.linalg.matrix.rank import MAX_LONG_SIZE, independent_rows, spans, whole_multiple
from psdverify.linalg.matrix.reading import Stored, block, is_dense, rational
from psdverify.linalg.matrix.symmetric import Allowance, Symmetric
from psdverify.linalg.matrix.witness import short_vector
from psdverify.linalg.vectors import in_small_integers, small_minor
from psdverify.proof.matrices.dominance import Dominance

_MAX_DENSIFIED = 4000
_QUICK_IN_INTEGERS = 32
TOO_WIDE = Decision(
    "undecided",
    "no negative direction was found, and a factor would have more than "
    f"{sparse.MAX_FACTOR_ENTRIES:.0e} entries",
)
_DOMINANT = Decision("psd", "it is diagonally dominant", Dominance)


@dataclass(frozen=True, kw_only=True)
class OnRows(Decision):
    """A proof whose evidence is about the block on ``rows``, in their order.

    The other rows are zero, or with ``spanning`` they are combinations of these.
    """

    rows: Integers
    spanning: bool = False


class Attempt:
    """The question whether (A + Aᵀ)/2 is PSD with this allowance, for A symmetric to it.

    Its decisions speak of the rows as given. With an absolute allowance only refutations count.
    """

    def __init__(self, values: Stored, allowance: Allowance) -> None:
        self.values, self.allowance = values, allowance

    def prove(self) -> Decision | None:
        """A proof by the first rung alone."""
        if self.plain or self.floats is None:
            return self.plain if self.plain and self.plain.status == "psd" else None
        return self._as_given(banded.prove_in_floats(self.matrix, self.floats))

    def refute(self) -> Decision | None:
        """A refutation by the second rung alone."""
        if self.plain:
            return self.plain if self.plain.status == "not_psd" else None
        if self.floats is None:
            return self._as_given(self._by_vector(sparse.negative_vector(self.matrix)))
        return self._as_given(banded.refute_in_floats(self.matrix, self.floats))

    def decide(self) -> Decision:
        """The decision of the whole ladder."""
        if self.plain:
            return self.plain
        if self.floats is None:
            return self.refute() or TOO_WIDE
        decision = banded.decide(self.matrix, self.floats, self._shortcut)
        return self._as_given(decision) or decision

    def refute_beyond(self, doubt: Callable[[int], Allowance]) -> Decision | None:
        """A refutation, if the direction at which ``prove`` broke down survives its doubt too."""
        if self.plain or not isinstance(self.floats, Dense):
            return None
        floats, count = self.floats, len(self.floats.direction)
        relative, absolute = allowance = doubt(count)
        shift = float(relative) + np.ldexp(2 * float(absolute), -2 * floats.halves[:count])
        if not is_negative(floats.floats, floats.direction, shift + 2 * floats.slack):
            return None
        rows = self.rows[:count]
        return in_rows(
            refuted(lambda: Attempt(block(self.values, rows), allowance).decide().vector()), rows
        )

    @cached_property
    def plain(self) -> Decision | None:
        """The decision, if it takes no factorisation."""
        return _plain_decision(self.values, self.allowance)

    @cached_property
    def rows(self) -> Integers:
        """The rows that are not zero, in the order in which they are factored."""
        values = self.values
        order = np.arange(len(values)) if is_dense(values) else sparse.narrow_order(values)
        return order if self.allowance.absolute else order[values.diagonal()[order] != 0]

    @cached_property
    def matrix(self) -> Symmetric:
        """The exact matrix on ``rows``."""
        is_whole = is_dense(self.values) and len(self.rows) == len(self.values)
        return Symmetric(self.values if is_whole else block(self.values, self.rows), self.allowance)

    @cached_property
    def floats(self) -> Dense | ScaledBand | None:
        """``matrix`` in floats; None if its factor would be too large."""
        matrix = self.matrix
        if is_dense(self.values):
            return Dense(matrix)
        return sparse.as_band(matrix) if sparse.can_factor(matrix.size, matrix.width) else None

    def _as_given(self, decision: Decision | None) -> Decision | None:
        if decision is not None and decision.status == "not_psd":
            return in_rows(refuted(partial(self._shortest, decision)), self.rows)
        return decision and in_rows(decision, self.rows)

    def _shortest(self, decision: Decision) -> Vector:
        if isinstance(self.floats, Dense):
            return short_vector(self.matrix, self.floats.direction) or decision.vector()
        return decision.vector()

    def _by_vector(self, proposal: Proposal | None) -> Decision | None:
        vector = in_small_integers(self.matrix, proposal)
        return refuted(vector.copy) if vector else None

    def _shortcut(self) -> Decision | None:
        """Quicker ways for a matrix whose least eigenvalue is within worst-case rounding of 0."""
        matrix, floats = self.matrix, self.floats
        if not isinstance(floats, Dense):
            if matrix.size > _MAX_DENSIFIED:
                return None
            return Attempt(matrix.values.toarray(), self.allowance).decide()
        if floats.fine_slack < floats.slack:
            lower, failure = floats.cholesky(-floats.fine_slack)
            if failure is None and floats.has_small_residual(lower):
                return banded.factored(matrix, floats, floats.fine_slack)
        places, factor = floats.pivoted()
        whole = None if any(self.allowance) else whole_multiple(matrix.values)
        decision = None
        if whole is not None:
            decision = _by_span(matrix.values, whole, places[: factor.shape[1]])
        if not decision and matrix.size > _QUICK_IN_INTEGERS:
            decision = self._by_vector(floats.vector_in_noise(places, factor))
        if not decision and whole is not None and matrix.size <= MAX_LONG_SIZE:
            decision = _by_span(matrix.values, whole, independent_rows(whole))
        return decision


def refuted(find_vector: Callable[[], Vector]) -> Decision:
    """The decision on a matrix that is proved to have a negative vector."""
    return replace(banded.refuted(-1, find_vector), reason="it has a negative eigenvalue")


def in_rows(decision: Decision, rows: Integers) -> Decision:
    """A decision on a block, as one on the whole. For "psd" the other rows must add nothing."""
    if isinstance(decision, OnRows):
        return replace(decision, rows=rows[decision.rows])
    if decision.status != "not_psd":
        return OnRows(decision.status, decision.reason, decision.evidence, rows=rows)

    def vector() -> Vector:
        pairs = sorted((int(rows[place]), c) for place, c in decision.vector().items())
        return {row: c if pairs[0][1] > 0 else -c for row, c in pairs}

    return refuted(vector)


def _plain_decision(values: Stored, allowance: Allowance) -> Decision | None:
    main = values.diagonal()
    if (lowest := rational(main.min())) < -allowance.absolute:
        return refuted({int(main.argmin()): 1}.copy)
    if allowance.absolute:
        return None
    if lowest == 0:
        empty = np.flatnonzero(main == 0)
        rows, columns = values[empty].nonzero()
        if len(rows):
            pair = np.array([columns[0], empty[rows[0]]])
            vector = small_minor(Symmetric(block(values, pair), allowance), 1)
            assert vector is not None
            return in_rows(refuted(vector.copy), pair)
        if len(empty) == len(main):
            return _DOMINANT
    is_dominant = not is_dense(values) and sparse.is_dominant(values, allowance.relative)
    return _DOMINANT if is_dominant else None


def _by_span(values: Stored, whole: Stored, basis: Integers) -> Decision | None:
    """If the rows ``basis`` span the rest, the matrix is PSD exactly when their block is."""
    if not 0 < len(basis) < len(whole) or not spans(whole, basis):
        return None
    inner = in_rows(Attempt(block(values, basis), Allowance()).decide(), basis)
    if not isinstance(inner, OnRows) or inner.status != "psd":
        return inner
    reason = f"{len(basis)} of its rows span the rest, and their block is PSD"
    return replace(inner, reason=reason, spanning=True)
