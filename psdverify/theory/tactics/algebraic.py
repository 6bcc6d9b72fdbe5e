"""Decides weights that are algebraic or periodic.

Rounding decides all that is off the boundary. On it, what makes C singular is removed exactly.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from psdverify.proof.algebraic.common_field import CommonField
from psdverify.proof.algebraic.double_roots import DoubleRoots
from psdverify.proof.algebraic.lemma1 import RealLemma1
from psdverify.proof.algebraic.null_vectors import NullVectors
from psdverify.proof.algebraic.periodic import Periodic
from psdverify.proof.algebraic.rounding import Rounding
from psdverify.proof.derivation import Derivation, Rule
from psdverify.terms.algebraic import RealCoefficients, RealWeights, flat_symbol, minor_sums
from psdverify.terms.base import Inputs, Rows
from psdverify.terms.checks import ProofError, allowance
from psdverify.terms.roots import Algebraic, Real, rounded
from psdverify.theory.number_fields import Field, common_field, double_roots, null_vectors
from psdverify.theory.prover import Finding, attempt, decide, find_witness, natural_domain, tactic
from psdverify.witnesses.algebraic import witness_from
from psdverify.witnesses.base import Witness

_FIRST_BITS, _FINER_BITS = 64, (256, 1024)
#: Chain length³ × bandwidth², for the exact elimination.
_MAX_ELIMINATION = 3 * 10**8
_MAX_SYMBOL_WORK = 1000  # The greatest shift × the degree of the field.
_MAX_WITNESS_POWER = 13
_ROWS = Rows()


@natural_domain.register
def _rows(term: RealWeights, inputs: Inputs) -> Rows:
    return _ROWS


@tactic.register
def _weights(term: RealWeights, domain: Rows) -> Finding:
    return _either(RealLemma1(), term)


@tactic.register
def _coefficients(term: RealCoefficients, domain: Rows) -> Finding:
    if term.length is None and not term.is_flat:
        return _in_one_field(term) if term.roots[1:] else _periodic(term)
    if (finding := _by_rounding(term, _FIRST_BITS)).derivation or not term.roots:
        return finding
    if (exactly := _in_one_field(term) if term.roots[1:] else _on_boundary(term)).derivation:
        return exactly
    for bits in _FINER_BITS:
        if (finding := _by_rounding(term, bits)).derivation:
            return finding
    return Finding(f"the weights are on the boundary or very near it, and {exactly.reason}")


def _either(rule: Rule, term: Any) -> Finding:
    """By a rule that serves for both statuses."""
    if (proof := attempt(rule, term, _ROWS, "psd")).derivation:
        return proof
    if proof.premises and proof.premises[-1].status == "not_psd":
        return attempt(rule, term, _ROWS, "not_psd", proof.premises)
    return proof


def _by_rounding(term: RealCoefficients, bits: int) -> Finding:
    finding = _either(Rounding(bits), term)
    note = f" (with the weights rounded to {bits} bits, and room left for that)"
    return replace(finding, reason=finding.reason + note) if term.roots else finding


def _in_one_field(term: RealCoefficients) -> Finding:
    if (images := common_field(term.roots)) is None:
        return Finding("the weights have too many different roots to compute with exactly")
    return _either(CommonField(images), term)


def _on_boundary(term: RealCoefficients) -> Finding:
    field, shifts = Field(term.roots[0]), [shift for shift, _ in term.shifts] or [1]
    stride = math.gcd(*shifts)
    too_large = Finding("deciding that exactly is past the work limit")
    if term.length is None:
        if max(shifts) // stride * field.modulus.degree() > _MAX_SYMBOL_WORK:
            return too_large
        if (found := double_roots(term.symbol(), field)) is None:
            return too_large
        finding = attempt(
            DoubleRoots(found[0], tuple(found[1]), tuple(found[2])), term, _ROWS, "psd"
        )
        reason = "1 + 2Σ w̄ₛ cos sθ touches 0, and is never negative"
    else:
        if term.length * (term.length * max(shifts) // stride**2) ** 2 > _MAX_ELIMINATION:
            return too_large
        if not (vectors := tuple((k, tuple(v.items())) for k, v in null_vectors(term, field))):
            return too_large
        finding = _either(NullVectors(vectors), term)
        reason = "C is PSD and singular, so the weights are exactly on the boundary"
    return replace(finding, reason=reason) if finding.status == "psd" else finding


def _periodic(term: RealCoefficients) -> Finding:
    try:
        with allowance():
            sums = minor_sums(term.period, term.row)
    except ProofError:
        return Finding("the period and the shifts are past the work limit: give a length")
    symbol = f"the Fourier transform of C by blocks of {term.period} positions"
    scales: list[tuple[int, Real]] = []
    known: list[Finding] = []
    for order, (mean, *cosines) in sums.items():
        if not any((mean, *cosines)):
            continue
        is_positive = rounded(mean, 0) > 0
        scales.append((order, _inverse(mean) if is_positive else Fraction(1)))
        if is_positive:
            known.append(decide(flat_symbol([c * scales[-1][1] for c in cosines]), _ROWS))
        if not is_positive or known[-1].status == "not_psd":
            finding = attempt(Periodic((scales[-1],)), term, _ROWS, "not_psd", known)
            reason = f"{symbol} is not PSD at some frequency, so long strings fail"
            break
    else:
        finding = attempt(Periodic(tuple(scales)), term, _ROWS, "psd", known)
        reason = f"{symbol} is PSD at every frequency"
    return replace(finding, reason=reason) if finding.derivation else finding


def _inverse(number: Real) -> Real:
    if not isinstance(number, Algebraic):
        return 1 / Fraction(number)
    field = Field(number.root)
    return field.write(field.inverse(field.read(number)))


@find_witness.register
def _at_some_length(term: RealWeights, derivation: Derivation) -> Witness | None:
    """By rounding at the weights' own length, or else at a short length at which they fail."""
    if own := term.coefficients.length:
        trials = [(own, bits) for bits in (_FIRST_BITS, *_FINER_BITS)]
    else:
        trials = [(2**power, _FIRST_BITS) for power in range(1, _MAX_WITNESS_POWER + 1)]
    for length, bits in trials:
        block = replace(term.coefficients, length=length)
        if found := attempt(Rounding(bits), block, _ROWS, "not_psd").derivation:
            return witness_from(found)
    return None
