"""Checks the evidence on a kernel that is lifted from Eq. (5)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from psdverify.proof import witnesses
from psdverify.proof.band_evidence import Matrix, check_band, negative_form, read_vector
from psdverify.proof.degree_evidence import check_spans
from psdverify.proof.fields import read_field, read_integers, require, require_keys
from psdverify.proof.verdict import Json, Status, Witness
from psdverify.proof.weights_claim import StatedWeights

WitnessBuilder = Callable[[], Witness | None] | None


@dataclass(frozen=True)
class Lifted:
    """Σₙ βₙ times a lift of the leading block Cₙ. Kernels without orders have the one β₁ = 1."""

    name: str
    weights: StatedWeights
    length: int | None
    alphabet: Sequence[str] | None
    betas: Sequence[Fraction]
    table: Sequence[Sequence[Fraction]] | None
    by: str | None

    def check(self, status: Status, evidence: Json) -> WitnessBuilder:
        """Raises unless the evidence shows the status."""
        rule = evidence["rule"]
        orders = [n for n, beta in enumerate(self.betas[: self.length], 1) if beta]
        if rule == "zero" or not orders:
            require(evidence == {"rule": "zero"} and status == "psd" and not orders, "it is not 0")
            return None
        if rule == "coefficients":
            require_keys(evidence, "rule", "matrix", "table", "parts")
            require(status == "psd", "C alone can only prove")
            self.weights.check(self._size(orders[0]), status, read_field(evidence, "matrix", dict))
            if self.table:
                check_band(_as_matrix(self.table), status, read_field(evidence, "table", dict))
            return None
        if rule == "necessary":
            require(status == "not_psd", "a necessary condition can only refute")
            return self._check_necessary(orders[-1], evidence)
        if rule == "constant_strings":
            require(status == "not_psd", "constant strings can only refute")
            return self._check_constant_strings(evidence)
        is_degree = self.name == "WeightedDegree" or (self.name == "Shifted" and not self.table)
        require(is_degree and self.length and self.alphabet, f"rule {rule!r:.40} does not apply")
        betas, letters = self.betas[: orders[-1]], self.alphabet or ()
        return check_spans(self.weights, betas, self.length or 0, letters, status, evidence)

    def _size(self, order: int) -> int | None:
        return None if self.length is None else self.length - order + 1

    def _check_necessary(self, degree: int, evidence: Json) -> WitnessBuilder:
        """Differences of inputs isolate the block of the top order, so it must be PSD."""
        require_keys(evidence, "rule", "matrix", "letters")
        on_trees = self.name == "ShiftedSubtree" and self.by == "depth" and not self.alphabet
        on_strings = self.name in ("Shifted", "WeightedDegree", "ShiftedSubsequence")
        letters = self.alphabet or witnesses.DNA
        require(on_trees or (on_strings and len(letters) > 1), "C is not necessary for this kernel")
        distance = Fraction(2)
        if self.table:
            pair = read_integers(evidence.get("letters"), "letters")
            require(
                len(pair) == 2 and set(pair) <= set(range(len(letters))), "it needs two letters"
            )
            a, b = pair
            letters = letters[a], letters[b]
            distance = self.table[a][a] + self.table[b][b] - 2 * self.table[a][b]
            require(distance > 0, "the character kernel does not tell those letters apart")
        own, size = read_field(evidence, "matrix", dict), self._size(degree)
        self.weights.check(size, "not_psd", own)
        if size is None:
            return None
        vector, length = read_vector(own, size), size + degree - 1
        form = self.betas[degree - 1] * negative_form(self.weights.matrix(size), vector)
        if on_trees:
            positions = self.weights.positions or [Fraction(1)] * (max(vector) + 1)
            return partial(witnesses.depth_witness, vector, form, positions)
        if self.name == "Shifted":
            return partial(witnesses.mutation_witness, vector, form, length, letters, distance)
        if self.name == "ShiftedSubsequence":
            return partial(witnesses.subsequence_witness, vector, form, length, letters, degree)
        form /= len(letters) ** degree
        return partial(witnesses.span_witness, vector, form, length, letters, degree, degree)

    def _check_constant_strings(self, evidence: Json) -> WitnessBuilder:
        require_keys(evidence, "rule", "matrix")
        require(self.table and self.length, "the rule needs a table and a length")
        table, length = _as_matrix(self.table or ()), self.length or 0
        total = self.weights.matrix(length).total()
        require(total > 0, "the entries of C do not have a positive sum")
        vector = read_vector(read_field(evidence, "matrix", dict), table.size)
        value = total * negative_form(table, vector)
        return partial(witnesses.constant_witness, vector, value, length, self.alphabet or ())


def _as_matrix(table: Sequence[Sequence[Fraction]]) -> Matrix:
    return Matrix(len(table), range(1, len(table)), lambda i, offset: table[i + offset][i])
