"""Refuses to compute a kernel that is proved not to be positive semidefinite."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache

from psdverify.alphabets import Alphabet
from psdverify.kernels.errors import NotPSDError, Setting, SymbolicError
from psdverify.terms.base import Term
from psdverify.terms.closure import Named
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Lift, Table
from psdverify.terms.vectors import OnPoints
from psdverify.terms.words import Ignoring, Mismatches
from psdverify.theory.prover import verify_term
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


def judge(
    state: Callable[[int | None, Alphabet | None], Named],
    length: int | None,
    alphabet: Alphabet | None,
) -> Standing:
    """The standing of the term that ``state`` gives for such inputs. A refuted one raises."""
    if length == 0 or alphabet == ():
        return Standing.PROVED
    try:
        term = state(length, alphabet)
    except SymbolicError:  # Only ``pair`` takes symbols.
        return Standing.UNKNOWN
    if isinstance(found := _decide(term, length, alphabet), Standing):
        return found
    switch = Setting("allow_indefinite", True)
    raise NotPSDError(found, ", or pass ", switch, " to compute it anyway.")


@lru_cache(maxsize=64)
def _decide(term: Named, length: int | None, alphabet: Alphabet | None) -> Standing | str:
    """The standing, or the complaint against a refuted kernel."""
    try:
        verdict = verify_term(term, length, alphabet)
    except ValueError:  # It is past a limit of the prover.
        return Standing.OPEN
    if verdict.status == "not_psd" and not verdict.details.get("within_rounding"):
        return f"not PSD: {verdict.covers}: {verdict.reason}. {_cure(term.term, verdict)}"
    return Standing.PROVED if verdict.status == "psd" else Standing.OPEN


def _cure(term: Term, verdict: Verdict) -> str:
    while isinstance(term, Ignoring | LeftAligned):
        term = term.part
    if isinstance(term, OnPoints):
        return "Use a formula that verify() proves, give a domain on which it is valid"
    if isinstance(term, Mismatches):
        return "Raise the weight of equal words with the kernel's repaired(alphabet)"
    margin = "" if verdict.margin is None else f"Margin: {verdict.margin}. "
    if isinstance(term, Codon):
        confine = "" if term.confined else "confined=True and "
        return f"{margin}Use {confine}a shift weight that verify() proves"
    if verdict.margin is not None:
        if verdict.margin.upper == 0:
            return f'{margin}Raise the position weights with psdverify.repair(weights, "positions")'
        return f"{margin}Scale the shift weights down, use psdverify.repair(weights)"
    if isinstance(term, Lift) and term.coefficients.has_negative_position():
        return "Use position weights ≥ 0"
    if isinstance(term, Lift) and isinstance(term.base, Table):
        return "Use a PSD table (psdverify.nearest_psd finds one)"
    return "Use parameters that verify() proves"
