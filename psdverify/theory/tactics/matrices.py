"""Hands a matrix to the ladder of ``linalg``. Its evidence is written out only when asked for."""

from __future__ import annotations

from psdverify.linalg import banded
from psdverify.linalg.band import RationalBand
from psdverify.proof.derivation import Deferred, Derivation, Step
from psdverify.terms.base import Claim, Rows
from psdverify.terms.matrices import Band, Diagonals
from psdverify.theory.prover import Finding, tactic


@tactic.register
def _band(term: Band, domain: Rows) -> Finding:
    return finding_from(banded.decide(as_band(term)), term)


def as_band(term: Band) -> RationalBand:
    """The matrix in the form that ``linalg`` takes."""
    if isinstance(term, Diagonals):
        return RationalBand(term.size, term.by_offset, term.unit)
    offsets = (0, *term.offsets)
    return RationalBand(
        term.size, {s: [term.entry(i, s) for i in range(term.size - s)] for s in offsets}
    )


def finding_from(decision: banded.Decision, term: Band) -> Finding:
    """The finding for a decision on this matrix."""
    if decision.status == "undecided":
        return Finding(decision.reason)
    evidence = Deferred(decision.reason, lambda: Step(decision.evidence()))
    return Finding(decision.reason, Derivation(Claim(term, Rows(), decision.status), evidence))
