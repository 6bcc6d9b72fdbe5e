"""The sliding-window kernels: locality-improved, on letters or on scores, and codon-improved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.algebra import integer_power
from psdverify.kernels.aligned import (
    LANES,
    AlignedKernel,
    LaneBlocks,
    aligned_empty,
    has_symbols,
    padded_letters,
    side_by_side,
)
from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.letters import aligned_length, is_left_aligned
from psdverify.kernels.parameters import (
    as_floats,
    has_floats,
    like_parameters,
    nonnegative_list,
    read_flag,
    read_order,
)
from psdverify.kernels.scores import exact_scores, float_scores
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.numbers import exact_or_symbolic, is_symbolic

CODON = 3


class _WindowKernel(AlignedKernel):
    window: Iterable[Any]
    d1: int
    d2: int

    def _window_parameters(self) -> dict[str, Any]:
        is_left_aligned(self.align)
        return {
            "window": nonnegative_list(self.window, "window"),
            "d1": read_order(self.d1, "d1"),
            "d2": read_order(self.d2, "d2"),
        }

    def _prepare(self, inputs: list[Any]) -> Blocks:
        strings, length, formula = self._read(inputs)
        letters = padded_letters(strings, length + CODON)
        return _WindowBlocks(letters, strings.lengths, formula.parameters)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, symbolic for symbolic ones."""
        strings, _, formula = self._read(Inputs([x, y], 1))
        if has_floats(self.get_params()) and not has_symbols(formula):
            return super().pair(x, y)
        a, b = strings[0].tolist(), strings[1].tolist()
        same = [int(p == q) for p, q in zip(a, b, strict=False)]
        shifted = [
            (a[i + CODON : i + CODON + 1] == [b[i]]) + (b[i + CODON : i + CODON + 1] == [a[i]])
            for i in range(len(same))
        ]
        return like_parameters(_exact_windows(same, shifted, formula.parameters))


@dataclass(eq=False)
class LocalityImproved(_WindowKernel):
    """(Σₚ (Σₖ γ_|k| δ(xₚ₊ₖ, yₚ₊ₖ))^d1)^d2, over k = −ℓ..ℓ and the windows that fit.

    ``window`` is γ₀..γ_ℓ, from the centre outward. Strings must have one length unless
    ``align="left"``.
    """

    window: Iterable[Any]
    d1: int
    d2: int

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("LocalityImproved", self._window_parameters())


@dataclass(eq=False)
class CodonImproved(_WindowKernel):
    """``LocalityImproved`` with δ(xᵢ, yᵢ) + w̄ (δ(xᵢ₊₃, yᵢ) + δ(xᵢ, yᵢ₊₃)) at each position i.

    As published, terms past the end of a string are dropped, and the kernel is seldom PSD.
    ``confined`` also drops those past the end of their window, which repairs it for small w̄.
    Parameters that are proved not PSD raise ``NotPSDError`` unless ``allow_indefinite``.
    """

    window: Iterable[Any]
    shift_weight: Any
    d1: int
    d2: int
    confined: bool = False
    allow_indefinite: bool = False

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        shared = self._window_parameters()
        parameters = {
            "window": shared.pop("window"),
            "shift_weight": exact_or_symbolic(self.shift_weight, "shift_weight"),
            **shared,
            "confined": read_flag(self.confined, "confined"),
        }
        return Formula("CodonImproved", parameters)


@dataclass(eq=False)
class ScoredLocality(_WindowKernel):
    """``LocalityImproved`` on lists of per-position scores, with xᵢ·yᵢ in place of δ(xᵢ, yᵢ).

    For strings, use ``ScoredLocality(...).on(BigramScores(sites))``.
    """

    window: Iterable[Any]
    d1: int
    d2: int

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("ScoredLocality", self._window_parameters())

    def _prepare(self, inputs: list[Any]) -> Blocks:
        parameters = self._window_parameters()
        scores, lengths = float_scores(inputs)
        length = aligned_length(inputs, lengths, self.align)
        padded = side_by_side(scores, lengths, length, 0).transpose(0, 2, 1).copy()
        return _WindowBlocks(padded, lengths, parameters)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact scores and parameters, symbolic for symbolic ones."""
        formula, inputs = self._formula(None, None), Inputs([x, y], 1)
        a, b = exact_scores(inputs, 0), exact_scores(inputs, 1)
        symbolic = has_symbols(formula) or any(map(is_symbolic, a + b))
        if has_floats(self.window, x, y) and not symbolic:
            return Kernel.pair(self, x, y)
        aligned_length(inputs, np.array([len(a), len(b)]), self.align)
        products = [p * q for p, q in zip(a, b, strict=False)]
        return like_parameters(_exact_windows(products, [0] * len(products), formula.parameters))


def _last_shifted(parameters: Mapping[str, Any]) -> int:
    """The greatest offset from a window's centre at which a shifted pair may start."""
    half = len(parameters["window"]) - 1
    return half - CODON if parameters.get("confined") and parameters["shift_weight"] else half


def _exact_windows(
    same: Sequence[Any], shifted: Sequence[int], parameters: Mapping[str, Any]
) -> Any:
    gammas = [*reversed(parameters["window"][1:]), *parameters["window"]]
    width = len(gammas)
    reach = max(0, width // 2 + _last_shifted(parameters) + 1)
    windows = Counter(
        (tuple(same[start : start + width]), tuple(shifted[start : start + reach]))
        for start in range(len(same) - width + 1)
    )

    def weigh(terms: Sequence[Any]) -> Any:
        return sum(gamma * term for gamma, term in zip(gammas, terms, strict=False) if term != 0)

    shift_weight = parameters.get("shift_weight", 0)
    total = sum(
        count * (weigh(plain) + shift_weight * weigh(moved)) ** parameters["d1"]
        for (plain, moved), count in windows.items()
    )
    return total ** parameters["d2"]


class _WindowBlocks(LaneBlocks):
    def __init__(
        self, strings: NDArray[Any], lengths: NDArray[np.int64], parameters: Mapping[str, Any]
    ) -> None:
        from psdverify.kernels.loops.windows import window_sums

        window = as_floats(parameters["window"], "window")
        (shift_weight,) = as_floats([parameters.get("shift_weight", 0)], "shift_weight")
        # A weight that rounds to 0 turns the loop's second ring off.
        last_shifted = _last_shifted({**parameters, "shift_weight": shift_weight})
        by_lane = np.full(len(strings) * LANES, lengths[-1])
        by_lane[: len(lengths)] = lengths
        settings = by_lane, window, shift_weight, last_shifted, parameters["d1"]
        super().__init__(window_sums, strings, *settings)
        self.d2 = parameters["d2"]
        self.ring = LANES << (2 * len(window) - 2).bit_length()
        self.cost = strings.shape[1] * (2 + len(window)) / 16

    def scratch(self) -> NDArray[Any]:
        return aligned_empty(2 * self.ring, np.float64)

    def values(self, rows: range, columns: range, diagonal: bool) -> Floats:
        return integer_power(super().values(rows, columns, diagonal), self.d2)
