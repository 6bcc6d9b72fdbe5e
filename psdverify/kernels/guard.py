"""Refuses to compute a kernel that is proved not to be positive semidefinite."""

from __future__ import annotations

from functools import lru_cache

from psdverify.proof.verdict import Verdict
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.kernel_verdicts import verify_formula
from psdverify.theory.lifted import forgiving_rounding


class NotPSDError(ValueError):
    """The kernel is proved not PSD. The message gives the margin and the cure."""


def refuse_indefinite(formula: Formula, length: int | None, alphabet: Alphabet | None) -> None:
    """Raise ``NotPSDError`` if the formula is refuted on inputs of this length and alphabet."""
    if length != 0 and alphabet != () and (complaint := _complaint(formula, length, alphabet)):
        raise NotPSDError(complaint)


@lru_cache(maxsize=64)
def _complaint(formula: Formula, length: int | None, alphabet: Alphabet | None) -> str | None:
    weights = formula.weights
    if formula.parameters.get("table"):
        formula = forgiving_rounding(formula)
    elif weights and not weights.active_shifts and weights.first_negative_position() is None:
        return None  # A diagonal C, for which SciPy need not load.
    try:
        verdict = verify_formula(formula, length, alphabet)
    except ValueError as error:
        cure = "pass allow_indefinite=True to compute without the check"
        raise ValueError(f"cannot check that the kernel is PSD, as {error}; {cure}") from None
    if verdict.status != "not_psd":
        return None
    return (
        f"not PSD: {verdict.covers}: {verdict.reason}. {_cure(formula, verdict)}, "
        "or pass allow_indefinite=True to compute it anyway."
    )


def _cure(formula: Formula, verdict: Verdict) -> str:
    margin = "" if verdict.margin is None else f"Margin: {verdict.margin}. "
    if formula.name == "CodonImproved":
        confine = "" if formula.parameters["confined"] else "confined=True and "
        return f"{margin}Use {confine}a shift weight that verify() proves"
    if verdict.margin is not None:
        if verdict.margin.upper == 0:
            return f'{margin}Raise the position weights with psdverify.repair(weights, "positions")'
        return f"{margin}Scale the shift weights down, use psdverify.repair(weights)"
    if formula.weights and formula.weights.first_negative_position() is not None:
        return "Use position weights ≥ 0"
    if verdict.build_margin is None:
        return "Use a PSD table (psdverify.nearest_psd finds one)"
    return "Scale the shift weights down, to the factor that psdverify.margin gives"
