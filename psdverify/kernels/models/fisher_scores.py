"""Ready-made scores: gradients of log P(x) by the logits of each row of probabilities.

A row p = softmax(θ) whose outcomes are counted n times has the score n − p·Σn.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np

from psdverify.alphabets import read_alphabet
from psdverify.kernels.driver import Floats, Integers
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import Inputs, is_ordered, record_name
from psdverify.kernels.memory import require_memory
from psdverify.kernels.strings.letters import encode
from psdverify.runtime import in_threads

_STRINGS_A_TASK = 128
_CANCELLED = 1e-12


class SequenceScore(ABC):
    """A score function that holds its own copy of the model, and takes many strings at once."""

    def __init__(self, tables: list[Floats], alphabet: Any) -> None:
        self.tables, count = tables, tables[-1].shape[1]
        if alphabet is not None and not is_ordered(alphabet):
            raise TypeError(f"alphabet must list the letters in order, not {alphabet!r:.40}")
        if isinstance(alphabet, str) and len(alphabet) != count:  # Perhaps a name, such as "dna".
            alphabet = read_alphabet(alphabet)
        self.alphabet: tuple[Hashable, ...] = tuple(range(count) if alphabet is None else alphabet)
        if not len(set(self.alphabet)) == len(self.alphabet) == count:
            raise ValueError(f"alphabet must have the model's {count} letters, each once")

    def __call__(self, x: Any) -> Floats:
        score: Floats = self.of_all([x])[0]
        return score

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, {len(self.tables[1])} states>"

    def of_all(self, inputs: list[Any]) -> Floats:
        """A row of scores for each string."""
        size = sum(table.size for table in self.tables)
        require_memory(32 * len(inputs) * size, "the scores")
        scores = np.zeros((len(inputs), size))
        if (impossible := self._count(*self._codes(inputs), scores)) is not None:
            raise KernelError(
                record_name(inputs, impossible),
                " has probability 0 under the model, and so no score: add pseudocounts to it",
            )
        first = 0
        for table in self.tables:
            counts = scores[:, first : first + table.size].reshape(len(inputs), *table.shape)
            _centre(counts, table)
            first += table.size
        return scores

    @abstractmethod
    def _count(self, codes: Integers, offsets: Integers, counts: Floats) -> int | None:
        """Fill in how often each entry of the tables is used, or give an impossible string."""

    def _codes(self, inputs: list[Any]) -> tuple[Integers, Integers]:
        # hmmlearn keeps a sequence as one column.
        flat = [x[:, 0] if getattr(x, "shape", ())[1:] == (1,) else x for x in inputs]
        size = len(self.alphabet)
        numbered = (
            isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype.kind in "iu" for x in flat
        )
        if flat and self.alphabet == tuple(range(size)) and all(numbered):
            codes = np.concatenate(flat, dtype=np.int64, casting="unsafe")
            if codes.min(initial=0) >= 0 and codes.max(initial=0) < size:
                return codes, np.cumsum([0, *map(len, flat)])
        encoded = encode(Inputs(flat, getattr(inputs, "first_column", None)))
        code_of = {letter: code for code, letter in enumerate(self.alphabet)}
        codes = np.array([code_of.get(x, -1) for x in encoded.alphabet], np.int64)[encoded.codes]
        if codes.min(initial=0) < 0:
            place = int(codes.argmin())
            index = int(np.searchsorted(encoded.offsets, place, side="right")) - 1
            raise KernelError(
                record_name(inputs, index),
                f" has {encoded.alphabet[encoded.codes[place]]!r} at "
                f"position {place - encoded.offsets[index] + 1}, which is not in the model's "
                f"alphabet {self.alphabet!r:.60}: pass alphabet=, or replace the letter",
            )
        return codes, encoded.offsets


class MarkovScore(SequenceScore):
    """By the logits of the start probabilities, then of the transitions, row by row."""

    def __init__(self, start: Any, transitions: Any, alphabet: Any) -> None:
        super().__init__(_chain(start, transitions, "start", "transitions"), alphabet)

    def information(self, length: int) -> Floats:
        """E[UUᵀ] over strings of this length. Rows are uncorrelated: the score is a martingale."""
        from scipy.linalg import block_diag

        (start,), transitions = self.tables
        # The expected departures from each state, Σ πPᵗ over t < length − 1, by doubling.
        departures, power = np.zeros(len(start)), np.eye(len(start))
        for bit in bin(length - 1)[2:]:
            departures, power = departures + departures @ power, power @ power
            if bit == "1":
                departures, power = start + departures @ transitions, power @ transitions
        blocks = []
        for uses, row in zip([1, *departures], [start, *transitions], strict=True):
            others = np.outer(row, row) * (1 - np.eye(len(row)))  # p − p² would cancel near 1.
            blocks.append(uses * (np.diag(others.sum(axis=1)) - others))
        information: Floats = block_diag(*blocks)
        return information

    def _count(self, codes: Integers, offsets: Integers, counts: Floats) -> int | None:
        lengths, states = np.diff(offsets), len(self.alphabet)
        # Row 0 of the stacked tables is the start, and row 1 + a the transitions out of a.
        rows = np.roll(codes, 1) + 1
        rows[offsets[:-1][lengths > 0]] = 0
        entries = (
            rows * states + codes + np.repeat(np.arange(len(counts)) * counts.shape[1], lengths)
        )
        counts += np.bincount(entries, minlength=counts.size).reshape(counts.shape)
        impossible = counts[:, np.concatenate(self.tables).ravel() == 0].any(axis=1)
        return int(impossible.argmax()) if impossible.any() else None


class HMMScore(SequenceScore):
    """By the logits of the start probabilities, the transitions and the emissions."""

    def __init__(self, model: Any, alphabet: Any) -> None:
        names = "startprob_", "transmat_", "emissionprob_"
        # MultinomialHMM has the same attributes, but its observations are vectors of counts.
        if not all(hasattr(model, name) for name in names) or hasattr(model, "n_trials"):
            raise TypeError(f"model must be a fitted hmmlearn CategoricalHMM, not {model!r:.40}")
        tables = _chain(model.startprob_, model.transmat_, *names[:2])
        tables.append(_probabilities(model.emissionprob_, names[2], len(tables[1])))
        super().__init__(tables, alphabet)

    def _count(self, codes: Integers, offsets: Integers, counts: Floats) -> int | None:
        from psdverify.kernels.loops.hmm import expected_counts

        model = (self.tables[0][0], *self.tables[1:])
        with np.errstate(divide="ignore"):
            logs = tuple(map(np.log, model))

        def count(first: int) -> int | None:
            some = counts[first : first + _STRINGS_A_TASK]
            impossible = expected_counts(model, logs, codes, offsets[first:], some)
            return first + impossible if impossible >= 0 else None

        found = in_threads(count, range(0, len(counts), _STRINGS_A_TASK))
        return next((index for index in found if index is not None), None)


def _centre(counts: Floats, table: Floats) -> None:
    """n − p·Σn in place, free of the noise of cancellation, which I⁺ would scale up to size 1."""
    expected = counts.sum(axis=2, keepdims=True) * table
    counts -= expected
    counts[abs(counts) <= _CANCELLED * expected] = 0
    likeliest = np.s_[:, np.arange(len(table)), table.argmax(axis=1)]
    counts[likeliest] = 0
    counts[likeliest] -= counts.sum(axis=2)


def _chain(start: Any, transitions: Any, start_name: str, name: str) -> list[Floats]:
    first = _probabilities([start], start_name, 1)
    table = _probabilities(transitions, name, first.size)
    if table.shape[1] != first.size:
        raise ValueError(f"{name} must be square, but has the shape {table.shape}")
    return [first, table]


def _probabilities(given: Any, name: str, rows: int) -> Floats:
    try:
        table = np.array(given, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an array of probabilities, not {given!r:.40}") from None
    if table.ndim != 2 or len(table) != rows:
        raise ValueError(f"{name} must have one {'row' if rows > 1 else 'entry'} for each state")
    totals = table.sum(axis=1, keepdims=True)
    if not (valid := (table >= 0).all(axis=1) & (abs(totals[:, 0] - 1) <= 1e-6)).all():
        where = f"row {valid.argmin()} of {name}" if rows > 1 else name
        raise ValueError(f"{where} must be probabilities: none negative, with a sum of 1")
    normalised: Floats = table / totals
    return normalised
