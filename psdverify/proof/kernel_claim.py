"""Checks a claim about a kernel: reads its formula, and checks the evidence by the named rule.

docs/mathematics.md proves each rule.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from psdverify.proof.codon_evidence import Codon
from psdverify.proof.fields import read_field, read_number, read_numbers, require, require_keys
from psdverify.proof.lift_evidence import Lifted, WitnessBuilder
from psdverify.proof.verdict import Json, Status, Verdict
from psdverify.proof.weights_claim import StatedWeights

_FEATURES = "it is an inner product of explicit features, with weights ≥ 0"
_WINDOWS = "it is built from inner products by sums and powers, with weights ≥ 0"
INNER_PRODUCTS = {
    "Spectrum": _FEATURES,
    "Subsequence": _FEATURES,
    "SubsetTree": _FEATURES,
    "Matching": _FEATURES,
    "RandomWalk": "wherever its series converges it is an inner product of walk counts",
    "Fisher": "it is an inner product of transformed scores",
    "Diffusion": "it is the exponential of a symmetric matrix",
    "LocalityImproved": _WINDOWS,
    "ScoredLocality": _WINDOWS,
}
ON_SAME_INPUTS = ("Sum", "Product", "Scaled", "Power", "Normalized")
ON_OTHER_INPUTS = ("Mapped", "Convolution")
#: For these, ``length`` bounds the positions of parts, which an input's length need not do.
BY_POSITIONS = ("ShiftedSubtree", "Lift")

_PARAMETERS = {
    "Spectrum": "betas",
    "Subsequence": "betas decay",
    "SubsetTree": "decay match",
    "RandomWalk": "decay series steps",
    "Diffusion": "beta",
    "LocalityImproved": "window d1 d2",
    "ScoredLocality": "window d1 d2",
    "CodonImproved": "window shift_weight d1 d2 confined",
    "Scaled": "factor",
    "Power": "exponent",
    "Shifted": "table letters",
    "WeightedDegree": "betas",
    "ShiftedSubsequence": "betas",
    "ShiftedSubtree": "by",
}
_LIFTS = ("Shifted", "WeightedDegree", "ShiftedSubsequence", "ShiftedSubtree", "Lift")
_MAX_LENGTH = 10**7


def scope(name: str, status: Status, length: int | None, alphabet: Sequence[str] | None) -> str:
    """What a verdict on a kernel covers."""
    if length is None:
        inputs = "long enough inputs" if status == "not_psd" else "all inputs that it accepts"
    elif name in BY_POSITIONS:
        inputs = f"inputs with positions up to {length}"
    else:
        inputs = f"inputs of length {length}"
    letters = ""
    if alphabet is not None:
        spelled = "".join(alphabet)
        is_short = len(spelled) == len(alphabet) <= 30 and spelled.isprintable()
        letters = f" over {spelled}" if is_short else f" over an alphabet of {len(alphabet)}"
    return f"this kernel ({name}), on {inputs}{letters}"


def check(claim: Json, status: Status, evidence: Json) -> Verdict:
    """The verdict that the evidence proves."""
    require_keys(claim, "kind", "formula", "length", "alphabet")
    length = None if claim.get("length") is None else read_field(claim, "length", int)
    require(length is None or 1 <= length <= _MAX_LENGTH, "the length is out of range")
    alphabet = None if claim.get("alphabet") is None else _read_letters(claim, "alphabet")
    formula = read_field(claim, "formula", dict)
    witness = _check_formula(formula, length, alphabet, status, evidence)
    covers = scope(formula["name"], status, length, alphabet)
    reason = f"the evidence for the rule {evidence['rule']!r} holds in exact arithmetic"
    return Verdict(status, covers, reason, build_witness=witness)


def _check_formula(
    formula: Any, length: int | None, alphabet: list[str] | None, status: Status, evidence: Any
) -> WitnessBuilder:
    name, rule = read_field(formula, "name", str), read_field(evidence, "rule", str)
    has_parts = name in (*ON_SAME_INPUTS, *ON_OTHER_INPUTS, "Lift")
    optional = ["weights"] * (name in _LIFTS) + ["parts"] * has_parts
    require_keys(formula, "name", "parameters", *optional)
    record = read_field(formula, "parameters", dict)
    require(record.keys() == set(_PARAMETERS.get(name, "").split()), "the parameters do not fit")
    parameters = {key: _read_parameter(record, key) for key in record}
    if has_parts:
        require(status == "psd", "refutations do not carry through the algebra")
        parts, proofs = read_field(formula, "parts", list), read_field(evidence, "parts", list)
        require(len(parts) == len(proofs) > 0, "each part needs its evidence")
        for part, proof in zip(parts, proofs, strict=True):
            inherits = name in ON_SAME_INPUTS and read_field(part, "name", str) not in BY_POSITIONS
            inner = (length, alphabet) if inherits else (None, None)
            _check_formula(part, *inner, status, proof)
    if name == "CodonImproved":
        return Codon(**parameters).check(length, alphabet, status, evidence)
    if name in _LIFTS:
        return _read_lift(formula, parameters, length, alphabet).check(status, evidence)
    require(has_parts or name in INNER_PRODUCTS, f"unknown kernel {name!r:.40}")
    require_keys(evidence, "rule", *optional)
    expected = "parts" if has_parts else "construction"
    require(status == "psd" and rule == expected, f"rule {rule!r:.40} does not show this status")
    return None


def _read_lift(
    formula: Json, given: Json, length: int | None, alphabet: list[str] | None
) -> Lifted:
    record = read_field(formula, "weights", dict)
    require_keys(record, "positions", "shifts")
    weights = StatedWeights.read(record)
    if weights.positions is not None:
        length = length or len(weights.positions)
        require(length <= len(weights.positions), "positions is too short")
    if (table := given.get("table")) is not None:
        letters = given["letters"] or []
        require(len(letters) == len(table) and alphabet in (None, letters), "letters do not fit")
        alphabet = letters
    betas = given.get("betas", [Fraction(1)])
    return Lifted(formula["name"], weights, length, alphabet, betas, table, given.get("by"))


def _read_parameter(record: Json, key: str) -> Any:
    """Each name has one type and range, whichever kernel it belongs to."""
    if key in ("match", "series", "by", "confined"):
        return read_field(record, key, bool if key == "confined" else str)
    if record[key] is None and key in ("steps", "table", "letters"):
        return None
    if key == "letters":
        return _read_letters(record, key)
    if key == "table":
        rows = [read_numbers({key: row}, key) for row in read_field(record, key, list)]
        require(
            rows and rows == list(map(list, zip(*rows, strict=True))), "the table is asymmetric"
        )
        return rows
    if key in ("betas", "window"):
        numbers = read_numbers(record, key)
        require(numbers and min(numbers) >= 0, f"{key} must hold numbers ≥ 0")
        return numbers
    number = read_number(record[key])
    require(number >= 0 or key in ("shift_weight", "beta"), f"{key} must not be negative")
    if key in ("d1", "d2", "exponent", "steps"):
        require(number.denominator == 1 and (number or key[0] != "d"), f"{key} must be a count")
        return number.numerator
    return number


def _read_letters(record: Json, key: str) -> list[str]:
    letters = read_field(record, key, list)
    is_valid = all(type(letter) is str for letter in letters) and len(set(letters)) == len(letters)
    require(letters and is_valid, f"{key} must list distinct letters")
    return letters
