"""The ``--explain`` flag of ``check`` and ``replay``."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from psdverify.cli.output import EXIT_CODES, report_verdict
from psdverify.verdict import Verdict

ExplainFlag = Annotated[
    bool, typer.Option("--explain", help="Print the argument step by step, as Markdown.")
]


def report(verdict: Verdict, as_json: bool, explain: bool) -> int:
    """Print a verdict, or its whole argument, and return its exit code."""
    if explain and not as_json:
        typer.echo(verdict.explain(), nl=False)
        return EXIT_CODES[verdict.status]
    if explain:
        verdict = replace(verdict, details=verdict.details | {"explanation": verdict.explain()})
    return report_verdict(verdict, as_json)
