"""The text of a proof file. It is data: reading it checks it, and runs nothing from it."""

from __future__ import annotations

import json
from typing import Any

from psdverify.proof.derivation import Derivation, check
from psdverify.proof_file import encoding
from psdverify.proof_file.encoding import Json
from psdverify.terms.base import Claim
from psdverify.terms.checks import BASE_WORK, ProofError, allowance, require

FORMAT = "psdverify-proof"
VERSION = 2
MAX_FILE_BYTES = 2 * 10**9
WORK_PER_CHARACTER = 100

_KEYS = {"format", "version", "status", "claim", "evidence"}


def write(derivation: Derivation | None, reason: str) -> str:
    """The file for a derivation. Without one it is undecided, and holds only the reason."""
    document: Json = {"status": "undecided", "claim": None, "evidence": {"reason": reason}}
    if derivation:
        claim = derivation.claim
        document = {
            "status": claim.status,
            "claim": {"term": encoding.write(claim.term), "domain": encoding.write(claim.domain)},
            "evidence": encoding.write_step(derivation),
        }
    return json.dumps({"format": FORMAT, "version": VERSION, **document}) + "\n"


def read(text: str) -> Derivation | str:
    """The checked derivation, or the reason that an undecided file gives."""
    try:
        with allowance(BASE_WORK + WORK_PER_CHARACTER * len(text)):
            return _check(json.loads(text, object_pairs_hook=_without_repeats))
    except ValueError as error:
        raise ProofError(str(error)) from None
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError) as error:
        # Whatever stops a check rejects the proof.
        raise ProofError(f"it is malformed ({type(error).__name__}: {error!s:.80})") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    # With a repeated key, a person could read one claim while we check another.
    record = dict(pairs)
    require(len(record) == len(pairs), "a key is repeated")
    return record


def _check(document: Any) -> Derivation | str:
    is_ours = isinstance(document, dict) and document.get("format") == FORMAT
    require(is_ours, "it is another kind of file")
    version = document["version"]
    is_known = type(version) is int and 1 <= version <= VERSION
    require(is_known, f"it has version {version!r:.20}, and this psdverify reads up to {VERSION}")
    require(document.keys() <= _KEYS, "it has an unknown key")
    status, claim, evidence = document["status"], document.get("claim"), document["evidence"]
    if status == "undecided":
        return str(evidence["reason"])
    if version == 1:
        from psdverify.proof_file.version1 import upgrade

        return check(*upgrade(status, claim, evidence))
    stated = encoding.read({**claim, "kind": "base.Claim", "status": status}, Claim)
    require(len(claim) == 2, "the claim has an unknown key")
    return check(stated, encoding.read_step(evidence))
