"""The codon-improved kernel: what is proved, what is refuted, and what is open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

from psdverify.linalg.band import Band, RationalBand
from psdverify.linalg.banded import decide
from psdverify.proof.codon_evidence import Codon
from psdverify.proof.verdict import Witness
from psdverify.proof.witnesses import DNA, mutation_witness
from psdverify.theory.admissibility import decide_weights, margin_if_any
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.findings import Finding, by_matrix
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.weights import Weights

CODON = 3


def decide_codon(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Finding:
    """The published kernel or the confined one, as far as the theory reaches."""
    kernel, letters = Codon(**formula.parameters), alphabet or DNA
    window = [*kernel.window[:0:-1], *kernel.window]
    if kernel.shift_weight == 0 or (length is not None and length < max(len(window), CODON + 1)):
        return Finding("psd", "no shifted term is left", lambda: {"rule": "unshifted"})
    own = Weights(window, {CODON: kernel.shift_weight})
    open_case = Finding("undecided", "no proof and no witness is known for these parameters")
    if kernel.confined:
        finding = by_matrix("window", decide_weights(own, "the window's C"), own)
        if finding.status == "psd":
            return finding
        reason = f"the window's C is not proved PSD ({finding.reason}), which refutes nothing"
        open_case = Finding("undecided", reason, margin=finding.margin)
    if kernel.d1 > 1:
        return (not kernel.confined and _by_five_strings(kernel, length, letters)) or open_case
    if length is not None:
        return _by_summed_windows(kernel, window, length, letters)
    for short in range(len(window), len(window) + CODON + 1):
        if (finding := _by_summed_windows(kernel, window, short, letters)).status == "not_psd":
            return replace(finding, length=short)
    return Finding("undecided", "the answer may depend on the length: give length=")


def _by_summed_windows(
    kernel: Codon, window: list[Fraction], length: int, letters: Alphabet
) -> Finding:
    """With d₁ = 1 the windows add up to one matrix, and the kernel is a power of its lift."""
    count = length - len(window) + 1
    weights = Weights(_summed(window, count), {CODON: kernel.shift_weight})
    band: Band = CoefficientMatrix(weights)
    if kernel.confined:
        inside = _summed([weight * kernel.shift_weight for weight in window[:-CODON]], count)
        band = RationalBand(length, {0: weights.positions or (), CODON: inside})
    decision = decide(band) if kernel.confined else decide_weights(weights)
    finding = by_matrix("summed", decision, None if kernel.confined else weights)
    finding = replace(finding, reason=f"with the windows summed, {decision.reason}")
    if decision.status != "not_psd":
        return finding
    if kernel.d2 > 1 or len(letters) < 2:
        reason = (
            f"{finding.reason}; that refutes the kernel only for d2 = 1 and two letters or more"
        )
        return Finding("undecided", reason, margin=partial(margin_if_any, weights))

    def witness() -> Witness | None:
        vector = decision.vector()
        return mutation_witness(vector, band.form(vector), length, letters)

    return replace(finding, witness=witness)


def _summed(window: Sequence[Fraction], count: int) -> list[Fraction]:
    """At each position, the weight that ``count`` sliding windows give it together."""
    sums = [Fraction(0), *accumulate(window)]
    places = range(1, len(window) + count)
    return [sums[min(i, len(window))] - sums[max(i - count, 0)] for i in places]


def _by_five_strings(kernel: Codon, length: int | None, letters: Alphabet) -> Finding | None:
    """A combination D with ⟨D, D⟩ = 0 and ⟨D, y⟩ ≠ 0, which no PSD kernel has."""
    half = max((k for k, weight in enumerate(kernel.window) if weight), default=0)
    idle = len(kernel.window) - 1 - half
    # ⟨D, y⟩ is a second difference of a power, so not 0 wherever the power is strictly convex.
    is_convex = kernel.shift_weight > 0 or (kernel.d1 % 2 == 0 and kernel.shift_weight != -1)
    if half == 0 or len(letters) < 3 or not is_convex:
        return None
    block = 2 * half + 1 + CODON
    size = length or kernel.d2 * block + 2 * idle
    start = idle + (kernel.d2 - 1) * block
    if start + 2 * half + 1 + idle > size:
        return None
    for reach in range(block, max(2 * half + 1, 4), -1) if kernel.d2 == 1 else [block]:
        # At reach 7 the one changed letter of y is three from the first, and can cancel it.
        if start + reach <= size and reach != 7 and kernel.window[abs(reach - CODON - 1 - half)]:
            return Finding(
                "not_psd",
                "with d1 ≥ 2 the shifted pairs that leave the window allow no shift weight above 0",
                partial(dict, rule="five_strings", reach=reach),
                partial(kernel.witness, reach, size, letters),
                length=size,
                alphabet=letters,
            )
    return None
