"""Kernels of mismatches by their eigenvalues, and kernels that ignore letters."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from string import ascii_letters
from typing import Any, cast

from psdverify.proof.derivation import Derivation
from psdverify.proof.words.blanks import Blanks
from psdverify.proof.words.kept_letters import KeptLetters
from psdverify.proof.words.krawtchouk import Krawtchouk
from psdverify.proof.words.lone_words import LoneWords
from psdverify.proof.words.masks import Masks
from psdverify.proof.words.no_words import NoWords
from psdverify.proof.words.whole_words import WholeWords
from psdverify.terms.base import DNA, Domain, Inputs, show_letters
from psdverify.terms.checks import ProofError, allowance
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import Table
from psdverify.terms.numerals import show_number
from psdverify.terms.words import Ignoring, Mismatches, eigenvalues, krawtchouk
from psdverify.theory.kernel_margins import lift_margin
from psdverify.theory.prover import (
    Finding,
    attempt,
    find_witness,
    load_tactics,
    margin_of,
    natural_domain,
    tactic,
)
from psdverify.theory.tactics.lifts import restricted
from psdverify.verdict import Witness
from psdverify.witnesses.base import witness_of

_ROUNDING = Fraction(1, 2**50)
#: Where weights that fail on long enough strings are tried for a witness.
_SHORT_LENGTHS = [2**n for n in range(1, 14)]


@tactic.register
def _mismatches(term: Mismatches, domain: Inputs) -> Finding:
    if (empty := attempt(NoWords(), term, domain, "psd")).derivation:
        return replace(empty, reason="these strings hold no word, so every value is 0")
    if (by_masks := attempt(Masks(), term, domain, "psd")).derivation:
        reason = "it is a sum of gapped k-mer kernels with weights ≥ 0, on any alphabet"
        return replace(by_masks, reason=reason)
    if term.letter_count(domain):
        return _by_eigenvalues(term, domain)
    on_dna = Inputs(domain.length, DNA)
    if (finding := _by_eigenvalues(term, on_dna)).status == "psd":
        return Finding("it is PSD over ACGT, but not over every alphabet: give alphabet=")
    return restricted(term, domain, on_dna, finding)


def _by_eigenvalues(term: Mismatches, domain: Inputs) -> Finding:
    letters = term.letter_count(domain) or len(DNA)
    try:
        with allowance():
            values = eigenvalues(term.length, term.weights, letters)
    except ProofError as error:
        return Finding(str(error))
    least = min(values)
    finding = attempt(Krawtchouk(), term, domain, "psd" if least >= 0 else "not_psd")
    matrix = f"on {letters} letter{'s' * (letters > 1)}, the weights of the pairs of words have"
    if least >= 0:
        reason = f"{matrix} no negative eigenvalue (the least is {show_number(least)})"
    else:
        reason = f"{matrix} the eigenvalue {show_number(least)} (j = {values.index(least)})"
    if not finding.derivation:
        return Finding(f"{reason}, but {finding.reason}")
    if least < 0 and _is_within_rounding(term, letters, values):
        cure = "but only by as much as floats round: give the weights exactly, or raise the first"
        return replace(finding, reason=f"{reason}, {cure}", details={"within_rounding": True})
    return replace(finding, reason=reason)


def _is_within_rounding(term: Mismatches, letters: int, values: list[Fraction]) -> bool:
    """Gapped k-mers have eigenvalues of 0, which weights that were computed in floats miss."""

    def size(j: int) -> Fraction:
        terms = zip(term.weights, krawtchouk(term.length, letters, j), strict=False)
        return sum((abs(weight * factor) for weight, factor in terms), Fraction(0))

    return all(-value <= _ROUNDING * size(j) for j, value in enumerate(values) if value < 0)


@tactic.register
def _ignoring(term: Ignoring, domain: Inputs) -> Finding:
    proof = _prove(term, domain)
    if proof.derivation:
        return replace(proof, reason=proof.reason or "it is built from matches by sums and powers")
    letters = term.kept(domain)
    if letters is None:
        letters = _some_letters(term)
    plain = attempt(KeptLetters(letters), term, domain, "not_psd") if letters else Finding("")
    if plain.derivation:
        return plain
    if (lone := attempt(LoneWords(), term, domain, "not_psd", proof.premises)).derivation:
        ignored = show_letters(term.letters)
        return replace(lone, reason=f"single words amid {ignored} need C to be PSD: {lone.reason}")
    if isinstance(term.part, Mismatches) or not plain.premises:
        return proof
    if plain.premises[0].status == "psd":
        return Finding("it is PSD on strings without ignored letters, but that can fail with them")
    return Finding(plain.reason)


def _prove(term: Ignoring, domain: Inputs) -> Finding:
    if isinstance(term.part, Mismatches):
        return attempt(WholeWords(), term, domain, "psd")
    rules: list[Any] = ["Lemma1" if term.lift else "Padding"]
    if isinstance(term.part, Codon):
        rules = ["Unshifted", "ConfinedWindow", "SummedWindows"]
    for rule in rules:
        if (finding := attempt(Blanks(rule), term, domain, "psd")).derivation:
            break
    return finding


def _some_letters(term: Ignoring) -> tuple[str, ...]:
    """Letters to refute on where the alphabet is free: the table's, or as near to DNA as may be."""
    if term.lift and isinstance(term.lift.base, Table):
        return term.lift.base.letters
    free = (letter for letter in (*DNA, *ascii_letters) if letter not in term.letters)
    return tuple(dict.fromkeys(free))[: len(DNA)]


@natural_domain.register
def _ignoring_domain(term: Ignoring, inputs: Inputs) -> Domain:
    own = cast(Inputs, natural_domain(load_tactics(term.part), inputs))
    if own.alphabet == inputs.alphabet:
        return own
    # A table brings its own letters, and lacks the ignored ones.
    return Inputs(own.length, tuple(dict.fromkeys((*(own.alphabet or ()), *term.letters))))


@margin_of.register
def _ignoring_margin(term: Ignoring, domain: Inputs) -> Any:
    return lift_margin(term.lift, domain, shorter_strings=True) if term.lift else None


@find_witness.register
def _ignoring_witness(term: Ignoring, derivation: Derivation) -> Witness | None:
    if isinstance(derivation.rule, KeptLetters):
        return find_witness(term.part, derivation.premises[0])
    _, domain = derivation.subject
    for length in _SHORT_LENGTHS if term.lift and term.lift.length_on(domain) is None else ():
        short = attempt(LoneWords(), term, Inputs(length, domain.alphabet), "not_psd")
        if short.derivation:
            return witness_of(short.derivation)
    return None
