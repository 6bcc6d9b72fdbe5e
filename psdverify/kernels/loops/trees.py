"""Compiled loops that give a forest its children and its classes of equal vertices."""

from __future__ import annotations

import numpy as np

from psdverify.kernels.driver import Integers
from psdverify.runtime import compiled

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@compiled()
def list_children(depths: Integers) -> tuple[Integers, Integers]:
    """Each vertex's children, from the depths in pre-order."""
    size = len(depths)
    latest = np.empty(size + 1, np.int64)  # The last vertex seen at each depth.
    first = np.zeros(size + 2, np.int64)
    for v in range(size):
        latest[depths[v]] = v
        if depths[v] > 1:
            first[latest[depths[v] - 1] + 2] += 1
    for v in range(size):
        first[v + 2] += first[v + 1]
    listed = np.empty(first[size + 1], np.int64)
    for v in range(size):
        latest[depths[v]] = v
        if depths[v] > 1:
            cursor = latest[depths[v] - 1] + 1
            listed[first[cursor]] = v
            first[cursor] += 1
    return first[: size + 1], listed


@compiled()
def classify(
    labels: Integers, first: Integers, listed: Integers, keys: Integers, classes: Integers
) -> None:
    """Number the vertices by label and children's keys. ``keys`` may be ``classes`` itself.

    The hash only finds candidates; equality is checked in full.
    """
    bits = 1
    while 1 << bits < 2 * len(labels):
        bits += 1
    table = np.zeros(1 << bits, np.int64)  # One more than a vertex of each class.
    found = 0
    for v in range(len(labels) - 1, -1, -1):
        arity = first[v + 1] - first[v]
        code = np.uint64(labels[v]) * _MIXER
        for k in range(first[v], first[v + 1]):
            code = ((code ^ (code >> np.uint64(29))) + np.uint64(keys[listed[k]] + 1)) * _MIXER
        slot = np.int64(code >> np.uint64(64 - bits))
        while table[slot]:
            u = table[slot] - 1
            if labels[u] == labels[v] and first[u + 1] - first[u] == arity:
                k = 0
                while k < arity and keys[listed[first[u] + k]] == keys[listed[first[v] + k]]:
                    k += 1
                if k == arity:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot]:
            classes[v] = classes[table[slot] - 1]
        else:
            table[slot] = v + 1
            classes[v] = found
            found += 1
