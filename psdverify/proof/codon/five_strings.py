"""A combination D with ⟨D, D⟩ = 0 and ⟨D, y⟩ ≠ 0, which no PSD kernel has.

D is a product of d₂ double differences, each over a block of ``reach`` letters.
docs/math/lifts.md has the proof.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import product

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted
from psdverify.terms.checks import require
from psdverify.terms.codon import CODON, Codon
from psdverify.terms.data import PositiveCount
from psdverify.terms.numerals import common_denominator, scaled_to_integers

_PRIME = 2**127 - 1

Word = tuple[int, ...]


class FiveStrings(Rule):
    reach: PositiveCount

    def check(self, term: Codon, domain: Inputs, status: Refuted) -> list[Claim]:
        require(not term.confined, "no shifted pair leaves a confined window")
        require(domain.alphabet is None or len(domain.alphabet) >= 3, "it needs three letters")
        width, length = len(term.weights), domain.length or 0
        used = width - 2 * term.idle
        least = max(used + 1, 5) if term.d2 == 1 else used + CODON
        require(used >= 3 and least <= self.reach <= used + CODON, "the blocks do not fit")
        last = (term.d2 - 1) * self.reach
        require(last + max(width, term.idle + self.reach) <= length, "the strings are too short")
        signs, scores = zip(*self.first_scores(term, length), strict=True)
        whole = scaled_to_integers(scores, common_denominator(scores))
        # A number that is not 0 modulo a prime is not 0, and this is quick for any d₁.
        residue = sum(
            sign * pow(score, term.d1, _PRIME) for sign, score in zip(signs, whole, strict=True)
        )
        require(residue % _PRIME, "the five strings do not refute")
        return []

    def blocks(self, term: Codon, length: int, count: int) -> tuple[list[tuple[Word, int]], Word]:
        """D and y over ``count`` blocks, on the background letter 0.

        D is the difference over letters 0, 1 at each block's first place and 1, 2 at its last.
        y has letter 1 three places before each block's last.
        """
        starts = range(term.idle, term.idle + count * self.reach, self.reach)
        combination = []
        for choices in product(product((0, 1), (1, 2)), repeat=count):
            word = [0] * length
            for start, (first, last) in zip(starts, choices, strict=True):
                word[start], word[start + self.reach - 1] = first, last
            combination.append((tuple(word), (-1) ** sum(map(sum, choices))))
        probe = tuple(int(i + CODON + 1 - self.reach in starts) for i in range(length))
        return combination, probe

    def first_scores(self, term: Codon, length: int) -> list[tuple[int, Fraction]]:
        """For one block, each sign of D with its score against y in the first window.

        No other window depends on both places of D, so their powers add up to ⟨D, y⟩.
        """
        combination, probe = self.blocks(term, min(length, len(term.weights) + CODON), 1)
        return [(sign, term.score(word, probe, 0)) for word, sign in combination]
