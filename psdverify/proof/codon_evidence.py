"""Checks the evidence on the codon-improved kernel."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product

from psdverify.proof.band_evidence import Matrix, check_band, negative_form, read_vector
from psdverify.proof.fields import read_field, require, require_keys
from psdverify.proof.verdict import Json, Status, Witness
from psdverify.proof.witnesses import (
    DNA,
    MAX_WITNESS_LETTERS,
    Alphabet,
    Term,
    mutation_witness,
    spell,
)

_MAX_POWER = 1000


@dataclass(frozen=True)
class Codon:
    """The kernel's parameters; ``window`` is γ₀..γ_ℓ."""

    window: Sequence[Fraction]
    shift_weight: Fraction
    d1: int
    d2: int
    confined: bool

    @property
    def width(self) -> int:
        """2ℓ + 1."""
        return 2 * len(self.window) - 1

    @property
    def idle(self) -> int:
        """How many places at each end of the window have weight 0."""
        return next((k for k, weight in enumerate(reversed(self.window)) if weight), 0)

    def weight(self, place: int) -> Fraction:
        """γ at a place of the window, counted from its left end."""
        return self.window[abs(place - len(self.window) + 1)]

    def summed(self, length: int) -> Matrix:
        """The coefficient matrices of all windows, added up."""

        def entry(column: int, offset: int) -> Fraction:
            room = self.width - (offset if self.confined else 0)
            places = range(max(column + self.width - length, 0), min(column + 1, room))
            return sum(map(self.weight, places), Fraction(0)) * (self.shift_weight if offset else 1)

        return Matrix(length, [3] if length > 3 else [], entry)

    def score(self, x: Sequence[int], y: Sequence[int], start: int) -> Fraction:
        """The published window score, for the window that begins at ``start``."""
        total = Fraction(0)
        for i in range(start, start + self.width):
            shifted = (x[i + 3] == y[i]) + (x[i] == y[i + 3]) if i + 3 < len(x) else 0
            total += self.weight(i - start) * ((x[i] == y[i]) + self.shift_weight * shifted)
        return total**self.d1

    def blocks(self, reach: int, length: int, count: int) -> tuple[list[Term], tuple[int, ...]]:
        """D and y over ``count`` blocks of ``reach`` letters, on the background letter 0.

        D is the difference over letters 0, 1 at each block's first place and 1, 2 at its last.
        y has letter 1 three places before each block's last.
        """
        starts = range(self.idle, self.idle + count * reach, reach)
        terms: list[Term] = []
        for choices in product(product((0, 1), (1, 2)), repeat=count):
            word = [0] * length
            for start, (first, last) in zip(starts, choices, strict=True):
                word[start], word[start + reach - 1] = first, last
            terms.append((tuple(word), (-1) ** sum(first + last for first, last in choices)))
        return terms, tuple(int(i + 4 - reach in starts) for i in range(length))

    def block_product(self, reach: int, length: int) -> Fraction:
        """⟨D, y⟩ for one block and d₂ = 1. Only the first window depends on both places of D."""
        terms, probe = self.blocks(reach, min(length, self.width + 3), 1)
        return sum((sign * self.score(word, probe, 0) for word, sign in terms), Fraction(0))

    def witness(self, reach: int, length: int, alphabet: Alphabet) -> Witness | None:
        """With ⟨D, D⟩ = 0 and t = ⟨D, y⟩, the form of y − (K(y, y) + 1)/t·D is −K(y, y) − 2."""
        if 4**self.d2 * length * self.width > MAX_WITNESS_LETTERS:
            return None
        terms, probe = self.blocks(reach, length, self.d2)
        cross = math.factorial(self.d2) * self.block_product(reach, length) ** self.d2
        windows = range(length - self.width + 1)
        own = abs(norm := sum(self.score(probe, probe, start) for start in windows) ** self.d2)
        top, bottom = ((own + 1) / cross).as_integer_ratio()
        combined = [(probe, bottom), *((word, -top * sign) for word, sign in terms)]
        return spell(combined, bottom**2 * (norm - 2 * own - 2), alphabet)

    def check(
        self, length: int | None, alphabet: Alphabet | None, status: Status, evidence: Json
    ) -> Callable[[], Witness | None] | None:
        """Raises unless the evidence shows the status."""
        rule, letters = evidence["rule"], alphabet or DNA
        if rule == "unshifted":
            require_keys(evidence, "rule")
            is_short = length is not None and length < max(self.width, 4)
            require(status == "psd" and (is_short or not self.shift_weight), "shifted terms remain")
            return None
        if rule == "five_strings":
            require_keys(evidence, "rule", "reach")
            require(status == "not_psd" and length and not self.confined, "the rule does not apply")
            reach = read_field(evidence, "reach", int)
            self._check_blocks(reach, length or 0, len(letters))
            return partial(self.witness, reach, length or 0, letters)
        require_keys(evidence, "rule", "matrix")
        own = read_field(evidence, "matrix", dict)
        if rule == "window":
            require(status == "psd" and self.confined, "the rule proves only the confined kernel")
            check_band(self.summed(self.width), status, own)
            return None
        require(rule == "summed" and self.d1 == 1 and length, f"rule {rule!r:.40} does not apply")
        matrix = self.summed(length or 0)
        if status == "psd":
            check_band(matrix, status, own)
            return None
        require(self.d2 == 1 and len(letters) > 1, "the rule refutes only d2 = 1, on two letters")
        vector = read_vector(own, matrix.size)
        return partial(
            mutation_witness, vector, negative_form(matrix, vector), matrix.size, letters
        )

    def _check_blocks(self, reach: int, length: int, letters: int) -> None:
        """The conditions under which ⟨D, D⟩ = 0, and then that ⟨D, y⟩ is not."""
        used = self.width - 2 * self.idle
        least = max(used + 1, 5) if self.d2 == 1 else used + 3
        require(letters >= 3 and used >= 3 and least <= reach <= used + 3, "the blocks do not fit")
        last = (self.d2 - 1) * reach
        require(last + max(self.width, self.idle + reach) <= length, "the strings are too short")
        require(self.d1 <= _MAX_POWER, f"d1 is past the limit of {_MAX_POWER}")
        require(self.block_product(reach, length) != 0, "the five strings do not refute")
