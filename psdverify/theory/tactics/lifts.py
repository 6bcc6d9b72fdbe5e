"""Lemma 1 proves a lift from C. What refutes one depends on its parts."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from psdverify.linalg.cholesky import slack
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.derivation import Derivation
from psdverify.proof.lifts.constant_strings import ConstantStrings
from psdverify.proof.lifts.deep_leaves import DeepLeaves
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.lifts.mutations import Mutations
from psdverify.proof.lifts.one_length import OneLength
from psdverify.proof.lifts.padding import Padding
from psdverify.proof.lifts.spans import Spans
from psdverify.terms.base import DNA, Domain, Inputs, Rows, Term, UpToPosition, show_letters
from psdverify.terms.lifts import LeftAligned, Lift, Parts, Table, Words
from psdverify.theory.kernel_margins import lift_margin
from psdverify.theory.prover import (
    Finding,
    attempt,
    decide,
    find_witness,
    load_tactics,
    margin_of,
    natural_domain,
    tactic,
)
from psdverify.theory.tactics import matrices, weights  # noqa: F401  A Table is a matrix too.
from psdverify.theory.tactics.closure import part_failure
from psdverify.verdict import Witness
from psdverify.witnesses.base import witness_of
from psdverify.witnesses.matrices import negative_vector

_MAX_WITNESS_LENGTH = 2**13

margin_of.register(Lift, lift_margin)


@natural_domain.register
def _lift_domain(term: Lift, inputs: Inputs) -> Domain:
    length, own = inputs.length, term.coefficients.length
    if not term.is_on_strings:
        return UpToPosition(greatest) if (greatest := length or own) else Inputs()
    if length and own and length > own:
        raise ValueError(f"positions has {own} weights, but the length is {length}")
    return Inputs(
        length or own, term.base.letters if isinstance(term.base, Table) else inputs.alphabet
    )


@tactic.register
def _lift(term: Lift, domain: Inputs | UpToPosition) -> Finding:
    proof = attempt(Lemma1(), term, domain, "psd")
    if proof.derivation:
        table = "the character kernel is PSD, and " if isinstance(term.base, Table) else ""
        return replace(proof, reason=table + (proof.reason or "every term is 0 at this length"))
    if not proof.premises:
        return proof
    if isinstance(term.base, Table) and isinstance(domain, Inputs):
        return _refute_table(term, term.base, domain, proof)
    if isinstance(term.base, Parts) and len(proof.premises) > 1:
        return part_failure(proof.premises[-1])
    converse = Differences() if term.is_on_strings else DeepLeaves()
    if (refutation := attempt(converse, term, domain, "not_psd", proof.premises)).derivation:
        return refutation
    if isinstance(term.base, Words) and isinstance(domain, Inputs) and term.length_on(domain):
        return _by_spans(term, domain)
    if proof.premises[0].status == "undecided":
        return proof
    return Finding(f"C is not PSD ({proof.reason}), but for this kernel that alone refutes nothing")


def restricted(term: Term, domain: Inputs, narrower: Inputs, refutation: Finding) -> Finding:
    """A refutation on fewer inputs, as one on the whole domain. Any other finding stays."""
    if narrower == domain or refutation.status != "not_psd":
        return refutation
    return attempt(Restriction(narrower), term, domain, "not_psd", [refutation])


def _by_spans(term: Lift, domain: Inputs) -> Finding:
    """Weighted degree, where C alone does not settle it. Without an alphabet, DNA may refute."""
    inputs = Inputs(domain.length, domain.alphabet or DNA)
    over = f"over {show_letters(inputs.alphabet or ())}"
    proof = attempt(Spans(), term, inputs, "psd")
    if proof.derivation and inputs != domain:
        return Finding(f"it is PSD {over}, but the answer depends on the alphabet: give alphabet=")
    if proof.derivation:
        reason = f"C is not PSD, but {over} the other lengths of words make up for that"
        return replace(proof, reason=reason)
    span = len(proof.premises)
    refutation = attempt(Spans(span), term, inputs, "not_psd", proof.premises)
    if not refutation.derivation:
        return Finding(f"C is not proved PSD, and the exact criterion stopped: {proof.reason}")
    positions = "1 position" if span == 1 else f"{span} positions"
    reason = f"{over}, the shift weights are too large for patterns that span {positions}"
    if not span:
        reason = f"{over}, the kernel's mean over all pairs of strings is negative"
    return restricted(term, domain, inputs, replace(refutation, reason=reason))


def _refute_table(term: Lift, table: Table, domain: Inputs, proof: Finding) -> Finding:
    inputs = Inputs(term.length_on(domain) or 1, domain.alphabet)
    by_table = attempt(ConstantStrings(), term, inputs, "not_psd", proof.premises)
    reason = "the character kernel is not PSD, whatever the weights"
    by_table = restricted(term, domain, inputs, replace(by_table, reason=reason))
    if by_table.derivation and decide(_forgiving_rounding(table), Rows()).status != "psd":
        return by_table
    pairs = combinations(range(table.size), 2)
    if pair := next((pair for pair in pairs if table.distance(*pair) > 0), None):
        by_weights = attempt(Mutations(pair), term, domain, "not_psd", proof.premises)
        if by_weights.derivation:
            return by_weights
    if by_table.derivation:
        cure = "but only by as much as floats round: give the table exactly, or raise its diagonal"
        return replace(by_table, reason=f"{reason}, {cure}", details={"within_rounding": True})
    return Finding("C and the character kernel are not both proved PSD, and no witness is known")


def _forgiving_rounding(table: Table) -> Table:
    """A singular table that was computed in floats, such as F @ F.T, is indefinite by rounding."""
    raised = 1 + 8 * Fraction(slack(table.size))
    rows = tuple((*row[:i], row[i] * raised, *row[i + 1 :]) for i, row in enumerate(table.rows))
    return Table(table.letters, rows)


@find_witness.register
def _at_a_short_length(term: Lift, derivation: Derivation) -> Witness | None:
    """Weights that fail for long enough inputs get their witness at a length where they do."""
    _, domain = derivation.subject
    if term.length_on(domain) is not None or not term.coefficients.offsets:
        return None
    size = 2 * min(term.coefficients.offsets)
    while size <= _MAX_WITNESS_LENGTH:
        step = decide(term.coefficients.leading(size), Rows()).derivation
        if step and step.claim.status == "not_psd" and (found := negative_vector(step)):
            length = max(found[0]) + term.degree(domain)
            short = decide(term, natural_domain(term, Inputs(length, domain.alphabet)))
            return witness_of(short.derivation) if short.derivation else None
        size *= 2
    return None


@tactic.register
def _left_aligned(term: LeftAligned, domain: Inputs) -> Finding:
    if (proof := attempt(Padding(), term, domain, "psd")).derivation:
        return proof
    own = decide(term.part, domain)
    if own.status == "psd":
        return Finding(
            "it is PSD on strings of one length, but that can fail once shorter strings join"
        )
    return attempt(OneLength(), term, domain, "not_psd", [own]) if own.derivation else own


@natural_domain.register
def _left_aligned_domain(term: LeftAligned, inputs: Inputs) -> Domain:
    return natural_domain(load_tactics(term.part), inputs)


@margin_of.register
def _left_aligned_margin(term: LeftAligned, domain: Inputs) -> Any:
    if isinstance(term.part, Lift):
        return lift_margin(term.part, domain, shorter_strings=True)
    return margin_of(load_tactics(term.part), Inputs())


@find_witness.register
def _left_aligned_witness(term: LeftAligned, derivation: Derivation) -> Witness | None:
    return find_witness(term.part, derivation.premises[0])
