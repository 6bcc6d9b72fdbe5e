"""What a witness is, and how one is read off a derivation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from typing import Any

from psdverify.files import PathLike, atomic_path
from psdverify.proof.derivation import Derivation
from psdverify.terms.numerals import show_number, write_number
from psdverify.topics import load_topic

_SHOWN_INPUTS = 20


@dataclass(frozen=True, repr=False)
class Witness:
    """Inputs xᵢ and coefficients cᵢ whose form Σ cᵢ cⱼ k(xᵢ, xⱼ) is ``value``, below zero."""

    inputs: Sequence[Any]
    coefficients: Sequence[Any]
    value: Fraction | float

    def __repr__(self) -> str:
        # Coefficients can be too long for ``str``, and inputs too many to read.
        coefficients = ", ".join(show_number(c, 17) for c in self.coefficients[:_SHOWN_INPUTS])
        more = ", ..." if len(self.inputs) > _SHOWN_INPUTS else ""
        inputs = ", ".join(f"{x!r:.200}" for x in self.inputs[:_SHOWN_INPUTS])
        value = show_number(self.value)
        return (
            f"Witness(inputs=[{inputs}{more}], coefficients=[{coefficients}{more}], value={value})"
        )

    def to_fasta(self, path: PathLike) -> None:
        """Write the strings, each with its coefficient in the header."""
        if not all(isinstance(item, str) and item.isalpha() for item in self.inputs):
            raise ValueError("only a witness made of strings of letters can be written as FASTA")
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            for index, (text, weight) in enumerate(
                zip(self.inputs, self.coefficients, strict=True), 1
            ):
                file.write(f">witness_{index} coefficient={write_number(weight)}\n{text}\n")


@singledispatch
def build(rule: Any, step: Derivation) -> Witness | None:
    """The witness that a refuting rule gives. ``witnesses/<topic>.py`` registers its rules."""
    return None


def witness_of(step: Derivation) -> Witness | None:
    """The witness of a refutation; None if it has none, or one too large to build."""
    step = step.resolved()
    rule: Any = step.rule
    load_topic("witnesses", rule.topic())
    return build(rule, step)
