"""How commands print results, and their exit codes."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from psdverify.verdict import Json, Verdict

EXIT_CODES = {"psd": 0, "not_psd": 1, "undecided": 3}
BAD_INPUT = 2
INTERNAL_ERROR = 4

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ExplainFlag = Annotated[
    bool, typer.Option("--explain", help="Print the argument step by step, as Markdown.")
]


def emit(as_json: bool, facts: Json, text: str) -> None:
    """Print a result for a program or for a person."""
    typer.echo(json.dumps(facts, allow_nan=False) if as_json else text)


def report_verdict(verdict: Verdict, as_json: bool, explain: bool = False) -> int:
    """Print a verdict, or with ``explain`` its whole argument, and return its exit code."""
    if explain and not as_json:
        typer.echo(verdict.explain(), nl=False)
        return EXIT_CODES[verdict.status]
    facts: Json = {"status": verdict.status, "covers": verdict.covers, "reason": verdict.reason}
    if verdict.margin is not None:
        facts["margin"] = verdict.margin.to_json()
    facts |= verdict.details
    if explain:
        facts["explanation"] = verdict.explain()
    emit(as_json, facts, str(verdict))
    return EXIT_CODES[verdict.status]
