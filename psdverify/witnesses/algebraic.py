"""Strings that refute weights which are algebraic or periodic."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from psdverify.proof.algebraic.lemma1 import RealLemma1
from psdverify.proof.algebraic.rounding import Rounding
from psdverify.proof.derivation import Derivation
from psdverify.witnesses.base import Witness, build
from psdverify.witnesses.matrices import negative_vector
from psdverify.witnesses.strings import mutation_witness


@build.register
def _lemma1(rule: RealLemma1, step: Derivation) -> Witness | None:
    return witness_from(step.premises[0])


def witness_from(step: Derivation) -> Witness | None:
    """From a refutation by rounding. If a weight is irrational, the value is a rounded float."""
    term, _ = step.subject
    if not isinstance(step.rule, Rounding) or not (found := negative_vector(step.premises[0])):
        return None
    vector, bits = found[0], step.rule.bits + 64
    near = term.rational(bits)
    form = near.form(vector)
    entries = ((index, s) for index in vector for s in (0, *near.offsets) if index + s in vector)
    sizes = sum(abs(vector[i] * vector[i + s] * near.entry(i, s)) for i, s in entries)
    # An entry is a product of two rounded weights, and the form counts most entries twice.
    error = Fraction(6 * sizes, 2**bits) if term.roots else 0
    witness = mutation_witness(vector, form, near.size) if form + error < 0 else None
    if witness and term.roots and 1e-300 < -witness.value < 1e300:
        return replace(witness, value=float(witness.value))
    return witness
