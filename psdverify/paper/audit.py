"""Shift weights that are in published use, audited."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import sympy as sp

from psdverify import profiles
from psdverify.dispatch import verify
from psdverify.paper.claims import Claim, tally
from psdverify.theory.conditions import corollary2
from psdverify.theory.weights import Weights

#: The greatest shift of each of 40 positions, with which Shogun's kernel is not PSD.
INDEFINITE_REACH = (
    *(36, 2, 34, 33, 1, 31, 1, 29, 2, 27, 26, 1, 24, 1, 22, 1, 20, 0, 1, 17),
    *(0, 0, 0, 0, 1, 11, 1, 9, 0, 1, 6, 0, 0, 0, 1, 1, 1, 1, 1, 0),
)


def shogun_entries(positions: Sequence[Any], reach: Sequence[int]) -> dict[tuple[int, int], Any]:
    """The weight of δ(xᵢ, yⱼ) in Shogun's weighted-degree kernel with shifts, by (i, j) from 0.

    At degree 1 the kernel is Σᵢ pᵢ·δ(xᵢ, yᵢ) + Σᵢ Σₛ (pᵢ·δ(xᵢ₊ₛ, yᵢ) + pᵢ₊ₛ·δ(xᵢ, yᵢ₊ₛ))/(2s), over
    s ≤ reach[i]. Eq. (5) has pᵢ in both shifted terms.
    """
    entries = {(i, i): weight for i, weight in enumerate(positions)}
    for i, greatest in enumerate(reach):
        for j in range(i + 1, min(i + greatest + 1, len(positions))):
            share = Fraction(1, 2 * (j - i))
            entries[j, i], entries[i, j] = positions[i] * share, positions[j] * share
    return entries


def shogun_kernel(
    x: Sequence[Any], y: Sequence[Any], positions: Sequence[Any], reach: Sequence[int]
) -> Any:
    """That kernel's value. The letters may be any tokens, such as the words of one length."""
    return sum(c for (i, j), c in shogun_entries(positions, reach).items() if x[i] == y[j])


def findings() -> Iterator[Claim]:
    """What holds and what fails for the weights of Rätsch et al. and of Shogun."""
    yield tally(
        "Flat positions",
        "1/(2(s+1)) and 1/(2s) break Corollary 2, yet are PSD at every length",
        (
            corollary2(one).status == "undecided" and verify(one).status == "psd"
            for profile, count in product((profiles.raetsch, profiles.shogun), range(3, 21))
            for one in [Weights(None, profile(count))]
        ),
        "profiles with S = 3..20",
    )
    yield _varying_reach()
    positions = sp.symbols("p_1 p_2")
    there, back = (shogun_kernel(*pair, positions, (1, 1)) for pair in (("AC", "CG"), ("CG", "AC")))
    yield Claim(
        "Shogun",
        "with uneven position weights p its kernel is not symmetric",
        f"K(AC, CG) = {there}, but K(CG, AC) = {back}",
        there != back,
    )


def _varying_reach() -> Claim:
    reach, flat = INDEFINITE_REACH, profiles.flat(len(INDEFINITE_REACH))
    witness = verify(Weights(flat, profiles.limited(profiles.shogun(max(reach)), reach))).witness
    terms = list(zip(witness.inputs, witness.coefficients, strict=True)) if witness else []
    # The form is Σᵢⱼ cᵢⱼ Σₐ fᵢ(a)·fⱼ(a), where fᵢ(a) adds the coefficients of strings with a at i.
    totals = [{a: sum(c for x, c in terms if x[i] == a) for a in "ACGT"} for i in range(len(flat))]
    value = sum(
        entry * sum(totals[i][a] * totals[j][a] for a in "ACGT")
        for (i, j), entry in shogun_entries(flat, reach).items()
    )
    return Claim(
        "Footnote 1",
        "if the greatest shift varies by position, 1/(2s) with flat positions can fail to be PSD",
        f"at length {len(reach)}, {len(terms)} strings have the form {float(value):.4g} under "
        "Shogun's formula",
        bool(value < 0),
    )
