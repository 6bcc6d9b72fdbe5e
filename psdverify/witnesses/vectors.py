"""The points that refute a formula also refute the kernel that computes it."""

from __future__ import annotations

from psdverify.proof.derivation import Derivation
from psdverify.proof.vectors.accepted import Accepted
from psdverify.witnesses.base import Witness, build, witness_of


@build.register
def _accepted(rule: Accepted, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])
