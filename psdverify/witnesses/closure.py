"""A kernel's witness is that of its formula, and of the inputs to which it is restricted."""

from __future__ import annotations

from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.derivation import Derivation
from psdverify.witnesses.base import Witness, build, witness_of


@build.register
def _inherited(rule: Definition | Restriction, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])
