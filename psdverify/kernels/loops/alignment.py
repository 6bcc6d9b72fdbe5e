"""How well the words at two nearby positions agree with labels."""

from __future__ import annotations

from typing import Any

from psdverify.runtime import compiled


@compiled(_nrt=False)
def add_agreements(words: Any, labels: Any, beta: float, sums: Any, out: Any, own: Any) -> None:
    """Add β Σₐ Σ_b labels[c, a] labels[c, b] δ(words[i, a], words[i + s, b]) to ``out[c, s, i]``.

    ``own[s, i]`` gets β for each string whose own words at i and i + s match. Word 0 matches
    nothing. ``sums`` has a 0 for each word, and is left so.
    """
    length, count = words.shape
    for i in range(length):
        here = words[i]
        for c in range(len(labels)):
            label = labels[c]
            for a in range(count):
                sums[here[a]] += label[a]
            sums[0] = 0
            for s in range(min(out.shape[1], length - i)):
                there, total = words[i + s], 0.0
                for b in range(count):
                    total += label[b] * sums[there[b]]
                out[c, s, i] += beta * total
            for a in range(count):
                sums[here[a]] = 0
        for s in range(min(out.shape[1], length - i)):
            there, same = words[i + s], 0
            for a in range(count):
                same += (here[a] == there[a]) & (here[a] != 0)
            own[s, i] += beta * same
