"""Hypothesis strategies for strings, character kernels and weights."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from operator import mul
from typing import Any

from hypothesis import strategies as st

from psdverify.alphabets import read_alphabet
from psdverify.numbers import whole_number
from psdverify.search.domain import read_sizes
from psdverify.theory.margins import margin
from psdverify.theory.weights import Weights


def strings(
    alphabet: str = "ACGT", min_size: int = 0, max_size: int = 12
) -> st.SearchStrategy[str]:
    """Strings over an alphabet. Many are periodic, since shifts and long matches need that."""
    sizes, letters = (
        read_sizes(min_size, max_size),
        st.sampled_from(read_alphabet(alphabet)),
    )
    periodic = st.builds(
        lambda motif, size: (motif * size)[:size],
        st.text(letters, min_size=1, max_size=4),
        st.sampled_from(sizes),
    )
    return st.text(letters, min_size=min_size, max_size=max_size) | periodic


@st.composite
def string_lists(
    draw: st.DrawFn,
    alphabet: str = "ACGT",
    min_size: int = 1,
    max_size: int = 12,
    *,
    equal_lengths: bool = True,
    max_strings: int = 6,
) -> list[str]:
    """Two strings or more, some of them rotations or point mutations of an earlier one."""
    found = [draw(strings(alphabet, min_size, max_size))]
    letters = st.sampled_from(read_alphabet(alphabet))
    sizes = (len(found[0]),) * 2 if equal_lengths else (min_size, max_size)
    for _ in range(draw(st.integers(1, whole_number(max_strings, "max_strings", 2) - 1))):
        kind, base = (
            draw(st.sampled_from(["new", "mutated", "rotated"])),
            draw(st.sampled_from(found)),
        )
        if kind == "new" or not base:
            found.append(draw(strings(alphabet, *sizes)))
            continue
        place = draw(st.integers(0, len(base) - 1))
        if kind == "rotated":
            found.append(base[place:] + base[:place])
        else:
            found.append(base[:place] + draw(letters) + base[place + 1 :])
    return found


def character_kernels(alphabet: Iterable[Any] = "ACGT") -> st.SearchStrategy[dict[Any, int]]:
    """PSD tables of integers, keyed by pairs of letters: Gram matrices of any rank."""
    letters = read_alphabet(alphabet)

    def table(axes: list[list[int]]) -> dict[Any, int]:
        vectors = dict(zip(letters, zip(*axes, strict=True), strict=True))
        return {(a, b): sum(map(mul, vectors[a], vectors[b])) for a in letters for b in letters}

    axis = st.lists(st.integers(-3, 3), min_size=len(letters), max_size=len(letters))
    return st.lists(axis, min_size=1, max_size=len(letters)).map(table)


def admissible_weights(
    min_length: int = 2, max_length: int = 12, max_shift: int = 4
) -> st.SearchStrategy[Weights]:
    """Exact weights whose coefficient matrix is PSD, many of them close to the boundary."""

    def scale(weights: Weights, gap: Fraction) -> Weights:
        return weights.scaled(margin(weights).safe_factor() * (1 - gap))

    return st.builds(scale, _directions(min_length, max_length, max_shift), st.just(0) | _GAPS)


def inadmissible_weights(
    min_length: int = 2, max_length: int = 12, max_shift: int = 4
) -> st.SearchStrategy[Weights]:
    """Exact weights whose coefficient matrix is not PSD, many of them close to the boundary."""

    def scale(weights: Weights, gap: Fraction) -> Weights:
        above = Fraction(math.ceil(Fraction(margin(weights).upper) * 10**6), 10**6)
        return weights.scaled(above * (1 + gap))

    return st.builds(scale, _directions(min_length, max_length, max_shift), _GAPS)


_GAPS = st.builds(Fraction, st.integers(1, 10), st.sampled_from([10, 1000, 10**6]))


def _directions(min_length: int, max_length: int, max_shift: int) -> st.SearchStrategy[Weights]:
    """Positive position weights, with shift weights of which some reach the matrix."""
    shortest = whole_number(min_length, "min_length", 2)
    lengths = st.integers(shortest, whole_number(max_length, "max_length", shortest))
    whole_number(max_shift, "max_shift")

    def of_length(length: int) -> st.SearchStrategy[Weights]:
        uneven = st.lists(st.integers(1, 20), min_size=length, max_size=length)
        shifts = st.dictionaries(
            st.integers(1, min(max_shift, length - 1)),
            st.sampled_from([1, 2, 3, 5, -1, -2]),
            min_size=1,
        )
        return st.builds(Weights, st.just([1] * length) | uneven, shifts)

    return lengths.flatmap(of_length)
