"""Checks a refutation found by search, on the kernel values that the search recorded."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.band_evidence import read_vector
from psdverify.proof.fields import read_field, read_number, require, require_keys, show_number
from psdverify.proof.verdict import Json, Status, Verdict, Witness

_COVERS = (
    "the recorded values only: the kernel was not run again, so neither that it gives them nor "
    "their accuracy is checked"
)


def check(claim: Json, status: Status, evidence: Json) -> Verdict:
    """The verdict on the recorded matrix. ``inputs`` are text that names its rows."""
    require_keys(claim, "kind", "inputs", "values")
    require(status == "not_psd", "a sample can refute a kernel, and never prove one")
    inputs, rows = read_field(claim, "inputs", list), read_field(claim, "values", list)
    size = len(inputs)
    require(all(isinstance(item, str) for item in inputs), "inputs must be a list of strings")
    square = len(rows) == size and all(isinstance(row, list) and len(row) == size for row in rows)
    require(square, "values needs one row and one column for each input")
    values = [[read_number(text) for text in row] for row in rows]

    if read_field(evidence, "kind", str) == "asymmetry":
        require_keys(evidence, "kind", "row", "column")
        i, j = read_field(evidence, "row", int), read_field(evidence, "column", int)
        require(0 <= i < size and 0 <= j < size, "an index is outside the matrix")
        require(values[i][j] != values[j][i], "the two entries are equal")
        gap = values[i][j] - values[j][i]
        reason = f"the values are not symmetric: two that must agree differ by {show_number(gap)}"
        pair = Witness([inputs[i], inputs[j]], [], -abs(gap))
        return Verdict("not_psd", _COVERS, reason, build_witness=lambda: pair)

    vector = read_vector(evidence, size)
    terms = (a * b * values[i][j] for i, a in vector.items() for j, b in vector.items())
    form = sum(terms, Fraction(0))
    require(form < 0, "the vector's form is not negative")
    witness = Witness([inputs[i] for i in vector], list(vector.values()), form)
    reason = f"the form of the recorded values is {show_number(form)} in exact arithmetic"
    return Verdict("not_psd", _COVERS, reason, build_witness=lambda: witness)
