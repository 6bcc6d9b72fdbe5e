"""Strings on which a kernel of mismatches, or one that ignores letters, is negative."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from string import ascii_letters

from psdverify.proof.derivation import Derivation
from psdverify.proof.words.kept_letters import KeptLetters
from psdverify.proof.words.krawtchouk import Krawtchouk
from psdverify.proof.words.lone_words import LoneWords
from psdverify.terms.base import DNA
from psdverify.terms.words import Mismatches
from psdverify.witnesses.base import Witness, build, witness_of
from psdverify.witnesses.matrices import negative_vector
from psdverify.witnesses.strings import MAX_WITNESS_LETTERS, spell

_MOST_STRINGS = 2**20

#: For each position of a word, a coefficient for each letter. A word gets their product.
Factors = Sequence[dict[int, int]]


@build.register
def _krawtchouk(rule: Krawtchouk, step: Derivation) -> Witness | None:
    term, domain = step.subject
    length, alphabet = domain.length or term.length, domain.alphabet or DNA
    if term.both_strands:
        alphabet = [base if base in alphabet else base.lower() for base in DNA]
    most = min(_MOST_STRINGS, MAX_WITNESS_LETTERS // length)
    for factors in _candidates(term.length, len(alphabet), length > term.length, most):
        if (value := _form(term, factors)) >= 0:
            continue
        # A difference at the first position cancels all later words. Without one, the strings
        # are periodic, so that each of their words runs through the same words as the first.
        is_periodic = sum(factors[0].values()) != 0
        terms = []
        for word in product(*factors):
            letters = word * (length // len(word) + 1) if is_periodic else word + (0,) * length
            terms.append((letters[:length], prod(map(dict.__getitem__, factors, word))))
        return spell(terms, value * (length - term.length + 1) ** (2 * is_periodic), alphabet)
    return None


def _candidates(length: int, letters: int, is_longer: bool, most: int) -> Iterator[Factors]:
    """Eigenvectors for fewer letters or positions, up to those for all, the smallest first.

    Each takes differences at its first positions, sums over the next ones, and fixes the rest.
    """
    shapes = [
        (2**differences * used**sums, differences, sums, used)
        for used in {min(letters, few) for few in (2, 3, 4, letters)}
        for differences in range(length + 1 if letters > 1 else 1)
        for sums in range(length + 1 - differences)
        if differences or sums == length or not is_longer
    ]
    for size, differences, sums, used in sorted(shapes):
        if size <= most:
            varied = [{0: 1, 1: -1}] * differences + [dict.fromkeys(range(used), 1)] * sums
            yield varied + [{0: 1}] * (length - len(varied))


def _form(term: Mismatches, factors: Factors) -> Fraction:
    """The kernel's form on these single words, from the generating function of their mismatches."""
    strands = [factors]
    if term.both_strands:
        strands.append([{3 - a: c for a, c in factor.items()} for factor in reversed(factors)])
    total = Fraction(0)
    for others in strands:
        pairs = [1]
        for left, right in zip(factors, others, strict=True):
            same = sum(c * right.get(letter, 0) for letter, c in left.items())
            unlike = sum(left.values()) * sum(right.values()) - same
            pairs = [same * a + unlike * b for a, b in zip([*pairs, 0], [0, *pairs], strict=True)]
        total += sum(weight * count for weight, count in zip(term.weights, pairs, strict=False))
    return total


@build.register
def _kept_letters(rule: KeptLetters, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])


@build.register
def _lone_words(rule: LoneWords, step: Derivation) -> Witness | None:
    term, domain = step.subject
    if not (found := negative_vector(step.premises[0])):
        return None
    (vector, form), order = found, term.lift.orders(domain)[0]
    length = term.lift.length_on(domain) or max(vector) + order
    if len(vector) * length > MAX_WITNESS_LETTERS:
        return None
    letters = domain.alphabet or (*term.letters, *ascii_letters.swapcase())
    pair = [next(a for a in letters if (a in term.letters) == blank) for blank in (True, False)]
    terms = (
        ((0,) * start + (1,) * order + (0,) * (length - start - order), weight)
        for start, weight in vector.items()
    )
    return spell(terms, term.lift.beta(order) * form, pair)
