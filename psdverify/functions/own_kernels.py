"""One of our own kernels: what the proofs about its formula say, on a length or a domain."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from psdverify.kernels.algebra import Constant, Kernel
from psdverify.terms.base import Term
from psdverify.terms.lifts import Lift
from psdverify.theory.prover import verify_term
from psdverify.verdict import Verdict

if TYPE_CHECKING:
    from psdverify.search.sequences import Strings


def verify_kernel(
    kernel: Kernel, length: int | None, alphabet: Sequence[Hashable] | None
) -> Verdict:
    """On all inputs of this length over this alphabet, where None is any."""
    term = kernel.term(length, None if alphabet is None else tuple(alphabet))
    verdict = verify_term(term, length, alphabet)
    if verdict.status != "undecided":
        return verdict
    from psdverify.functions.open_cases import settle

    return settle(verdict, term, length, alphabet)


def by_formula(kernel: Kernel, domain: Any) -> Verdict | None:
    """A proof that covers the domain, or a refutation that lies inside it."""
    from psdverify.search.sequences import Strings

    if hasattr(domain, "dim") and _is_of_formulas(kernel):
        return _on_vectors(kernel, domain)
    # A subclass of Strings may draw other strings.
    if type(domain) is not Strings or _has_own_positions(kernel.term(None, domain.alphabet)):
        verdict = verify_term(kernel.term())
        return verdict if verdict.status == "psd" else None
    accepted = kernel.accepted_lengths()
    longest = next((size for size in reversed(domain.sizes) if size and size in accepted), None)
    if longest is None:
        return None  # No proof speaks of this domain, and the search will say why.
    if len(domain.sizes) == 1:
        return _on_strings(kernel, longest, domain)
    return _on_several_lengths(kernel, longest, domain)


def _is_of_formulas(kernel: Kernel) -> bool:
    """Whether each part that sees the inputs takes their length to be their dimension."""
    from psdverify.kernels.vectors.symbolic import Symbolic

    parts = getattr(kernel._checked(), "_parts", None)
    return (
        isinstance(kernel, Symbolic | Constant)
        if parts is None
        else all(map(_is_of_formulas, parts))
    )


def _on_vectors(kernel: Kernel, domain: Any) -> Verdict | None:
    from psdverify.search.spaces import Space

    verdict = verify_term(kernel.term(domain.dim), domain.dim)
    holds_witness = verdict.status == "not_psd" and type(domain) is Space
    return verdict if verdict.status == "psd" or holds_witness else None


def _on_several_lengths(kernel: Kernel, longest: int, domain: Strings) -> Verdict | None:
    verdict = _on_strings(kernel, None, domain)
    if verdict is None or verdict.status != "not_psd":
        return verdict
    inputs = verdict.witness.inputs if verdict.witness else None
    if inputs and all(point in domain for point in inputs):
        return verdict
    verdict = _on_strings(kernel, longest, domain)
    return verdict if verdict is not None and verdict.status == "not_psd" else None


def _on_strings(kernel: Kernel, length: int | None, domain: Strings) -> Verdict | None:
    verdict = verify_kernel(kernel, length, domain.alphabet)
    if verdict.details.get("within_rounding"):
        details = {"finding": "numerically_unstable"}
        return Verdict("undecided", verdict.covers, verdict.reason, details=details)
    return None if verdict.status == "undecided" else verdict


def _has_own_positions(term: Term) -> bool:
    """Whether it is a lift whose positions are not those of a string's letters."""
    inner = getattr(term, "term", term)
    return isinstance(inner, Lift) and not inner.is_on_strings
