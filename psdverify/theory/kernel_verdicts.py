"""The verdict on a kernel, from its formula."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from psdverify.proof.fields import write_number
from psdverify.proof.kernel_claim import (
    BY_POSITIONS,
    INNER_PRODUCTS,
    ON_OTHER_INPUTS,
    ON_SAME_INPUTS,
    scope,
)
from psdverify.proof.verdict import Json, Verdict
from psdverify.theory.admissibility import stated_weights
from psdverify.theory.codon import decide_codon
from psdverify.theory.findings import Finding, leading
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.lifted import (
    by_coefficients,
    decide_by_orders,
    decide_shifted,
    decide_subtrees,
)

_ON_STRINGS = {
    "WeightedDegree": decide_by_orders,
    "ShiftedSubsequence": decide_by_orders,
    "Shifted": decide_shifted,
}


def verify_formula(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Verdict:
    """Whether the kernel is PSD on all inputs of this length over this alphabet; None is any."""
    if formula.name == "ShiftedSubtree":  # Its witnesses bring their own labels.
        alphabet = None
    finding = _find(formula, length, alphabet)
    length = finding.length or length or (formula.weights.length if formula.weights else None)
    names = _letter_names(finding.alphabet or alphabet)
    if formula.parameters.get("letters"):
        names = _letter_names(formula.parameters["letters"])
    return Verdict(
        finding.status,
        scope(formula.name, finding.status, length, names),
        finding.reason,
        lambda: {
            "kind": "kernel",
            "formula": _stated(formula),
            "length": length,
            "alphabet": names,
        },
        finding.evidence,
        finding.witness,
        finding.margin,
    )


def _find(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Finding:
    name = formula.name
    if formula.has_symbols:
        raise TypeError(f"{name} has symbolic parameters: substitute numbers to verify it")
    if name in INNER_PRODUCTS:
        return Finding("psd", INNER_PRODUCTS[name], lambda: {"rule": "construction"})
    if name in ON_SAME_INPUTS:
        return _by_parts(
            [
                _find(part, None if part.name in BY_POSITIONS else length, alphabet)
                for part in formula.parts
            ]
        )
    if name in ON_OTHER_INPUTS:
        return _by_parts([_find(part, None, None) for part in formula.parts])
    if name == "CodonImproved":
        return decide_codon(formula, length, alphabet)
    if formula.weights is not None and name in _ON_STRINGS:
        return _ON_STRINGS[name](formula, formula.weights.at_length(length), alphabet)
    if formula.weights is not None and name == "ShiftedSubtree":
        return decide_subtrees(formula, leading(formula.weights, length))
    if formula.weights is not None and name == "Lift":
        own = by_coefficients(leading(formula.weights, length))
        parts = _by_parts([_find(part, None, None) for part in formula.parts])
        if parts.status != "psd":
            return parts
        return replace(own, evidence=lambda: own.evidence() | {"parts": parts.evidence()["parts"]})
    return Finding("undecided", f"no proof is known for {name}: search with falsify()")


def _by_parts(parts: list[Finding]) -> Finding:
    """Proofs carry through the algebra. Refutations do not: another part may outweigh one."""
    for part in parts:
        if part.status != "psd":
            fault = (
                "is not PSD, which refutes only that part"
                if part.status == "not_psd"
                else "is open"
            )
            return Finding("undecided", f"a part {fault}: {part.reason}")
    return Finding(
        "psd",
        "it is built from PSD kernels in a way that keeps them PSD",
        lambda: {"rule": "parts", "parts": [part.evidence() for part in parts]},
    )


def _letter_names(alphabet: Alphabet | None) -> list[str] | None:
    if alphabet is None:
        return None
    return list(map(str if all(isinstance(a, str) for a in alphabet) else repr, alphabet))


def _stated(formula: Formula) -> Json:
    parameters = {
        name: _plain(value) for name, value in formula.parameters.items() if name != "letters"
    }
    if "letters" in formula.parameters:
        parameters["letters"] = _letter_names(formula.parameters["letters"])
    stated: Json = {"name": formula.name, "parameters": parameters}
    if formula.weights is not None:
        stated["weights"] = stated_weights(formula.weights)
    if formula.parts:
        stated["parts"] = [_stated(part) for part in formula.parts]
    return stated


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    is_number = isinstance(value, Fraction | int) and not isinstance(value, bool)
    return write_number(value) if is_number else value
