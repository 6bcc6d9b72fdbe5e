"""How well each entry of C aligns a kernel with the labels, and how well it would by chance.

A *band* holds entry (i, i + s) of a symmetric matrix at ``[s, i]``, and 0 past the last position.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import as_floats
from psdverify.kernels.strings.shifted import Shifted
from psdverify.kernels.strings.weighted_degree import WeightedDegree

Learnable = WeightedDegree | Shifted

_CHANCE_SCORES = 2000  # Shuffles × positions × columns: enough to measure the noise.
_MOST_SHUFFLES = 32
_LARGEST_TABLE = 2**20
_LEAST_SHARE = 0.1  # Dividing by less would mostly magnify noise.


def alignment_scores(
    kernel: Learnable, inputs: list[Any], kept: NDArray[np.intp], labels: Floats, max_shift: int
) -> tuple[Floats, Floats]:
    """The band of scores for the labels, and a band for each of some shuffles of them.

    Entry (i, j) scores Σₐ Σ_b tₐ·t_b k(string a at i, string b at j), less its mean over all
    shuffles of the labels t. Only the ``kept`` strings count. ``labels`` has a row for each of
    them, and columns that each add up to 0.
    """
    strings, length = kernel._aligned(inputs)
    if not length:
        raise ValueError("the strings of X are empty, so there are no positions to weigh")
    count, shifts = len(kept), min(max_shift, length - 1)
    shuffles = min(-(-_CHANCE_SCORES // (length * labels.shape[1])), _MOST_SHUFFLES)
    size = 48 * count * length + 16 * (shuffles + 2) * labels.shape[1] * (count + length * shifts)
    require_memory(size, "learning the weights", "learn them from a sample of the strings")

    letters = np.full((len(strings), length), len(strings.alphabet), np.int32)
    letters[np.arange(length) < strings.lengths[:, None]] = strings.codes
    order = np.lexsort(letters[kept].T)  # So that the shuffles do not depend on the rows' order.
    letters, labels = np.ascontiguousarray(letters[kept[order]].T), labels[order]
    random = np.random.default_rng(0)
    trials = [labels, *(random.permutation(labels) for _ in range(shuffles))]
    rows = np.ascontiguousarray(np.column_stack([np.ones(count), *trials]).T)

    pairs, own = np.zeros((len(rows), shifts + 1, length)), np.zeros((shifts + 1, length))
    if isinstance(kernel, Shifted) and kernel.base is not None:
        table = np.array(kernel._table(strings.alphabet)[0], float)
        _add_table(np.pad(table, (0, 1)), letters, rows, pairs, own)
    else:
        betas = kernel._betas if isinstance(kernel, WeightedDegree) else (1,)
        _add_words(as_floats(betas, "betas"), len(strings.alphabet), letters, rows, pairs, own)
    by_trial = pairs[1:].reshape(len(trials), -1, *own.shape).sum(axis=1)
    scores = by_trial / np.square(labels).sum() - (own - pairs[0] / count) / (count - 1)
    return scores[0], scores[1:]


def pair_shares(kernel: Learnable, inputs: list[Any], kept: NDArray[np.intp]) -> Floats:
    """For each position, the share of pairs of strings that reach it, and so add to its scores."""
    strings, length = kernel._aligned(inputs)
    reaching = (strings.lengths[kept, None] > np.arange(length)).mean(axis=0)
    shares: Floats = np.maximum(reaching, _LEAST_SHARE) ** 2
    return shares


def _add_words(
    betas: Floats, blank: int, letters: NDArray[Any], rows: Floats, pairs: Floats, own: Floats
) -> None:
    from psdverify.kernels.loops.alignment import add_agreements

    for beta, words in zip(betas, _words(letters, blank), strict=False):
        if beta:
            add_agreements(words, rows, beta, np.zeros(words.max() + 1), pairs, own)


def _words(letters: NDArray[Any], blank: int) -> Iterator[NDArray[np.uint64]]:
    """For lengths 1, 2, ...: a number for each word, by position and string. With a blank, 0."""
    words = np.ones(letters.shape, np.int64)
    for start in range(len(letters)):
        last, words = letters[start:], words[: len(letters) - start]
        words = np.where((words > 0) & (last != blank), (words - 1) * blank + last + 1, 0)
        if words.max() > _LARGEST_TABLE:
            distinct, ranks = np.unique(words, return_inverse=True)
            words = ranks.reshape(words.shape) + (distinct[0] > 0)
        yield words.view(np.uint64)


def _add_table(
    table: Floats, letters: NDArray[Any], rows: Floats, pairs: Floats, own: Floats
) -> None:
    """What ``add_agreements`` does, for single letters that a table compares."""
    sums = np.array([[np.bincount(at, row, len(table)) for at in letters] for row in rows])
    compared = sums @ table
    for shift in range(len(own)):
        stop = len(letters) - shift
        pairs[:, shift, :stop] += (compared[:, :stop] * sums[:, shift:]).sum(axis=2)
        own[shift, :stop] += table[letters[:stop], letters[shift:]].sum(axis=1)
