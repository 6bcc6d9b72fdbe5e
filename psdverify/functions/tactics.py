"""Decides a polynomial in comparisons by the cheapest rule that works."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import cast

from psdverify.functions.few_letters import asymmetries, refutations
from psdverify.functions.no_verdict import NoVerdict
from psdverify.proof.comparisons.coefficient_matrix import EveryBlock, OneBlock
from psdverify.proof.comparisons.matching_words import MatchingWords
from psdverify.proof.comparisons.parts import Parts
from psdverify.proof.derivation import Derivation, Rule, Step, check, derive
from psdverify.terms.base import Claim, Rows
from psdverify.terms.checks import BASE_WORK, ProofError, allowance, spend
from psdverify.terms.comparisons import Block, OwnStrings, Polynomial
from psdverify.terms.contrasts import NOT_SYMMETRIC, contrasts
from psdverify.terms.matrices import Diagonals
from psdverify.theory.prover import decide
from psdverify.witnesses.base import witness_of

#: On a block's rows times the square of its bandwidth: a dense block may have 1,500 rows.
MAX_BLOCK_WORK = 1_500**3
MAX_FAMILIES = 60
#: What a verdict of "psd" allows for, where constants that were rounded to floats spoil M.
TOLERANCE = Fraction(1, 10**12)

_FEW_PRODUCTS = 30_000
_SHORT_WITNESS = 40
_DEEPEST_PART = 12


def decide_polynomial(
    polynomial: Polynomial, rounding: float = 0.0, work: float = BASE_WORK
) -> Derivation:
    """The derivation of its status, within ``work`` for each attempt; else raises ``NoVerdict``.

    Its values may be off by ``rounding``, as a share of their bound. A defect that this could
    explain refutes nothing.
    """
    return _Tactics(rounding, work).decide(polynomial)


class _Tactics:
    def __init__(self, rounding: float, work: float) -> None:
        self._rounding, self._work = rounding, work
        self._decide_block = cache(_decide_block)  # Windows give the same blocks again and again.
        self._obstacle = ""

    def decide(self, polynomial: Polynomial) -> Derivation:
        routes: list[Callable[[Polynomial], Derivation | None]] = [self._by_parts]
        if _count_products(polynomial) > _FEW_PRODUCTS:
            routes += [self._on_few_letters, self._expanded]
        else:
            # A product of sums is costly to expand, and often fails on the first few strings.
            glance = [partial(self._on_few_letters, families=5)] * _has_products(polynomial)
            routes += [*glance, self._expanded, self._on_few_letters]
        routes.append(partial(self._by_parts, most=10 * _FEW_PRODUCTS))
        found = next(filter(None, (self._attempt(route, polynomial) for route in routes)), None)
        if found is None:
            raise NoVerdict(self._obstacle)
        if isinstance(found.rule, OneBlock):
            witness = witness_of(found)
            if witness is None or len(witness.inputs) > _SHORT_WITNESS:
                return self._attempt(self._on_few_letters, polynomial) or found
        return found

    def _attempt(
        self, route: Callable[[Polynomial], Derivation | None], polynomial: Polynomial
    ) -> Derivation | None:
        try:
            with allowance(self._work):
                return route(polynomial)
        except ProofError as error:
            if route == self._expanded:
                is_large = str(error) != NOT_SYMMETRIC
                fault = "is too large to multiply out" if is_large else "is not symmetric"
                self._obstacle = f"its polynomial {fault}, and no counterexample was found for it"
            return None

    def _by_parts(self, polynomial: Polynomial, most: int = 0, depth: int = 0) -> Derivation | None:
        """A part that is a product of sums is expanded only if it has at ``most`` so many terms."""
        claim, piece = Claim(polynomial, OwnStrings(), "psd"), polynomial.pieces[0]
        if depth > _DEEPEST_PART or not (_has_products(polynomial) or piece.is_plain[-1]):
            return None

        def establish(need: Claim) -> Derivation | None:
            part = cast(Polynomial, need.term)
            found = self._by_parts(part, most, depth + 1)
            if found is None and (not _has_products(part) or _count_products(part) <= most):
                return self._by_words(part) or self._proved(EveryBlock(), part)
            return found

        with suppress(ProofError):
            return derive(claim, Parts(), establish)
        return None

    def _by_words(self, polynomial: Polynomial) -> Derivation | None:
        with suppress(ProofError):
            return self._proved(MatchingWords(), polynomial)
        return None

    def _proved(self, rule: Rule, polynomial: Polynomial) -> Derivation | None:
        """By a rule whose premises are that some blocks are PSD."""

        def establish(need: Claim) -> Derivation | None:
            found = self._decide_block(need.term)
            return found if found and found.claim == need else None

        return derive(Claim(polynomial, OwnStrings(), "psd"), rule, establish)

    def _expanded(self, polynomial: Polynomial) -> Derivation | None:
        try:
            found = self._by_words(polynomial) or self._proved(EveryBlock(), polynomial)
        except ProofError as error:
            if str(error) != NOT_SYMMETRIC:
                raise
            for rule in asymmetries(polynomial, self._rounding):
                return check(Claim(polynomial, OwnStrings(), "not_psd"), Step(rule))
            return self._to_tolerance(polynomial)
        return found or self._by_one_block(polynomial)

    def _to_tolerance(self, polynomial: Polynomial) -> Derivation | None:
        self._obstacle = "its polynomial fails, but no defect beyond rounding was found"
        if not self._rounding:
            return None
        return self._proved(EveryBlock(), replace(polynomial, tolerance=TOLERANCE))

    def _by_one_block(self, polynomial: Polynomial) -> Derivation | None:
        blocks, is_open = polynomial.coefficient_blocks, False
        # Features of many positions leave the fewest other positions to vary in a witness.
        for index in sorted(range(len(blocks)), key=lambda k: -len(blocks[k].rows[0][0])):
            found = self._decide_block(blocks[index].stated)
            is_open |= found is None
            is_refuted = found is not None and found.claim.status == "not_psd"
            if found and is_refuted and self._is_beyond_rounding(polynomial, blocks[index]):
                claim = Claim(polynomial, OwnStrings(), "not_psd")
                return check(claim, Step(OneBlock(index), [found]))
        if is_open:
            rows = max(len(block.rows) for block in blocks)
            self._obstacle = f"its coefficient matrix, with a block of {rows:,} rows, is too large"
            return None
        return self._to_tolerance(polynomial)

    def _is_beyond_rounding(self, polynomial: Polynomial, block: Block) -> bool:
        """Errors of ε in the values move the eigenvalues of M, in unit features, by ε at most."""
        if not self._rounding:
            return True
        letters, bound = len(polynomial.alphabet), max(piece.bound for piece in polynomial.pieces)
        squares = [Fraction(sum(v * v for v in h.values()), letters) for h in contrasts(letters)]
        error = 4 * len(polynomial.lengths) * Fraction(self._rounding) * bound / block.unit
        raised = tuple(
            value + error * math.prod(squares[code % letters] for code in feature)
            for value, (feature, _) in zip(block.stated.by_offset[0], block.rows, strict=True)
        )
        diagonals = tuple({**block.stated.by_offset, 0: raised}.items())
        found = self._decide_block(replace(block.stated, diagonals=diagonals))
        return found is not None and found.claim.status == "not_psd"

    def _on_few_letters(
        self, polynomial: Polynomial, families: int = MAX_FAMILIES
    ) -> Derivation | None:
        claim = Claim(polynomial, OwnStrings(), "not_psd")
        affordable = int(
            self._work / (100 * polynomial.pieces[-1].work + 30 * polynomial.lengths[-1] + 10_000)
        )
        for rule in refutations(polynomial, self._rounding, min(families, affordable)):
            with suppress(ProofError):
                return check(claim, Step(rule))
        return None


def _decide_block(block: Diagonals) -> Derivation | None:
    if block.size * max(block.offsets, default=0) ** 2 > MAX_BLOCK_WORK:
        return None
    spend(500 + block.size * len(block.offsets))
    return decide(block, Rows()).derivation


def _has_products(polynomial: Polynomial) -> bool:
    return any(kind == "times" for piece in polynomial.pieces for kind, _ in piece.program)


def _count_products(polynomial: Polynomial) -> float:
    """A bound on the products of comparisons that multiplying out gives."""
    total = 0.0
    for piece in polynomial.pieces:
        counts: list[float] = []
        for kind, pairs in piece.program:
            if kind == "plus":
                count = sum(counts[child] for child, _ in pairs)
            else:
                factors = [] if kind == "equal" else pairs
                count = math.prod(_choices(counts[child], power) for child, power in factors)
            counts.append(min(count, 1e12))
        total += counts[-1]
    return total


def _choices(items: float, times: int) -> float:
    return min(math.comb(int(items) + min(times, 40), min(times, 40)) - 1, 1e12)
