"""Kernels lifted from Eq. (5). C ⪰ 0 proves each; what refutes one depends on the lift."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations

from psdverify.linalg.band import RationalBand, Vector
from psdverify.linalg.banded import Decision, decide
from psdverify.linalg.cholesky import slack
from psdverify.proof import witnesses
from psdverify.proof.verdict import Witness
from psdverify.theory.admissibility import decide_weights, margin_if_any, negative_vector
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.degree_criterion import by_spans
from psdverify.theory.findings import Finding, by_matrix, leading
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.weights import Weights

#: Makes a witness from a vector, its form, and the size of the block of C that it is negative on.
Speller = Callable[[Vector, Fraction, int], Witness | None]


def by_coefficients(weights: Weights) -> Finding:
    """PSD if C is, and otherwise undecided."""
    finding = by_matrix("coefficients", decide_weights(weights), weights)
    if finding.status != "not_psd":
        return finding
    reason = f"C is not PSD ({finding.reason}), but for this kernel that alone refutes nothing"
    return Finding("undecided", reason, margin=finding.margin)


def decide_by_orders(formula: Formula, weights: Weights, alphabet: Alphabet | None) -> Finding:
    """Weighted degree and Eq. (6): Σₙ βₙ times a lift of the leading block Cₙ."""
    betas = list(formula.parameters.get("betas", [Fraction(1)])[: weights.length])
    orders = [n for n, beta in enumerate(betas, 1) if beta]
    if not orders:
        return Finding("psd", "every term is 0 at this length", lambda: {"rule": "zero"})
    degree, letters = orders[-1], alphabet or witnesses.DNA

    def block(order: int) -> Weights:
        return weights if weights.length is None else leading(weights, weights.length - order + 1)

    def spell(vector: Vector, form: Fraction, size: int) -> Witness | None:
        form, length = form * betas[degree - 1], size + degree - 1
        if formula.name == "ShiftedSubsequence":
            return witnesses.subsequence_witness(vector, form, length, letters, degree)
        form /= len(letters) ** degree
        return witnesses.span_witness(vector, form, length, letters, degree, degree)

    finding = by_coefficients(block(orders[0]))
    if finding.status != "psd" and len(letters) > 1:
        finding = _refuted_by(block(degree), spell) or finding
    is_contiguous = formula.name != "ShiftedSubsequence"
    if finding.status == "undecided" and is_contiguous and weights.length is not None:
        finding = by_spans(weights, betas[:degree], letters)
        if alphabet is None and finding.status == "psd":
            reason = "it is PSD over ACGT, but the answer depends on the alphabet: give alphabet="
            finding = Finding("undecided", reason)
        elif finding.status == "not_psd":
            finding = replace(finding, alphabet=letters)
    return replace(finding, margin=partial(margin_if_any, weights))


def decide_shifted(formula: Formula, weights: Weights, alphabet: Alphabet | None) -> Finding:
    """Eq. (5), with δ or with a table T as the character kernel."""
    if (table := formula.parameters["table"]) is None:
        return decide_by_orders(formula, weights, alphabet)
    letters, size = formula.parameters["letters"], len(table)
    band = _table_band(formula)
    own, finding = decide(band), by_coefficients(weights)
    if finding.status == own.status == "psd":
        reason = f"the character kernel is PSD, and {finding.reason}"
        return replace(
            finding, reason=reason, evidence=lambda: finding.evidence() | {"table": own.evidence()}
        )
    by_table = own.status == "not_psd" and _by_constant_strings(weights, band, own, letters)
    if by_table and decide(_table_band(forgiving_rounding(formula))).status != "psd":
        return by_table
    for a, b in combinations(range(size), 2):
        if (distance := table[a][a] + table[b][b] - 2 * table[a][b]) > 0:
            pair = letters[a], letters[b]
            spell = partial(witnesses.mutation_witness, alphabet=pair, distance=distance)
            if refuted := _refuted_by(weights, spell, letters=[a, b]):
                return refuted
            break
    if by_table:
        cure = "but only by as much as floats round: give the table exactly, or raise its diagonal"
        return replace(by_table, reason=f"{by_table.reason}, {cure}")
    reason = "C and the character kernel are not both proved PSD, and no witness is known"
    return Finding("undecided", reason, margin=finding.margin)


def forgiving_rounding(formula: Formula) -> Formula:
    """A singular table that was computed in floats, such as F @ F.T, is indefinite by rounding."""
    table = formula.parameters["table"]
    raised = 1 + 8 * Fraction(slack(len(table)))
    rows = tuple((*row[:i], row[i] * raised, *row[i + 1 :]) for i, row in enumerate(table))
    return replace(formula, parameters={**formula.parameters, "table": rows})


def _table_band(formula: Formula) -> RationalBand:
    size = len(table := formula.parameters["table"])
    return RationalBand(size, {s: [table[i + s][i] for i in range(size - s)] for s in range(size)})


def decide_subtrees(formula: Formula, weights: Weights) -> Finding:
    """Complete subtrees. By depth C is necessary; by pre-order that is open."""
    finding = by_coefficients(weights)
    if finding.status == "psd" or formula.parameters["by"] != "depth":
        return finding

    def spell(vector: Vector, form: Fraction, size: int) -> Witness | None:
        return witnesses.depth_witness(vector, form, weights.at_length(size).positions or ())

    return _refuted_by(weights, spell) or finding


def _refuted_by(weights: Weights, spell: Speller, **facts: object) -> Finding | None:
    """For a kernel that needs this C to be PSD."""
    decision = decide_weights(weights)
    if decision.status != "not_psd":
        return None

    def witness() -> Witness | None:
        found = negative_vector(weights, decision)
        return spell(*found) if found else None

    return replace(by_matrix("necessary", decision, weights, **facts), witness=witness)


def _by_constant_strings(
    weights: Weights, table: RationalBand, decision: Decision, letters: Alphabet
) -> Finding | None:
    """On constant strings the kernel is 1ᵀC1 times the table."""
    length = weights.length or 1
    total = CoefficientMatrix(weights.at_length(length)).form(dict.fromkeys(range(length), 1))
    if total <= 0:
        return None

    def witness() -> Witness | None:
        vector = decision.vector()
        return witnesses.constant_witness(vector, total * table.form(vector), length, letters)

    reason = "the character kernel is not PSD, whatever the weights"
    finding = by_matrix("constant_strings", decision)
    return replace(finding, reason=reason, witness=witness, length=length)
