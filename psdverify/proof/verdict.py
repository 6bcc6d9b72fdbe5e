"""The answer to every question: a status, what it covers, and the evidence."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from html import escape
from typing import Any, Literal, NoReturn

from psdverify.proof.fields import show_number, write_number
from psdverify.proof.files import PathLike, atomic_path

Status = Literal["psd", "not_psd", "undecided"]
Json = dict[str, Any]

FORMAT = "psdverify-proof"
VERSION = 1
_SHOWN_INPUTS = 20
_HEADLINES = {"psd": "PSD", "not_psd": "Not PSD", "undecided": "Undecided"}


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


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """``"psd"`` with a certificate, ``"not_psd"`` with a witness, or ``"undecided"``.

    ``covers`` says what the status is a statement about, and ``reason`` why it holds.
    ``details`` holds plain JSON facts. The costly parts are built when first asked for.
    """

    status: Status
    covers: str
    reason: str
    build_claim: Callable[[], Json] | None = None
    build_evidence: Callable[[], Json] | None = None
    build_witness: Callable[[], Witness | None] | None = None
    build_margin: Callable[[], Any] | None = None
    details: Json = field(default_factory=dict)

    @cached_property
    def witness(self) -> Witness | None:
        """The refutation on real inputs; None if there is none, or it is too large to build."""
        return self.build_witness() if self.build_witness else None

    @cached_property
    def margin(self) -> Any:
        """The largest admissible factor on all shift weights; None where that has no meaning."""
        return self.build_margin() if self.build_margin else None

    @cached_property
    def certificate(self) -> Json | None:
        """The evidence that ``save`` writes and ``replay`` checks."""
        return self.build_evidence() if self.build_evidence else None

    def save(self, path: PathLike) -> None:
        """Write the proof as versioned JSON, atomically."""
        document = {
            "format": FORMAT,
            "version": VERSION,
            "status": self.status,
            "claim": self.build_claim() if self.build_claim else None,
            "evidence": {"reason": self.reason} if self.status == "undecided" else self.certificate,
        }
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps(document, allow_nan=False) + "\n", encoding="utf-8")

    def __reduce__(self) -> tuple[Any, ...]:
        # The builders are closures, which pickle cannot carry: it gets their results.
        parts = (
            self.build_claim,
            lambda: self.certificate,
            lambda: self.witness,
            lambda: self.margin,
        )
        builders = (partial(_given, _built(part)) for part in parts)
        return Verdict, (self.status, self.covers, self.reason, *builders, self.details)

    def __bool__(self) -> NoReturn:
        raise TypeError('a verdict has three values: compare verdict.status with "psd"')

    def _rows(self) -> dict[str, str]:
        rows = {"Covers": self.covers, "Why": self.reason}
        if self.margin is not None:
            rows["Margin"] = str(self.margin)
        return rows

    def __str__(self) -> str:
        lines = (f"{name}: {text}" for name, text in self._rows().items())
        return "\n".join([_HEADLINES[self.status], *lines])

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self.reason}>"

    def _repr_html_(self) -> str:
        return html_table(_HEADLINES[self.status], self._rows())


def _built(build: Callable[[], Any] | None) -> Any:
    try:
        return build() if build else None
    except ValueError as error:  # Too large to build, which matters only if it is asked for.
        return error


def _given(value: Any) -> Any:
    if isinstance(value, ValueError):
        raise value
    return value


def html_table(title: str, rows: dict[str, str]) -> str:
    """A titled two-column table for Jupyter. All text stays text, to MathJax too."""
    cell = 'style="text-align:left"'
    body = "".join(
        f"<tr><th {cell}>{escape(name)}</th><td {cell}>{escape(text)}</td></tr>"
        for name, text in rows.items()
    )
    head = f'<thead><tr><th colspan="2" {cell}>{escape(title)}</th></tr></thead>'
    return f'<table class="tex2jax_ignore mathjax_ignore">{head}<tbody>{body}</tbody></table>'
