"""The inputs on which a refuted lift is negative. docs/math/lifts.md derives each value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, product

from psdverify.proof.derivation import Derivation
from psdverify.proof.lifts.constant_strings import ConstantStrings
from psdverify.proof.lifts.deep_leaves import DeepLeaves
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.mutations import Mutations
from psdverify.proof.lifts.one_length import OneLength
from psdverify.proof.lifts.spans import Spans, expand
from psdverify.terms.base import DNA
from psdverify.terms.lifts import Subsequences
from psdverify.terms.matrices import Rational
from psdverify.witnesses.base import Witness, build, witness_of
from psdverify.witnesses.matrices import negative_vector
from psdverify.witnesses.strings import (
    MAX_WITNESS_LETTERS,
    Alphabet,
    Weighted,
    differences,
    mutation_witness,
    spell,
)


@build.register
def _one_length(rule: OneLength, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])


@build.register
def _differences(rule: Differences, step: Derivation) -> Witness | None:
    lift, domain = step.subject
    if not (found := negative_vector(step.premises[0])):
        return None
    (vector, form), degree = found, lift.degree(domain)
    form, length, letters = form * lift.beta(degree), lift.length_on(domain), domain.alphabet or DNA
    if isinstance(lift.base, Subsequences):
        return _subsequence_witness(vector, form, length, letters, degree)
    return _span_witness(vector, form / len(letters) ** degree, length, letters, degree, degree)


@build.register
def _mutations(rule: Mutations, step: Derivation) -> Witness | None:
    lift, domain = step.subject
    if not (found := negative_vector(step.premises[0])):
        return None
    pair = [lift.base.letters[number] for number in rule.letters]
    return mutation_witness(*found, lift.length_on(domain), pair, lift.base.distance(*rule.letters))


@build.register
def _constant_strings(rule: ConstantStrings, step: Derivation) -> Witness | None:
    lift, domain = step.subject
    if not (found := negative_vector(step.premises[0])):
        return None
    (vector, form), block = found, lift.block(domain)
    return _constant_witness(vector, block.total() * form, block.size, lift.base.letters)


@build.register
def _deep_leaves(rule: DeepLeaves, step: Derivation) -> Witness | None:
    lift, domain = step.subject
    if not (found := negative_vector(step.premises[0])):
        return None
    return _depth_witness(*found, lift.block(domain).diagonal(0))


@build.register
def _spans(rule: Spans, step: Derivation) -> Witness | None:
    lift, domain = step.subject
    length, degree = lift.length_on(domain), lift.degree(domain)
    if not rule.failing:
        return _periodic_witness(expand(lift, domain)[0], length, domain.alphabet, degree)
    if not (found := negative_vector(step.premises[0])):
        return None
    return _span_witness(*found, length, domain.alphabet, rule.failing, degree)


def _constant_witness(
    vector: Mapping[int, Rational], value: Rational, length: int, alphabet: Alphabet
) -> Witness | None:
    """The constant string of each letter in the vector."""
    if len(vector) * length > MAX_WITNESS_LETTERS:
        return None
    return spell((((letter,) * length, c) for letter, c in vector.items()), value, alphabet)


def _span_witness(
    vector: Mapping[int, Rational],
    form: Rational,
    length: int,
    alphabet: Alphabet,
    span: int,
    degree: int,
) -> Witness | None:
    """For weighted degree, from the form of M_span.

    It takes differences at both ends of the span, amid every periodic context. That makes the
    other letters of each word of up to ``degree`` letters uniform.
    """
    letters, period = len(alphabet), degree - span
    if 4 * len(vector) * letters**period * length > MAX_WITNESS_LETTERS:
        return None

    def terms() -> Iterable[Weighted]:
        for start, weight in vector.items():
            for context in product(range(letters), repeat=period):
                cycle = context or (0,)
                before = [cycle[k % len(cycle)] for k in range(-start, 0)]
                after = [cycle[k % len(cycle)] for k in range(length - start - span)]
                yield from differences(
                    before + [0] * span + after, (start, start + span - 1), weight
                )

    return spell(terms(), min(2 * span, 4) * letters ** (2 * period + span) * form, alphabet)


def _periodic_witness(
    constant: Rational, length: int, alphabet: Alphabet, degree: int
) -> Witness | None:
    """For weighted degree, from its constant term: every string of period ``degree``."""
    if len(alphabet) ** degree * length > MAX_WITNESS_LETTERS:
        return None
    periods = product(range(len(alphabet)), repeat=degree)
    terms = (((period * (length // degree + 1))[:length], 1) for period in periods)
    return spell(terms, len(alphabet) ** (2 * degree) * constant, alphabet)


def _subsequence_witness(
    vector: Mapping[int, Rational], form: Rational, length: int, alphabet: Alphabet, degree: int
) -> Witness | None:
    """For Eq. (6): differences at each index and at the last ``degree`` − 1 positions."""
    if 2**degree * len(vector) * length > MAX_WITNESS_LETTERS:
        return None
    tail = range(length - degree + 1, length)
    terms = (
        term
        for index, weight in vector.items()
        for term in differences([0] * length, [index, *tail], weight)
    )
    return spell(terms, 2**degree * form, alphabet)


def _depth_witness(
    vector: Mapping[int, Rational], form: Rational, positions: Sequence[Rational]
) -> Witness | None:
    """For subtrees by depth: paths that end in so many leaves that the leaves outweigh them."""
    above = [0, *accumulate(positions)]
    paths = sum(weight * weight * above[depth] for depth, weight in vector.items())
    leaves = math.isqrt(max(paths // -form, 0)) + 1
    if sum(8 * depth + 2 * leaves for depth in vector) > MAX_WITNESS_LETTERS:
        return None
    trees = [f"(n{d} " * d + " ".join("a" * leaves) + ")" * d if d else "(a)" for d in vector]
    coefficients = [weight if depth else weight * leaves for depth, weight in vector.items()]
    return Witness(trees, coefficients, Fraction(leaves**2 * form + paths))
