"""Rechecks a proof file in exact arithmetic. The file is data: nothing in it is run."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from psdverify.proof import kernel_claim, matrix_claim, sample_claim, weights_claim
from psdverify.proof.fields import ProofError, read_field, require, require_keys
from psdverify.proof.files import PathLike
from psdverify.proof.verdict import FORMAT, VERSION, Json, Status, Verdict

MAX_FILE_BYTES = 2 * 10**9

_CHECKERS: dict[str, Callable[[Json, Status, Json], Verdict]] = {
    "weights": weights_claim.check,
    "kernel": kernel_claim.check,
    "matrix": matrix_claim.check,
    "sample": sample_claim.check,
}


def replay(path: PathLike) -> Verdict:
    """The saved verdict, rechecked. Raises ``ValueError`` unless the evidence proves the claim."""
    try:
        require(Path(path).stat().st_size <= MAX_FILE_BYTES, "the file is larger than 2 GB")
        text = Path(path).read_text(encoding="utf-8-sig")
        return _check(json.loads(text, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError) as error:
        raise ProofError(f"{path} is not a valid proof: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    # With a repeated key, a person could read one claim while we check another.
    record = dict(pairs)
    require(len(record) == len(pairs), "a key is repeated")
    return record


def _check(document: Any) -> Verdict:
    require(read_field(document, "format", str) == FORMAT, "it is another kind of file")
    version = read_field(document, "version", int)
    require(version == VERSION, f"it has version {version}, and this psdverify reads {VERSION}")
    require_keys(document, "format", "version", "status", "claim", "evidence")
    status, evidence = document.get("status"), read_field(document, "evidence", dict)
    if status == "undecided":
        stated = read_field(evidence, "reason", str)
        verdict = Verdict(status, "nothing", f"the file proves nothing and says: {stated!r}")
    else:
        require(status in ("psd", "not_psd"), "the status must be psd, not_psd or undecided")
        claim = read_field(document, "claim", dict)
        kind = read_field(claim, "kind", str)
        require(kind in _CHECKERS, f"unknown kind of claim {kind!r:.40}")
        verdict = _CHECKERS[kind](claim, status, evidence)
    return replace(
        verdict, build_claim=lambda: document.get("claim"), build_evidence=lambda: evidence
    )
