"""Refuses to compute a kernel that is proved not to be positive semidefinite."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from psdverify.kernels.errors import NotPSDError as NotPSDError
from psdverify.kernels.errors import Setting
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.kernel_verdicts import INNER_PRODUCTS, forgiving_rounding, verify_formula
from psdverify.verdict import Verdict


class Standing(IntEnum):
    """What is known of a kernel that is not refuted. One made of parts has the last of theirs."""

    PROVED = 0
    #: A user's own class, which states no term and has no ``allow_indefinite``.
    UNKNOWN = 1
    #: Undecided, so that its values must be checked.
    OPEN = 2
    #: The user passed ``allow_indefinite=True``.
    WAIVED = 3


def judge(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Standing:
    """The standing on inputs of this length and alphabet. Raises ``NotPSDError`` if refuted."""
    if length == 0 or alphabet == () or formula.name in INNER_PRODUCTS:
        return Standing.PROVED
    if formula.has_symbols:  # Only ``pair`` takes them.
        return Standing.UNKNOWN
    if isinstance(found := _decide(formula, length, alphabet), Standing):
        return found
    switch = Setting("allow_indefinite", True)
    raise NotPSDError(found, ", or pass ", switch, " to compute it anyway.")


@lru_cache(maxsize=64)
def _decide(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Standing | str:
    """The standing, or the complaint against a refuted kernel."""
    try:
        verdict = verify_formula(formula, length, alphabet)
        status = verdict.status
        if status == "not_psd" and formula.parameters.get("table"):
            status = verify_formula(forgiving_rounding(formula), length, alphabet).status
    except ValueError:  # It is past a limit of the prover.
        return Standing.OPEN
    if status == "not_psd":
        return f"not PSD: {verdict.covers}: {verdict.reason}. {_cure(formula, verdict)}"
    return Standing.PROVED if status == "psd" else Standing.OPEN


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
