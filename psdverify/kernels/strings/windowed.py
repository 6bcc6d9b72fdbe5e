"""The sliding-window kernels: locality-improved, on letters or on scores, and codon-improved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    AllowIndefinite,
    Count,
    Flag,
    NonNegatives,
    Number,
    Option,
    Scale,
    as_floats,
    has_floats,
    read_order,
)
from psdverify.kernels.pointwise import Pointwise, integer_power
from psdverify.kernels.strings.aligned import (
    LANES,
    LaneBlocks,
    bit_planes,
    padded_letters,
    side_by_side,
)
from psdverify.kernels.strings.letters import Encoded, aligned_length
from psdverify.kernels.strings.position_scores import exact_scores, float_scores
from psdverify.kernels.strings.positional import Align, AlignedKernel
from psdverify.numbers import is_symbolic
from psdverify.terms.base import Term
from psdverify.terms.codon import CODON, Codon

_PATTERN_BITS = 11  # A table with an entry for each pattern then stays in the L1 cache.
_STRETCH = 48  # Windows whose terms are laid out at a time, so that they stay in the L1 cache.


Window = Annotated[NonNegatives, Scale, Option("Window weights from the centre out: 4,3,2,1.")]
WindowPower = Annotated[Count, Scale, Option("The power of each window.")]
SumPower = Annotated[Count, Scale, Option("The power of the sum over windows.")]


class _Settings(NamedTuple):
    """The parameters of any window kernel. Unlike those of a ``Codon``, they may be symbols."""

    window: tuple[Any, ...]
    d1: int
    d2: int
    shift_weight: Any = 0
    confined: bool = False

    @property
    def last_shifted(self) -> int:
        """The greatest offset from a window's centre at which a shifted pair may start."""
        half = len(self.window) - 1
        return half - CODON if self.confined else half


class _Windows(Kernel):
    window: Any
    d1: int
    d2: int

    @property
    def _settings(self) -> _Settings:
        read_order(self.d1 * self.d2, "d1 times d2")
        return _Settings(self.window, self.d1, self.d2)


class _WindowKernel(_Windows, AlignedKernel):
    def _prepare(self, inputs: list[Any]) -> Blocks:
        (strings, length), settings = self._aligned(inputs), self._settings
        if not settings.shift_weight and 2 * len(self.window) < _PATTERN_BITS:
            return _raised(_pattern_blocks(strings, settings), settings)
        letters = len(strings.alphabet) - padded_letters(strings, length + CODON)  # A blank is 0.
        return _raised(_sliding_blocks(letters, strings.lengths, settings), settings)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, symbolic for symbolic ones."""
        strings, _ = self._aligned(Inputs([x, y], 1))
        a, b = (codes.tolist() for codes in strings.apart())
        same = [int(p == q) for p, q in zip(a, b, strict=False)]
        shifted = [
            (a[i + CODON : i + CODON + 1] == [b[i]]) + (b[i + CODON : i + CODON + 1] == [a[i]])
            for i in range(len(same))
        ]
        return _exact_windows(same, shifted, self._settings)


@dataclass(eq=False)
class LocalityImproved(_WindowKernel):
    """The locality-improved kernel, which rewards matches that lie close together.

    Its value is (Σₚ (Σₖ γₖ δ(xₚ₊ₖ, yₚ₊ₖ))^d1)^d2, over k = −ℓ..ℓ and the windows that fit.

    ``window`` is γ₀..γ_ℓ, from the centre outward, and γ₋ₖ = γₖ. Strings must have one length
    unless ``align="left"``.
    """

    window: Window
    d1: WindowPower
    d2: SumPower

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._inner_product("the products of matches within windows")


@dataclass(eq=False)
class CodonImproved(_WindowKernel):
    """The codon-improved kernel, which also rewards matches that are three positions apart.

    It is ``LocalityImproved`` with δ(xᵢ, yᵢ) + w̄ (δ(xᵢ₊₃, yᵢ) + δ(xᵢ, yᵢ₊₃)) at each position i,
    where w̄ is ``shift_weight``.

    As published, terms past the end of a string are dropped, and the kernel is seldom PSD.
    ``confined`` also drops those past the end of their window, which repairs it for small w̄.
    Parameters that are proved not PSD raise ``NotPSDError`` unless ``allow_indefinite``.
    """

    window: Window
    shift_weight: Annotated[Number, Option("The weight of matches a codon apart.")]
    d1: WindowPower
    d2: SumPower
    confined: Annotated[Flag, Option("Keep codon shifts inside the window.")] = False
    allow_indefinite: AllowIndefinite = False

    @property
    def _settings(self) -> _Settings:
        return super()._settings._replace(shift_weight=self.shift_weight, confined=self.confined)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._with_options(Codon(**self._settings._asdict()), alphabet)


@dataclass(eq=False)
class ScoredLocality(_Windows):
    """``LocalityImproved`` on lists of per-position scores, with xᵢ·yᵢ in place of δ(xᵢ, yᵢ).

    For strings, use ``ScoredLocality(...).on(BigramScores(sites))``.
    """

    window: Window
    d1: WindowPower
    d2: SumPower
    align: Align = field(default=None, kw_only=True)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._inner_product("the products of scores within windows")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        scores, lengths = float_scores(inputs)
        padded = side_by_side(scores, lengths, aligned_length(inputs, lengths, self.align), 0)
        return _raised(_sliding_blocks(padded, lengths, self._settings), self._settings)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact scores and parameters, symbolic for symbolic ones."""
        inputs = Inputs([x, y], 1)
        a, b = exact_scores(inputs, 0), exact_scores(inputs, 1)
        if has_floats(x, y) and not any(map(is_symbolic, (*a, *b, *self.window))):
            return self._float_pair(inputs)
        aligned_length(inputs, np.array([len(a), len(b)]), self.align)
        products = [p * q for p, q in zip(a, b, strict=False)]
        return _exact_windows(products, [0] * len(products), self._settings)


