"""``psdverify reproduce``."""

from __future__ import annotations

from dataclasses import asdict

from psdverify.cli.output import JsonFlag, emit


def reproduce(as_json: JsonFlag = False) -> int:
    """Compute every claim of the paper, and the errata. Exits 1 on a mismatch."""
    from psdverify.paper.errata import errata
    from psdverify.paper.results import paper_claims

    claims = [*paper_claims(), *errata()]
    mismatches = sum(not claim.holds for claim in claims)
    entries = (
        f"{claim.result:<11}{claim.where}: {claim.statement}\n{'':<11}computed: {claim.computed}"
        for claim in claims
    )
    summary = f"{len(claims)} claims computed, {mismatches} mismatches"
    facts = {
        "status": "mismatch" if mismatches else "ok",
        "claims": [asdict(claim) | {"result": claim.result} for claim in claims],
    }
    emit(as_json, facts, "\n".join([*entries, "", summary]))
    return 1 if mismatches else 0
