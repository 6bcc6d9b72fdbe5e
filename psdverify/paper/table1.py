"""Table 1 of the paper: five string kernels derived through ``Lift``, beside their direct forms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from operator import attrgetter
from typing import Any, NamedTuple

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.parts.lift import Lift
from psdverify.kernels.strings.shifted_subsequence import ShiftedSubsequence
from psdverify.kernels.strings.spectrum import Spectrum
from psdverify.kernels.strings.subsequence import Subsequence
from psdverify.kernels.strings.weighted_degree import WeightedDegree

_DECAY = Fraction(1, 2)
_BETAS = Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)
_WEIGHTS: dict[str, Any] = {"positions": (1, 2, 3, 4, 4, 3, 2, 1), "shifts": {1: "1/5", 3: "1/8"}}


class _Word(NamedTuple):
    """The paper's part (i, x), as x[i], i₁ and iₙ − i₁ + 1."""

    letters: tuple[Any, ...]
    start: int
    span: int


def table1_rows() -> list[tuple[str, Kernel, Kernel]]:
    """Each row's name, its lift, and the direct kernel that equals it on strings of length 8.

    The subsequence row counts spans as ``Subsequence`` does, which is λ² times the paper's kernel.
    """
    lift = partial(Lift, key=attrgetter("letters"))
    placed = partial(lift, position=attrgetter("start"), weight=_beta)
    contiguous, gapped = partial(_contiguous, (1, 2, 3)), partial(_gapped, (1, 2, 3))
    return [
        ("Sp", lift(partial(_contiguous, [3])), Spectrum(3)),
        ("SSs", lift(partial(_gapped, [3]), value=_decayed), Subsequence(3, _DECAY)),
        ("WD", placed(contiguous), WeightedDegree(3, _BETAS)),
        ("WDwS", placed(contiguous, **_WEIGHTS), WeightedDegree(3, _BETAS, **_WEIGHTS)),
        ("Eq. (6)", placed(gapped, **_WEIGHTS), ShiftedSubsequence(3, _BETAS, **_WEIGHTS)),
    ]


def _contiguous(lengths: Iterable[int], x: Any) -> Iterator[_Word]:
    for n in lengths:
        for i in range(len(x) - n + 1):
            yield _Word(tuple(x[i : i + n]), i + 1, n)


def _gapped(lengths: Iterable[int], x: Any) -> Iterator[_Word]:
    for n in lengths:
        for indices in combinations(range(len(x)), n):
            yield _Word(tuple(x[i] for i in indices), indices[0] + 1, indices[-1] - indices[0] + 1)


def _beta(letters: tuple[Any, ...]) -> Fraction:
    return _BETAS[len(letters) - 1]


def _decayed(word: _Word) -> Fraction:
    return _DECAY**word.span
