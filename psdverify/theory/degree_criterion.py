"""The weighted-degree kernel with shifts, decided exactly by the matrices M_m.

Over q ≥ 2 letters it is PSD exactly when Σₙ βₙ q⁻ⁿ 1ᵀCₙ1 ≥ 0 and every
M_m[p, r] = Σ_{n≥m} βₙ q⁻ⁿ Σ_{o=0}^{n−m} Cₙ[p−o, r−o] is PSD.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

import numpy as np

from psdverify.linalg.band import RationalBand
from psdverify.linalg.banded import Decision, decide
from psdverify.proof.degree_evidence import MAX_SPAN_WORK
from psdverify.proof.verdict import Witness
from psdverify.proof.witnesses import periodic_witness, span_witness
from psdverify.theory.findings import Finding, by_matrix
from psdverify.theory.formula import Alphabet
from psdverify.theory.weights import Weights

_MAX_SCALE_BITS = 20_000


def by_spans(weights: Weights, betas: Sequence[Fraction], alphabet: Alphabet) -> Finding:
    """``betas`` ends at the largest order d ≤ L whose β is positive."""
    degree, letters, positions = len(betas), len(alphabet), weights.positions or ()
    orders = [beta / letters**n for n, beta in enumerate(betas, 1)]
    factors = [positions, [Fraction(1), *weights.active_shifts.values()], orders]
    work = max(degree, 10) * degree * len(positions) * len(factors[1])
    scales = [_common_denominator(numbers) for numbers in factors] if work <= MAX_SPAN_WORK else []
    if not scales or not all(scales):
        return Finding("undecided", "C is not PSD, and the matrices M_m are past the work limit")
    # Integers are many times faster than fractions.
    whole = [[int(x * scale) for x in xs] for xs, scale in zip(factors, scales, strict=True)]
    ratios = dict(zip([0, *weights.active_shifts], whole[1], strict=True))
    unit = Fraction(1, math.prod(scales))

    sums = [0, *accumulate(whole[0])]
    constant = unit * sum(
        order * ratio * (2 if shift else 1) * sums[max(len(positions) - n + 1 - shift, 0)]
        for n, order in enumerate(whole[2], 1)
        for shift, ratio in ratios.items()
    )
    decisions = []
    for span, band in _span_matrices(whole[0], ratios, whole[2], unit) if letters > 1 else ():
        decisions.append(decision := decide(band))
        if decision.status == "not_psd":
            spell = partial(
                span_witness, length=len(positions), alphabet=alphabet, span=span, degree=degree
            )
            return replace(
                by_matrix("span", decision, span=span),
                reason=f"for q = {letters}, M_{span} is not PSD: {decision.reason}",
                witness=partial(_witness, spell, band, decision),
            )
    if constant < 0:
        return Finding(
            "not_psd",
            f"for q = {letters} the constant term Σ βₙ q⁻ⁿ 1ᵀCₙ1 is negative",
            lambda: {"rule": "constant"},
            lambda: periodic_witness(constant, len(positions), alphabet, degree),
        )
    if any(decision.status == "undecided" for decision in decisions):
        return Finding("undecided", "some M_m is too nearly singular for the work limit")
    return Finding(
        "psd",
        f"C is not proved PSD, but for q = {letters} the constant term and every M_m are",
        lambda: {"rule": "spans", "matrices": [one.evidence() for one in reversed(decisions)]},
    )


def _witness(
    spell: Callable[..., Witness | None], band: RationalBand, decision: Decision
) -> Witness | None:
    return spell(decision.vector(), band.form(decision.vector()))


def _common_denominator(numbers: Sequence[Fraction]) -> int:
    """Their least common denominator, or 0 if it is too long to work with."""
    scale = 1
    for number in numbers:
        if (scale := math.lcm(scale, number.denominator)).bit_length() > _MAX_SCALE_BITS:
            return 0
    return scale


def _span_matrices(
    positions: list[int], ratios: dict[int, int], orders: list[int], unit: Fraction
) -> Iterator[tuple[int, RationalBand]]:
    """M_d down to M_1, from M_m[p, r] = Σ_{n≥m} βₙ q⁻ⁿ Cₙ[p, r] + M_{m+1}[p−1, r−1]."""
    main = np.array(positions, dtype=object)
    tails = np.zeros(len(main), dtype=object)
    previous: dict[int, np.ndarray] = {}
    for span in range(len(orders), 0, -1):
        size = len(main) - span + 1
        tails[:size] += orders[span - 1]
        current = {s: main[: size - s] * tails[s:size] * r for s, r in ratios.items() if s < size}
        for shift, values in previous.items():
            current[shift][1:] += values
        previous = current
        yield span, RationalBand(size, {s: values.tolist() for s, values in current.items()}, unit)
