"""Scores of a categorical hidden Markov model, by filtering forward and smoothing backward."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from psdverify.runtime import compiled

_UNDERFLOWS = 1e-280


@compiled()
def _filter(model: Any, letters: Any, predicted: Any, filtered: Any) -> bool:
    """P(state | the letters before), and | those up to it. False if either may have underflowed."""
    start, transitions, emissions = model
    states = len(start)
    # A product of a filtered value, a transition and an emission must stay a normal float.
    floor = _UNDERFLOWS
    for matrix in (transitions, emissions):
        least = 1.0
        for value in matrix.ravel():
            least = min(least, value) if value > 0 else least
        floor /= least
    for j in range(states):
        predicted[0, j] = start[j]
        if 0 < start[j] < floor:
            return False
    for t, letter in enumerate(letters):
        total = 0.0
        for i in range(states):
            filtered[t, i] = predicted[t, i] * emissions[i, letter]
            total += filtered[t, i]
            predicted[t + 1, i] = 0.0
        if total == 0:
            return False
        for i in range(states):
            share = filtered[t, i] / total
            filtered[t, i] = share
            if 0 < share < floor:
                return False
            for j in range(states):
                predicted[t + 1, j] += share * transitions[i, j]
    return True


@compiled()
def _filter_logarithms(logs: Any, letters: Any, predicted: Any, filtered: Any) -> bool:
    """The same in logarithms, for a state that becomes all but impossible. False if P(x) = 0."""
    start, transitions, emissions = logs
    states = len(start)
    for j in range(states):
        predicted[0, j] = start[j]
    for t, letter in enumerate(letters):
        total = -np.inf
        for i in range(states):
            filtered[t, i] = predicted[t, i] + emissions[i, letter]
            total = np.logaddexp(total, filtered[t, i])
            predicted[t + 1, i] = -np.inf
        if total == -np.inf:
            return False
        for i in range(states):
            filtered[t, i] -= total
            for j in range(states):
                term = filtered[t, i] + transitions[i, j]
                if term > -np.inf:
                    predicted[t + 1, j] = np.logaddexp(predicted[t + 1, j], term)
    return True


@compiled()
def expected_counts(model: Any, logs: Any, codes: Any, offsets: Any, out: Any) -> int:
    """Add each string's expected starts, transitions and emissions to its row of ``out``.

    Gives the first string of probability 0, or −1.
    """
    states, symbols = model[2].shape
    transitions, log_transitions = model[1], logs[1]
    later, now = np.empty(states), np.empty(states)
    for x in range(len(out)):
        letters, counts = codes[offsets[x] : offsets[x + 1]], out[x]
        length = len(letters)
        if length == 0:
            continue
        predicted, filtered = np.empty((length + 1, states)), np.empty((length, states))
        plain = _filter(model, letters, predicted, filtered)
        if not plain and not _filter_logarithms(logs, letters, predicted, filtered):
            return x
        for t in range(length - 1, -1, -1):
            for i in range(states):
                if t == length - 1:
                    now[i] = filtered[t, i] if plain else math.exp(filtered[t, i])
                    continue
                total, share, row = 0.0, filtered[t, i], np.uint64(states * (i + 1))
                for j in range(states):
                    if plain:
                        both = share * transitions[i, j] * later[j]
                    elif later[j] > 0:
                        both = later[j] * math.exp(
                            share + log_transitions[i, j] - predicted[t + 1, j]
                        )
                    else:
                        continue
                    counts[row + np.uint64(j)] += both
                    total += both
                now[i] = total
            for i in range(states):
                counts[states * (states + 1) + i * symbols + letters[t]] += now[i]
                later[i] = now[i] / predicted[t, i] if plain and now[i] > 0 else now[i]
        for i in range(states):
            counts[i] = now[i]
    return -1
