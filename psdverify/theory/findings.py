"""What a rule finds out about a kernel's formula, before it is dressed as a verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from psdverify.linalg.banded import Decision
from psdverify.proof.verdict import Json, Status, Witness
from psdverify.theory.admissibility import margin_if_any
from psdverify.theory.formula import Alphabet
from psdverify.theory.weights import Weights


@dataclass(frozen=True)
class Finding:
    """A status by one rule. A refutation may name the length or alphabet that it needed."""

    status: Status
    reason: str
    evidence: Callable[[], Json] = dict
    witness: Callable[[], Witness | None] | None = None
    margin: Callable[[], Any] | None = None
    length: int | None = None
    alphabet: Alphabet | None = None


def by_matrix(
    rule: str, decision: Decision, weights: Weights | None = None, **facts: Any
) -> Finding:
    """The finding of a rule under which the kernel has the status of one matrix."""
    return Finding(
        decision.status,
        decision.reason,
        lambda: {"rule": rule, **facts, "matrix": decision.evidence()},
        margin=partial(margin_if_any, weights) if weights else None,
    )


def leading(weights: Weights, size: int | None) -> Weights:
    """The weights of C's leading block."""
    if size is None or weights.length is None or size >= weights.length:
        return weights.at_length(size)
    return Weights(weights.stored_positions[:size], weights.shifts)
