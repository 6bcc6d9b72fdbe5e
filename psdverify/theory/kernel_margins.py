"""The margin that a verdict quotes: how far the shift weights of this very kernel may be scaled."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from psdverify.linalg.pencil import largest_factor
from psdverify.proof.lifts.spans import expand
from psdverify.terms.base import Inputs, Rows, UpToPosition
from psdverify.terms.checks import ProofError, allowance
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import Lift, Parts, Subtrees, Table, Words
from psdverify.terms.matrices import Diagonals
from psdverify.terms.numerals import show_number
from psdverify.terms.weights import Coefficients
from psdverify.theory.coefficients import CoefficientMatrix, weights_of
from psdverify.theory.margins import Margin, in_floats, margin
from psdverify.theory.prover import decide
from psdverify.theory.tactics.matrices import as_band

_MAX_WORK = 10**9


@dataclass(frozen=True, repr=False)
class SafeFactor(Margin):
    """Where C is only sufficient, its margin is safe, and the kernel's own may be larger."""

    def __str__(self) -> str:
        safe = show_number(self.safe_factor())
        return f"the shift weights are admissible up to at least {safe} times their size"


def lift_margin(
    term: Lift, domain: Inputs | UpToPosition, shorter_strings: bool = False
) -> Margin | None:
    """The lift's margin. With ``shorter_strings``, it holds when they are aligned on the left."""
    base, orders, alphabet = term.base, term.orders(domain), getattr(domain, "alphabet", None)
    if not orders or not (
        own := _of_coefficients(term.block(domain, 1 if shorter_strings else orders[0]))
    ):
        return None
    if isinstance(base, Table | Parts):
        inner = (base, Rows()) if isinstance(base, Table) else (base.kernel, Inputs())
        if decide(*inner).status != "psd":
            return None
    is_sharp = alphabet is None or len(alphabet) > 1
    if isinstance(base, Table):
        is_sharp = any(base.distance(0, letter) > 0 for letter in range(base.size))
    elif isinstance(base, Parts | Subtrees):
        is_sharp = base == Subtrees("depth")
    elif shorter_strings:
        is_sharp = is_sharp and orders == [1]
    elif len(orders) > 1 or not is_sharp:
        if (
            isinstance(base, Words)
            and isinstance(domain, Inputs)
            and alphabet
            and term.length_on(domain)
        ):
            return _of_spans(term, domain) or _safe(own)
        # On enough letters the shortest words outweigh all others.
        is_sharp = is_sharp and (term.length_on(domain) is None or isinstance(base, Words))
    return own if is_sharp else _safe(own)


def codon_margin(term: Codon, domain: Inputs) -> Margin | None:
    """The codon-improved kernel's margin, where some shift weight is known to be safe."""
    if term.d1 > 1 or (domain.length or 0) < len(term.weights):
        return _safe(_of_coefficients(term.one_window())) if term.confined else None
    try:
        with allowance():
            summed = term.all_windows(domain.length or 0)
    except ProofError:
        return None
    own = _of_coefficients(summed) if isinstance(summed, Coefficients) else _least([summed])
    return own if term.d2 == 1 and len(domain.alphabet or "any") > 1 else _safe(own)


def _of_coefficients(term: Coefficients) -> Margin | None:
    """C's margin, unless it has no meaning or would take far longer than the verdict."""
    weights = weights_of(term)
    if not term.offsets or weights.first_negative_position() is not None:
        return None
    if term.length and term.length * (CoefficientMatrix(weights).width + 10) ** 2 > _MAX_WORK:
        return None
    return margin(weights)


def _of_spans(term: Lift, domain: Inputs) -> Margin | None:
    """Scaling the shift weights scales each M_m off its diagonal, and moves the mean linearly."""
    unshifted = replace(term, coefficients=replace(term.coefficients, shifts=()))
    try:
        with allowance():
            (mean, matrices), (at_zero, _) = expand(term, domain), expand(unshifted, domain)
    except ProofError:
        return None
    return _least(matrices, at_zero / (at_zero - mean) if mean < at_zero else math.inf)


def _least(matrices: list[Diagonals], limit: Fraction | float = math.inf) -> Margin:
    brackets = [(limit, limit, limit), *(largest_factor(as_band(matrix)) for matrix in matrices)]
    lower, value, upper = map(min, zip(*brackets, strict=True))
    return Margin(*in_floats((lower, value, upper)), None)


def _safe(own: Margin | None) -> Margin | None:
    if own is None or own.lower == math.inf:
        return own
    return SafeFactor(own.value, own.lower, math.inf, None) if own.lower else None
