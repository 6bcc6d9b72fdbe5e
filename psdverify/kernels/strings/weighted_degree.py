"""The weighted-degree kernel, with position and shift weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    has_floats,
    like_parameters,
    read_betas,
    read_order,
    read_weights,
)
from psdverify.kernels.strings.aligned import (
    AlignedKernel,
)
from psdverify.kernels.strings.letters import Encoded
from psdverify.kernels.strings.run_blocks import RunBlocks
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.weights import Weights


@dataclass(eq=False)
class WeightedDegree(AlignedKernel):
    """Σₙ βₙ Σᵢⱼ C[i,j] δ(x[i..i+n−1], y[j..j+n−1]) for n up to ``degree``: Eq. (1).

    C[i,i] = wᵢ and C[i,i+s] = C[i+s,i] = w̄ₛwᵢ, where ``positions`` lists w₁..w_L (by default all
    1) and ``shifts`` maps s to w̄ₛ. By default βₙ = 2(d−n+1)/(d(d+1)). Strings must have one
    length unless ``align="left"``. Weights that are proved not PSD raise ``NotPSDError`` unless
    ``allow_indefinite``.
    """

    degree: int
    betas: Iterable[Any] | None = None
    positions: Iterable[Any] | None = None
    shifts: Mapping[Any, Any] | None = None
    allow_indefinite: bool = False

    def _describe(self, alphabet: Alphabet | None) -> Formula:
        if self.betas is None:
            betas = _default_betas(read_order(self.degree, "degree"))
        else:
            betas = read_betas(self.betas, self.degree, "degree")
        return Formula(
            "WeightedDegree", {"betas": betas}, read_weights(self.positions, self.shifts)
        )

    def _prepare(self, inputs: list[Any]) -> Blocks:
        strings, _, formula = self._read(inputs)
        assert formula.weights
        return RunBlocks(strings, formula.parameters["betas"], formula.weights)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, symbolic for symbolic ones."""
        strings, _, formula = self._read(Inputs([x, y], 1))
        assert formula.weights
        if has_floats(self.betas, self.positions, self.shifts) and not formula.has_symbols:
            return super().pair(x, y)
        return like_parameters(exact_runs(strings, formula.parameters["betas"], formula.weights))


@lru_cache(maxsize=32)
def _default_betas(degree: int) -> tuple[Fraction, ...]:
    return tuple(Fraction(2 * n, degree * (degree + 1)) for n in range(degree, 0, -1))


def exact_runs(pair: Encoded, betas: Sequence[Any], weights: Weights) -> Any:
    """The kernel on two strings: a match that goes on for r letters scores β₁ + ... + βᵣ."""
    x, y = pair[0], pair[1]
    scores = list(accumulate(betas[: pair.longest], initial=0))
    total = 0
    for shift, shift_weight in ({0: 1} | weights.active_shifts).items():
        counts: Counter[tuple[int, int]] = Counter()
        for moved, fixed in [(x[shift:], y), (y[shift:], x)] if shift else [(x, y)]:
            size = min(len(moved), len(fixed))
            same = moved[:size] == fixed[:size]
            starts, stops = np.flatnonzero(same), np.append(np.flatnonzero(~same), size)
            runs = np.minimum(stops[np.searchsorted(stops, starts)] - starts, len(betas))
            places = starts if weights.length else 0 * starts  # Flat positions are all alike.
            counts.update(zip(places.tolist(), runs.tolist(), strict=True))
        positions = weights.positions or (1,)
        total += shift_weight * sum(n * positions[i] * scores[r] for (i, r), n in counts.items())
    return total
