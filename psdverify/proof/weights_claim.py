"""Checks a claim about weights: C is rebuilt from them, and Lemma 1 carries its status over."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from psdverify.proof.band_evidence import Matrix, check_band, negative_form, read_vector
from psdverify.proof.fields import read_field, read_number, read_numbers, require, require_keys
from psdverify.proof.symbol_evidence import check_symbol
from psdverify.proof.verdict import Json, Status, Verdict
from psdverify.proof.witnesses import mutation_witness


@dataclass(frozen=True)
class StatedWeights:
    """Weights as a file states them, less the shifts of weight 0. No positions: flat."""

    positions: list[Fraction] | None
    shifts: dict[int, Fraction]

    @classmethod
    def read(cls, record: Json) -> StatedWeights:
        """From the keys ``positions`` and ``shifts``."""
        require("positions" in record, "'positions' is missing")
        positions = None if record["positions"] is None else read_numbers(record, "positions")
        require(positions != [], "'positions' is empty")
        shifts = {}
        for key, text in read_field(record, "shifts", dict).items():
            shift = read_number(key)
            require(key == str(shift.numerator) and shift >= 1, f"{key!r:.40} is not a shift")
            shifts[shift.numerator] = read_number(text)
        return cls(positions, {shift: weight for shift, weight in shifts.items() if weight})

    def position(self, index: int) -> Fraction | int:
        """The weight at an index counted from 0."""
        return 1 if self.positions is None else self.positions[index]

    def matrix(self, size: int) -> Matrix:
        """The leading block of C."""
        require(self.positions is None or size <= len(self.positions), "positions is too short")
        ratios = {0: Fraction(1), **self.shifts}
        offsets = [shift for shift in self.shifts if shift < size]
        return Matrix(size, offsets, lambda index, offset: self.position(index) * ratios[offset])

    def check(self, length: int | None, status: Status, evidence: Json) -> str:
        """Why C has this status at this length, or at every length."""
        if length is None:
            require(self.positions is None, "weights with positions need a length")
            return check_symbol(self.shifts, status, evidence)
        subject = "C is PSD" if status == "psd" else "C is not PSD"
        return f"{subject}: {check_band(self.matrix(length), status, evidence)}"


def weights_scope(status: Status, length: int | None) -> str:
    """What a verdict on weights covers."""
    if status == "not_psd":
        strings = "long enough strings" if length is None else f"strings of length {length}"
        return f"Eq. (5) with plain matching of letters, on {strings} over two letters or more"
    strings = "every length" if length is None else f"length {length}"
    return f"Eq. (5) with every PSD character kernel, on strings of {strings}"


def check(claim: Json, status: Status, evidence: Json) -> Verdict:
    """The verdict that the evidence proves."""
    require_keys(claim, "kind", "positions", "shifts")
    weights = StatedWeights.read(claim)
    length = None if weights.positions is None else len(weights.positions)
    reason = weights.check(length, status, evidence)
    witness = None
    if status == "not_psd" and length is not None:
        vector = read_vector(evidence, length)
        form = negative_form(weights.matrix(length), vector)
        witness = partial(mutation_witness, vector, form, length)
    return Verdict(status, weights_scope(status, length), reason, build_witness=witness)
