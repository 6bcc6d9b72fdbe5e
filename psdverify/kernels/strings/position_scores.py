"""Per-position scores: reading them, and making them from a bigram model of known sites."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import as_inputs, is_ordered, record_name
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import as_floats, nonnegative
from psdverify.kernels.strings.letters import aligned_length, as_letters, encode
from psdverify.numbers import exact_or_symbolic


class BigramScores:
    """Maps a string to log p(xᵢ | xᵢ₋₁) at each position i, as estimated from ``sites``.

    Each count gets ``pseudocount`` added. A letter that no site has is scored as one with a count
    of 0. With ``background`` the scores are log odds against the same model of those strings.
    """

    def __init__(
        self, sites: Iterable[Any], background: Iterable[Any] | None = None, pseudocount: Any = 1
    ) -> None:
        (extra,) = as_floats([nonnegative(pseudocount, "pseudocount")], "pseudocount")
        if extra == 0:
            raise ValueError("pseudocount must be positive, or an unseen pair would score −∞")
        known = as_inputs(sites, "sites")
        others = [] if background is None else as_inputs(background, "background")
        strings = encode(inputs := known + others)
        if not (known and strings.longest) or (background is not None and not others):
            raise ValueError("sites and background each need at least one string with letters")
        length = aligned_length(inputs, strings.lengths, None)
        codes = strings.codes.reshape(len(inputs), length)
        self._codes = {letter: code for code, letter in enumerate(strings.alphabet)}
        self._scores = _log_probabilities(codes[: len(known)], len(self._codes), extra)
        if others:
            self._scores -= _log_probabilities(codes[len(known) :], len(self._codes), extra)

    def __call__(self, string: Any) -> Floats:
        letters, length = as_letters([string], 0), len(self._scores)
        if len(letters) != length:
            raise ValueError(f"a string has length {len(letters)}, but the sites have {length}")
        codes = np.array([0] + [self._codes.get(letter, -1) for letter in letters])
        scores: Floats = self._scores[np.arange(length), codes[:-1], codes[1:]]
        return scores

    def __repr__(self) -> str:
        return f"<BigramScores of length {len(self._scores)}>"


def _log_probabilities(codes: NDArray[Any], letters: int, pseudocount: float) -> Floats:
    """``[position, previous letter, letter]``. The last index of each stands for unseen letters."""
    length = codes.shape[1]
    require_memory(24 * length * (letters + 1) ** 2, "the bigram model", "merge rare letters")
    counts = np.full((length, letters + 1, letters + 1), pseudocount)
    previous = np.pad(codes[:, :-1], ((0, 0), (1, 0)))
    np.add.at(counts, (np.arange(length), previous, codes), 1)
    scores: Floats = np.log(counts / counts[:, :, :-1].sum(axis=2, keepdims=True))
    return scores


def exact_scores(inputs: list[Any], index: int) -> list[Any]:
    """One record as fractions or SymPy expressions."""
    record, name = inputs[index], record_name(inputs, index)
    if isinstance(record, str | bytes) or not is_ordered(record):
        raise TypeError(
            f"{name} must be a list of scores, not {record!r:.40}: "
            "for strings, use kernel.on(BigramScores(sites))"
        )
    return [exact_or_symbolic(score, f"score {i} of {name}") for i, score in enumerate(record, 1)]


def float_scores(inputs: list[Any]) -> tuple[Floats, NDArray[np.int64]]:
    """All the scores end to end, and the length of each record."""
    records = []
    for index, record in enumerate(inputs):
        scores = np.asarray(record) if isinstance(record, list | tuple | np.ndarray) else None
        if scores is None or scores.ndim != 1 or scores.dtype.kind not in "iuf":
            scores = as_floats(exact_scores(inputs, index), "scores")
        records.append(scores)
    lengths = np.fromiter(map(len, records), np.int64, len(records))
    joined = np.concatenate(records, dtype=np.float64)
    if not (finite := np.isfinite(joined)).all():
        index = int(np.searchsorted(np.cumsum(lengths), finite.argmin(), side="right"))
        raise KernelError(
            record_name(inputs, index),
            f" has the score {joined[finite.argmin()]}: scores must be "
            "finite, so add a pseudocount to probabilities of 0",
        )
    return joined, lengths
