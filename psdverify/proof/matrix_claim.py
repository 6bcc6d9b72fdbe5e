"""Checks a claim about one matrix A and a tolerance τ.

"psd" means that |aᵢⱼ − aⱼᵢ|² ≤ τ²·|aᵢᵢ·aⱼⱼ| throughout, and that B = (A + Aᵀ)/2 + τ·diag(A) is
positive semidefinite. "not_psd" means that one of the two fails.
"""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import Any

from psdverify.proof.band_evidence import Matrix, check_band, read_vector
from psdverify.proof.fields import (
    read_field,
    read_integers,
    read_number,
    require,
    require_keys,
    show_number,
)
from psdverify.proof.verdict import Json, Status, Verdict, Witness

MAX_ENTRIES = 2 * 10**6
MAX_NULL_PRODUCTS = 2 * 10**8

Rational = Fraction | int
Entries = dict[tuple[int, int], Rational]
Rows = dict[int, dict[int, Rational]]


def coverage(size: int, tolerance: Fraction) -> str:
    """What a verdict on a matrix is a statement about."""
    shown = show_number(tolerance)
    within = f"to tolerance {shown} (A + {shown}·diag(A))" if tolerance else "exactly"
    return f"this {size} × {size} matrix only, {within}; one sample cannot prove a kernel valid"


def check(claim: Json, status: Status, evidence: Json) -> Verdict:
    """The verdict, if the evidence proves it; else raises ``ProofError``."""
    require_keys(claim, "kind", "size", "tolerance", "entries", "block")
    size, tolerance = read_field(claim, "size", int), read_number(claim.get("tolerance"))
    require(size >= 1 and 0 <= tolerance < 1, "the size or the tolerance is out of range")
    entries = _read_entries(read_field(claim, "entries", list), size)
    kind = read_field(evidence, "kind", str)
    witness = None
    if status == "psd":
        require("block" not in claim, "a block cannot show that the whole matrix is PSD")
        reason = _check_psd(entries, size, tolerance, kind, evidence)
    elif kind == "asymmetry":
        require_keys(evidence, "kind", "row", "column")
        i, j = used = [read_field(evidence, key, int) for key in ("row", "column")]
        require(_is_asymmetric(entries, i, j, tolerance), "those entries agree within tolerance")
        reason = f"it is not symmetric: A[{i}, {j}] and A[{j}, {i}] differ"
    else:
        witness = _check_vector(entries, read_vector(evidence, size), tolerance)
        used, reason = [*witness.inputs], "a vector has a negative form in exact arithmetic"
    covers = coverage(size, tolerance)
    if "block" in claim:
        block = set(read_integers(claim["block"], "block"))
        require(block.issuperset(used), "the evidence uses rows outside the stated block")
        covers += f" (the file holds its block on {len(block)} rows)"
    details = {"size": size, "tolerance": float(tolerance)}
    return Verdict(status, covers, reason, build_witness=lambda: witness, details=details)


def _plain(number: Fraction) -> Rational:
    return number.numerator if number.denominator == 1 else number  # Integers are far quicker.


def _read_entries(listed: list[Any], size: int) -> Entries:
    require(len(listed) <= MAX_ENTRIES, "the matrix has too many entries")
    entries: Entries = {}
    for entry in listed:
        require(type(entry) is list and len(entry) == 3, "an entry is [row, column, value]")
        i, j = read_integers(entry[:2], "an entry's place")
        require(0 <= i < size and 0 <= j < size, "an entry is outside the matrix")
        entries[i, j] = _plain(read_number(entry[2]))
    require(len(entries) == len(listed), "an entry is given twice")
    return entries


def _is_asymmetric(entries: Entries, i: int, j: int, tolerance: Fraction) -> bool:
    here, there = entries.get((i, j), 0), entries.get((j, i), 0)
    if here == there:
        return False
    scale = Fraction(entries.get((i, i), 0) * entries.get((j, j), 0))
    return (here - there) ** 2 > tolerance**2 * abs(scale)


def _check_vector(entries: Entries, vector: dict[int, Fraction], tolerance: Fraction) -> Witness:
    c = {index: _plain(value) for index, value in vector.items()}
    form = sum(c[i] * c[j] * value for (i, j), value in entries.items() if i in c and j in c)
    diagonal = sum(value * value * entries.get((i, i), 0) for i, value in c.items())
    require(form < 0 and form + tolerance * diagonal < 0, "the vector's form is not negative")
    return Witness([*c], [*c.values()], Fraction(form))


def _check_psd(entries: Entries, size: int, tolerance: Fraction, kind: str, evidence: Json) -> str:
    rows: Rows = defaultdict(dict)
    for (i, j), value in entries.items():
        require(not _is_asymmetric(entries, i, j, tolerance), "the matrix is not symmetric")
        if i == j:
            value = _plain(value * (1 + tolerance))
        elif value != (mirrored := entries.get((j, i), 0)):
            value = Fraction(value + mirrored, 2)
        if value:
            rows[i][j] = rows[j][i] = value
    if kind == "dominance":
        require_keys(evidence, "kind")
        dominant = (
            2 * row.get(i, 0) >= sum(max(v, -v) for v in row.values()) for i, row in rows.items()
        )
        require(all(dominant), "the matrix is not diagonally dominant")
        return "it is diagonally dominant, in exact arithmetic"
    require(kind == "basis", f"evidence of kind {kind!r:.40} cannot show that a matrix is PSD")
    require_keys(evidence, "kind", "rows", "null_vectors", "block")
    basis = read_integers(evidence.get("rows"), "rows")
    require(len(set(basis)) == len(basis) and rows.keys() >= set(basis), "the basis is not valid")
    vectors = [read_vector(vector, size) for vector in read_field(evidence, "null_vectors", list)]
    _check_span(rows, set(basis), vectors)
    reason = check_band(_block(rows, basis), "psd", read_field(evidence, "block", dict))
    return f"{len(basis)} of its rows span the rest, and on those {reason}" if vectors else reason


def _check_span(rows: Rows, basis: set[int], vectors: list[dict[int, Fraction]]) -> None:
    """With one null vector for each other row, B is congruent to its basis block plus zeros."""
    work = sum(len(rows.get(index, ())) for vector in vectors for index in vector)
    require(work <= MAX_NULL_PRODUCTS, "the null vectors are past the work limit")
    spanned = set(basis)
    for vector in vectors:
        outside = [index for index, value in vector.items() if value and index not in basis]
        require(len(outside) == 1, "a null vector must use exactly one row outside the basis")
        image: dict[int, Rational] = defaultdict(int)
        for index, value in vector.items():
            coefficient = _plain(value)
            for column, entry in rows.get(index, {}).items():
                image[column] += coefficient * entry
        require(not any(image.values()), "a null vector is not null")
        spanned.update(outside)
    require(spanned >= rows.keys(), "a row is neither in the basis nor shown to depend on it")


def _block(rows: Rows, basis: list[int]) -> Matrix:
    place = {row: index for index, row in enumerate(basis)}
    offsets = {place[j] - place[i] for i in basis for j in rows[i] if place.get(j, -1) > place[i]}
    return Matrix(
        len(basis), sorted(offsets), lambda i, offset: rows[basis[i]].get(basis[i + offset], 0)
    )
