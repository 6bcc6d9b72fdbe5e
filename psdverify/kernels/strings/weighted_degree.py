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
from numpy.typing import NDArray

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    as_floats,
    has_floats,
    like_parameters,
    read_betas,
    read_order,
    read_weights,
)
from psdverify.kernels.strings.aligned import (
    LANES,
    AlignedKernel,
    LaneBlocks,
    aligned_empty,
    bit_planes,
    float_weights,
)
from psdverify.kernels.strings.letters import Encoded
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


class RunBlocks(LaneBlocks):
    """The weighted-degree kernel, from runs of matching bits."""

    def __init__(self, strings: Encoded, betas: Sequence[Any], weights: Weights) -> None:
        from psdverify.kernels.loops.runs import weighted_runs

        length = max(strings.longest, 1)
        rounded = as_floats(betas, "betas")[:length]
        rounded = rounded[: np.flatnonzero(rounded).max(initial=0) + 1]
        # A word is even or not by all of its weights, so that no value depends on the batch.
        positions, shifts, shift_weights = float_weights(weights, weights.length or length)
        reach = shifts < length
        planes = bit_planes(strings)
        sums, even = _triple_sums(positions)
        settings = strings.lengths, rounded, sums, even, shifts[reach], shift_weights[reach]
        super().__init__(weighted_runs, planes, (planes.shape[1], LANES), *settings)
        self.cost = (2 * len(shifts) - 1) * planes.shape[1] * (2 if even.all() else 8)


def _triple_sums(positions: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """``[word, triple, bits]``: the weight of those bits; and whether each word weighs evenly."""
    by_word = np.full((-(-len(positions) // 64), 64), positions[-1])
    by_word.reshape(-1)[: len(positions)] = positions
    even = (by_word == by_word[:, :1]).all(axis=1)
    sums = aligned_empty((len(by_word), 22, 8), np.float64)
    if even.all():  # The loop reads only the first weight of an even word.
        sums[:, 0, 1] = by_word[:, 0]
        return sums, even
    triples = np.zeros((len(by_word), 22, 3))
    triples.reshape(-1, 66)[:, :64] = by_word
    sums[..., 0] = 0
    with np.errstate(over="ignore", invalid="ignore"):
        for bit in range(3):
            sums[..., 1 << bit : 2 << bit] = sums[..., : 1 << bit] + triples[..., bit, None]
    return sums, even
