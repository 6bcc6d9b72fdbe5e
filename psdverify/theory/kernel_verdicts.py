"""From a ``Formula`` to a term, until every kernel states its own."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from psdverify.linalg.cholesky import slack
from psdverify.proof_file.version1 import _FEATURES
from psdverify.terms import closure, lifts
from psdverify.terms.base import Term, letter_names
from psdverify.terms.codon import Codon
from psdverify.theory.coefficients import coefficients_of
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.prover import verify_term
from psdverify.verdict import Verdict

BY_POSITIONS = ("ShiftedSubtree", "Lift")
INNER_PRODUCTS = _FEATURES
ON_SAME_INPUTS = ("Sum", "Product", "Scaled", "Power", "Normalized")
ON_OTHER_INPUTS = ("Mapped", "Convolution")


def verify_formula(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Verdict:
    if formula.weights and formula.name not in BY_POSITIONS:
        formula.weights.at_length(length)
    return verify_term(closure.Named(formula.name, _term(formula)), length, alphabet)


def _term(formula: Formula) -> Term:
    name, given, parts = formula.name, formula.parameters, tuple(map(_term, formula.parts))
    if formula.has_symbols:
        raise TypeError(f"{name} has symbolic parameters: substitute numbers to verify it")
    if name in _FEATURES:
        return closure.Features(_FEATURES[name][0])
    if formula.weights is not None:
        base: Any = lifts.Words(given.get("betas", (1,)))
        if name == "Lift":
            base = lifts.Parts(parts[0])
        elif name == "ShiftedSubtree":
            base = lifts.Subtrees(given["by"])
        elif name == "ShiftedSubsequence":
            base = lifts.Subsequences(given["betas"])
        elif given.get("table"):
            base = lifts.Table(letter_names(given["letters"]), given["table"])
        return lifts.Lift(coefficients_of(formula.weights), base)
    makers: Any = {
        "CodonImproved": lambda: Codon(**given),
        "Sum": lambda: closure.Sum(parts),
        "Product": lambda: closure.Product(parts),
        "Scaled": lambda: closure.Product((closure.Constant(given["factor"]), *parts)),
        "Power": lambda: closure.Power(parts[0], given["exponent"]),
        "Normalized": lambda: closure.Normalized(parts[0]),
        "Mapped": lambda: closure.Pullback(parts[0]),
        "Convolution": lambda: closure.Convolution(parts),
    }
    return makers.get(name, lambda: closure.Opaque(name))()  # type: ignore[no-any-return]


def forgiving_rounding(formula: Formula) -> Formula:
    table = formula.parameters["table"]
    raised = 1 + 8 * Fraction(slack(len(table)))
    rows = tuple((*row[:i], row[i] * raised, *row[i + 1 :]) for i, row in enumerate(table))
    return replace(formula, parameters={**formula.parameters, "table": rows})
