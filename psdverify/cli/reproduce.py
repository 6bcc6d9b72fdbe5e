"""``psdverify reproduce``."""

from __future__ import annotations

from dataclasses import asdict
from textwrap import fill
from typing import TYPE_CHECKING

from psdverify.cli.output import JsonFlag, emit

if TYPE_CHECKING:
    from psdverify.paper.claims import Claim

_WIDTH = 80
_INDENT = 12


def reproduce(as_json: JsonFlag = False) -> int:
    """Compute every claim of the paper, and the errata. Exits 1 on a mismatch."""
    from psdverify.paper.results import sections

    records, lines = [], []
    for heading, claims in sections():
        lines += [heading, "-" * len(heading)]
        for claim in claims:
            labels = {"result": claim.result, "is_erratum": claim.label == "erratum"}
            records.append({"section": heading, **asdict(claim), **labels})
            lines += _wrapped(claim)
        lines.append("")
    mismatches = sum(not record["holds"] for record in records)
    lines.append(f"{len(records)} claims computed, {mismatches} mismatches")
    emit(
        as_json, {"status": "mismatch" if mismatches else "ok", "claims": records}, "\n".join(lines)
    )
    return 1 if mismatches else 0


def _wrapped(claim: Claim) -> list[str]:
    parts = {claim.result: f"{claim.where}: {claim.statement}", "": f"computed: {claim.computed}"}
    return [
        fill(text, _WIDTH, initial_indent=word.ljust(_INDENT), subsequent_indent=" " * _INDENT)
        for word, text in parts.items()
    ]
