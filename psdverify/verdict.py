"""The answer to every question: a status, what it covers, and the derivation behind it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from html import escape
from math import inf
from pathlib import Path
from typing import Any, NoReturn

from psdverify.files import PathLike, atomic_path
from psdverify.proof.closure.definition import Definition
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.derivation import Deferred, Derivation
from psdverify.proof_file import document
from psdverify.proof_file.encoding import Json, write_step
from psdverify.terms.base import Domain, Status
from psdverify.terms.checks import ProofError
from psdverify.witnesses.base import Witness, witness_of

__all__ = ["Json", "Status", "Verdict", "Witness", "html_table", "narrowest_domain", "replay"]

HEADLINES = {"psd": "PSD", "not_psd": "Not PSD", "undecided": "Undecided"}


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The answer to a question about a kernel.

    ``status`` is ``"psd"`` with a proof, ``"not_psd"`` with a witness, or ``"undecided"``.

    ``covers`` says what the status is a statement about, and ``reason`` why it holds.
    ``details`` holds plain JSON facts. The costly parts are built when first asked for.
    """

    status: Status
    covers: str
    reason: str
    build_witness: Callable[[], Witness | None] | None = None
    build_margin: Callable[[], Any] | None = None
    details: Json = field(default_factory=dict)
    build_derivation: Callable[[], Derivation] | None = None

    @classmethod
    def of(cls, derivation: Derivation, reason: str, **others: Any) -> Verdict:
        """The verdict that a derivation establishes.

        :meta private:
        """
        claim = derivation.claim
        own: Json = {
            "covers": claim.term.covers(narrowest_domain(derivation), claim.status),
            "build_witness": partial(witness_of, derivation) if claim.status == "not_psd" else None,
        }
        return cls(claim.status, reason=reason, build_derivation=lambda: derivation, **own | others)

    @cached_property
    def witness(self) -> Witness | None:
        """The refutation on real inputs; None if there is none, or it is too large to build."""
        return self.build_witness() if self.build_witness else None

    @cached_property
    def margin(self) -> Any:
        """The largest admissible factor on all shift weights; None where that has no meaning."""
        margin = self.build_margin() if self.build_margin else None
        # A bound from below alone says less than "psd" does, if it is under 1.
        is_outdone = self.status == "psd" and margin and margin.lower < 1 and margin.upper == inf
        return None if is_outdone else margin

    @cached_property
    def _derivation(self) -> Derivation | None:
        return self.build_derivation() if self.build_derivation else None

    @property
    def certificate(self) -> Json | None:
        """The steps of the proof as JSON: what ``save`` writes and ``replay`` checks."""
        return write_step(self._derivation) if self._derivation else None

    def explain(self) -> str:
        """The argument step by step, and all that it takes on trust, as Markdown."""
        from psdverify.explain.account import as_markdown

        return as_markdown(HEADLINES[self.status], self._paragraphs(in_full=True))

    def to_latex(self, standalone: bool = False) -> str:
        """``explain`` as LaTeX that needs amsmath and amssymb; ``standalone`` adds a preamble."""
        from psdverify.explain.account import as_latex

        return as_latex(HEADLINES[self.status], self._paragraphs(in_full=True), standalone)

    def _paragraphs(self, in_full: bool = False) -> list[Any]:
        """The steps; ``in_full`` adds the summary and the witness, which can be slow to build."""
        from psdverify.explain.account import Paragraph, paragraphs

        rows = self._rows() if in_full else {}
        opening = [Paragraph(f"{name}:", (f"{text}.",)) for name, text in rows.items()]
        try:
            witness = self.witness if in_full else None
            return opening + paragraphs(self._derivation, witness, "negative type" in self.covers)
        except ValueError as error:
            return [*opening, Paragraph("No steps are shown:", (f"{error}.",))]

    def save(self, path: PathLike) -> None:
        """Write the proof as versioned JSON, atomically, after checking that it replays."""
        text = document.write(self._derivation, self.reason)
        try:
            document.read(text)
        except ProofError as error:
            raise ValueError(f"no proof was saved, as it would not replay: {error}") from None
        with atomic_path(path) as scratch:
            scratch.write_text(text, encoding="utf-8")

    def __reduce__(self) -> tuple[Any, ...]:
        # The builders are closures, which pickle cannot carry: it gets their results.
        witness, margin = _result(lambda: self.witness), _result(lambda: self.margin)
        derivation = _result(lambda: self._derivation and _without_closures(self._derivation))
        shown = self.status, self.covers, self.reason
        return Verdict, (*shown, witness, margin, self.details, derivation)

    def __bool__(self) -> NoReturn:
        raise TypeError('a verdict has three values: compare verdict.status with "psd"')

    def _rows(self) -> dict[str, str]:
        rows = {"Covers": self.covers, "Why": self.reason}
        if self.margin is not None:
            rows["Margin"] = str(self.margin)
        return rows

    def __str__(self) -> str:
        lines = (f"{name}: {text}" for name, text in self._rows().items())
        return "\n".join([HEADLINES[self.status], *lines])

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self.reason}>"

    def _repr_html_(self) -> str:
        from psdverify.explain.account import as_html

        return html_table(HEADLINES[self.status], self._rows()) + as_html(self._paragraphs())


def replay(path: PathLike) -> Verdict:
    """The saved verdict, rechecked. Raises ``ValueError`` unless the evidence proves the claim."""
    try:
        if Path(path).stat().st_size > document.MAX_FILE_BYTES:
            raise ProofError("the file is larger than 2 GB")
        found = document.read(Path(path).read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ProofError(f"{path} is not a valid proof: {error}") from None
    if isinstance(found, str):
        return Verdict("undecided", "nothing", f"the file proves nothing and says: {found!r}")
    from psdverify.explain.account import summary

    return Verdict.of(found, summary(found))


def narrowest_domain(derivation: Derivation) -> Domain:
    """The inputs that the argument is about. A refutation may need fewer than were asked about."""
    while isinstance(derivation.rule, Definition | Restriction):
        derivation = derivation.premises[0]
    return derivation.claim.domain


def _without_closures(step: Derivation) -> Derivation:
    rule = step.rule
    if isinstance(rule, Deferred):
        rule = Deferred(rule.reason, _result(rule.build))
    return Derivation(step.claim, rule, tuple(map(_without_closures, step.premises)))


def _result(build: Callable[[], Any]) -> Callable[[], Any]:
    try:
        return partial(_given, build())
    except ValueError as error:  # Too large to build, which matters only if it is asked for.
        return partial(_given, error)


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
