"""The weighted-degree kernel, with position and shift weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    AllowIndefinite,
    Betas,
    Positions,
    Shifts,
    WordLength,
    read_betas,
)
from psdverify.kernels.strings.letters import Encoded
from psdverify.kernels.strings.positional import AlignedLift
from psdverify.kernels.strings.run_blocks import RunBlocks, RunWeights, run_weights
from psdverify.terms import lifts
from psdverify.terms.base import Term
from psdverify.terms.weights import coupling
from psdverify.theory.weights import Weights


@dataclass(eq=False)
class WeightedDegree(AlignedLift):
    """The weighted-degree kernel, which counts equal words at equal or nearby positions.

    This is the paper's Eq. (1): Σₙ βₙ Σᵢⱼ C[i,j] δ(x[i..i+n−1], y[j..j+n−1]), for words of n
    letters up to ``degree``. ``betas`` lists their weights βₙ.

    C[i,i] = wᵢ and C[i,i+s] = C[i+s,i] = w̄ₛwᵢ, where ``positions`` lists w₁..w_L (by default all
    1) and ``shifts`` maps s to w̄ₛ. By default βₙ = 2(d−n+1)/(d(d+1)). Strings must have one
    length unless ``align="left"``. Weights that are proved not PSD raise ``NotPSDError`` unless
    ``allow_indefinite``.
    """

    degree: WordLength
    betas: Betas = None
    positions: Positions = None
    shifts: Shifts = None
    allow_indefinite: AllowIndefinite = False

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, symbolic for symbolic ones."""
        strings, _ = self._aligned(Inputs([x, y], 1))
        return exact_runs(strings, self._betas, self._weights)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._with_options(self._lift(lifts.Words(self._betas)), alphabet)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        strings, _ = self._aligned(inputs)
        return RunBlocks(strings, self._run_weights(strings.longest))

    @cached_property
    def _run_weights(self) -> Callable[[int], RunWeights]:
        return run_weights(self._betas, self._weights)

    @property
    def _betas(self) -> tuple[Any, ...]:
        if self.betas is None:
            return _default_betas(self.degree)
        return read_betas(self.betas, self.degree, "degree")


@lru_cache(maxsize=32)
def _default_betas(degree: int) -> tuple[Fraction, ...]:
    return tuple(Fraction(2 * n, degree * (degree + 1)) for n in range(degree, 0, -1))


def exact_runs(pair: Encoded, betas: Sequence[Any], weights: Weights) -> Any:
    """The kernel on two strings: a match that goes on for r letters scores β₁ + ... + βᵣ."""
    x, y = pair.apart()
    scores = list(accumulate(betas[: pair.longest], initial=0))
    total = 0
    for shift, shift_weight in ({0: 1} | weights.active_shifts).items():
        counts: Counter[tuple[int, int]] = Counter()
        for moved, fixed in [(x[shift:], y), (y[shift:], x)] if shift else [(x, y)]:
            size = min(len(moved), len(fixed))
            same = moved[:size] == fixed[:size]
            starts, stops = np.flatnonzero(same), np.append(np.flatnonzero(~same), size)
            runs = np.minimum(stops[np.searchsorted(stops, starts)] - starts, len(betas))
            places = starts if weights.length else np.zeros_like(starts)  # Flat ones are alike.
            counts.update(zip(places.tolist(), runs.tolist(), strict=True))
        positions = weights.positions or (1,)
        terms = counts.items()
        total += sum(n * coupling(positions[i], shift_weight, i) * scores[r] for (i, r), n in terms)
    return total
