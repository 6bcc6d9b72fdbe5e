"""One of our own kernels on a domain: what the proofs about its formula say there."""

from __future__ import annotations

from typing import Any

from psdverify.kernels.base import Kernel
from psdverify.kernels.guard import NotPSDError
from psdverify.search.sequences import Strings
from psdverify.theory.kernel_verdicts import BY_POSITIONS, forgiving_rounding, verify_formula
from psdverify.verdict import Verdict


def by_formula(kernel: Kernel, domain: Any) -> Verdict | None:
    """A proof that covers the domain, or a refutation that lies inside it."""
    if type(domain) is not Strings:  # A subclass may draw other strings.
        return _proof_for_all(kernel)
    if (formula := kernel._formula(None, domain.alphabet)).name in BY_POSITIONS:
        return _proof_for_all(kernel)
    if len(sizes := domain.sizes) == 1 and sizes[0]:
        return _on_strings(kernel, sizes[0], domain)
    longest = next((n for n in reversed(sizes) if n and _takes(kernel, n, domain)), None)
    if longest is None:
        return None  # No proof speaks of this domain, and the search will say why.
    verdict = _on_strings(kernel, None, domain)
    if verdict is None or verdict.status != "not_psd":
        return verdict
    inputs = verdict.witness.inputs if verdict.witness else None
    if inputs and all(point in domain for point in inputs):
        return verdict
    if formula.weights and formula.weights.length not in (None, longest):
        return None
    verdict = _on_strings(kernel, longest, domain)
    return verdict if verdict is not None and verdict.status == "not_psd" else None


def _on_strings(kernel: Kernel, length: int | None, domain: Strings) -> Verdict | None:
    formula = kernel._formula(length, domain.alphabet)
    verdict = verify_formula(formula, length, domain.alphabet)
    if verdict.status == "not_psd" and formula.parameters.get("table"):
        forgiven = verify_formula(forgiving_rounding(formula), length, domain.alphabet)
        if forgiven.status == "psd":
            details = {"finding": "numerically_unstable"}
            return Verdict("undecided", verdict.covers, verdict.reason, details=details)
        if forgiven.status == "undecided":
            return None
    return None if verdict.status == "undecided" else verdict


def _takes(kernel: Kernel, size: int, domain: Strings) -> bool:
    """Whether the kernel accepts strings of this size, which its position weights may rule out."""
    try:
        kernel._prepare([domain._join(domain.alphabet[:1] * size)])
    except NotPSDError:
        return True
    except Exception:  # Users' own functions may run here.
        return False
    return True


def _proof_for_all(kernel: Kernel) -> Verdict | None:
    verdict = verify_formula(kernel._formula(None, None), None, None)
    return verdict if verdict.status == "psd" else None
