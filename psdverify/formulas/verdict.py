"""The verdict on a formula."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from functools import partial
from typing import Any

from psdverify.explain.formulas import reason_for
from psdverify.formulas.reading import read_formula, real_domain
from psdverify.formulas.search import STEP_WORK, decide
from psdverify.proof.derivation import Derivation
from psdverify.proof.formulas.subset import Subset
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Inputs
from psdverify.terms.checks import ProofError, portion
from psdverify.terms.formulas import Formula, Line
from psdverify.verdict import Verdict
from psdverify.witnesses.base import Witness, witness_of

UNDECIDED = "no proof and no counterexample was found within the limit on work"


def verify_formula(formula: Any, domain: Any, negative_type: bool = False) -> Verdict:
    """Prove or refute that a formula is PSD on a domain, or that it has negative type there.

    The formula is text or a SymPy expression. Raises ``ValueError`` if it cannot be read, or is
    seen to have no real value somewhere on the domain.
    """
    term, inputs = read_formula(formula, domain, negative_type)
    derivation, inputs = derive(term, inputs)
    if derivation is None:
        return Verdict("undecided", term.covers(inputs, "undecided"), UNDECIDED)
    return verdict_of(derivation, as_vectors=isinstance(inputs, Line) and hasattr(domain, "dim"))


def derive(term: Formula, inputs: Inputs) -> tuple[Derivation | None, Inputs]:
    """The derivation, if one is found, and the inputs on which the formula has its values."""
    with suppress(ProofError, RecursionError):  # The work ran out.
        with memory(), portion(STEP_WORK):
            inputs = real_domain(term, inputs)
        return decide(term, inputs), inputs
    return None, inputs


def verdict_of(derivation: Derivation, as_vectors: bool = False) -> Verdict:
    """A refutation for every dimension at once becomes that for the one in which it fails."""
    while derivation.claim.status == "not_psd" and isinstance(derivation.rule, Subset):
        (derivation,) = derivation.premises
    term, domain = derivation.subject
    dimension = getattr(domain, "dimension", 1)
    details = {"route": "formula", "dimension": dimension, "negative_type": term.negative_type}
    others = {}
    if as_vectors and derivation.claim.status == "not_psd":
        others["build_witness"] = partial(_on_vectors, derivation)
    return Verdict.of(derivation, reason_for(derivation), details=details, **others)


def _on_vectors(derivation: Derivation) -> Witness | None:
    witness = witness_of(derivation)
    return witness and dataclasses.replace(witness, inputs=[(x,) for x in witness.inputs])