def _exact_windows(same: Sequence[Any], shifted: Sequence[int], settings: _Settings) -> Any:
    gammas = settings.window[:0:-1] + settings.window
    width = len(gammas)
    reach = max(0, width // 2 + settings.last_shifted + 1)
    windows = Counter(
        (tuple(same[start : start + width]), tuple(shifted[start : start + reach]))
        for start in range(len(same) - width + 1)
    )

    def weigh(terms: Sequence[Any]) -> Any:
        return sum(gamma * term for gamma, term in zip(gammas, terms, strict=False) if term != 0)

    total = sum(
        count * (weigh(plain) + settings.shift_weight * weigh(moved)) ** settings.d1
        for (plain, moved), count in windows.items()
    )
    return total**settings.d2


def _raised(sums: Blocks, settings: _Settings) -> Blocks:
    return Pointwise(lambda values: integer_power(values, settings.d2), sums)


def _lane_lengths(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([lengths, np.full(-len(lengths) % LANES, lengths[-1])])


def _sliding_blocks(rows: NDArray[Any], lengths: NDArray[np.int64], settings: _Settings) -> Blocks:
    from psdverify.kernels.loops.windows import window_sums

    window = as_floats(settings.window, "window")
    (shift_weight,) = as_floats([settings.shift_weight], "shift_weight")
    half = len(window) - 1
    confined = bool(shift_weight) and settings.last_shifted < half
    terms_shape = 1 + confined, 2 * half + max(_STRETCH, 2 * half), LANES
    offsets = np.outer(np.arange(half + 1), [-1, 1])
    plain = confined & (offsets > settings.last_shifted)
    taps = (plain * terms_shape[1] + half + offsets) * LANES
    arguments = _lane_lengths(lengths), window, taps, shift_weight, settings.d1
    blocks = LaneBlocks(window_sums, rows.transpose(0, 2, 1).copy(), terms_shape, *arguments)
    blocks.cost = rows.shape[2] * (2 + len(window)) / 12
    return blocks


def _pattern_blocks(strings: Encoded, settings: _Settings) -> Blocks:
    from psdverify.kernels.loops.patterns import pattern_sums

    planes = bit_planes(strings)
    arguments = _lane_lengths(strings.lengths), *_tables(settings.window, settings.d1)
    blocks = LaneBlocks(pattern_sums, planes, (planes.shape[1], LANES), *arguments)
    blocks.cost = 2 + strings.longest / 6
    return blocks


@lru_cache(maxsize=32)
def _tables(window: tuple[Any, ...], d1: int) -> tuple[Floats, Floats, int, int]:
    """The value of each pattern of matches in one window, and in several that follow each other."""
    span = 2 * len(window) - 2
    step = _PATTERN_BITS - span
    scores, several = np.zeros(1), np.zeros(2**_PATTERN_BITS)
    with np.errstate(over="ignore"):
        for gamma in as_floats(window[:0:-1] + window, "window"):
            scores = np.concatenate([scores, scores + gamma])
        one = integer_power(scores, d1)
        for start in range(step):
            several += one[(np.arange(len(several)) >> start) % len(one)]
    return one, several, span, step
