"""Products of sparse feature vectors. Unsigned indices spare Numba its test for wrap-around."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled

_CACHE_BYTES = 2**19


@compiled()
def merge(starts: Any, stops: Any, keys: Any, values: Any, merged: Any, holders: Any) -> float:
    """Add up each input's items with equal keys into the rows ``merged``. No values means ones.

    Counts each key's ``holders``, and returns the greatest squared norm of a row.
    """
    offsets, distinct, sums = merged
    totals = np.zeros(len(holders))
    size, greatest = np.uint64(0), 0.0
    for i in range(len(starts)):
        first = size
        for item in range(np.uint64(starts[i]), np.uint64(stops[i])):
            key = keys[item]
            distinct[size] = key
            # A sum that returns to 0 lists its key twice; the second entry is then 0.
            size += np.uint64(totals[key] == 0)
            totals[key] += values[item] if len(values) else 1.0
        square, last, size = 0.0, size, first
        for entry in range(first, last):
            key = distinct[entry]
            total, totals[key] = totals[key], 0.0
            if total != 0:
                distinct[size], sums[size] = key, total
                holders[key] += 1
                square += total * total
                size += np.uint64(1)
        offsets[i + 1] = size
        greatest = max(greatest, square)
    return greatest


@compiled()
def index(rows: Any, slots: Any, table: Any, postings: Any) -> None:
    """Write common keys to their row ``slots[key]`` of the table, and the rest to postings.

    ``bounds[key]`` comes as the end of the key's postings, and leaves as their start.
    """
    offsets, keys, values = rows
    bounds, owners, amounts = postings
    for i in range(len(offsets) - 2, -1, -1):
        for entry in range(offsets[i], offsets[i + 1]):
            key = keys[entry]
            if slots[key] >= 0:
                table[np.uint64(slots[key]), i] = values[entry]
            else:
                bounds[key] -= 1
                place = np.uint64(bounds[key])
                owners[place], amounts[place] = i, values[entry]


@compiled()
def multiply(
    rows: Any, slots: Any, table: Any, postings: Any, top: int, left: int, step: int, out: Any
) -> None:
    """out[r, c] = row ``top + r`` times input ``left + step·r + c`` of the index.

    In double precision, terms are added in the row's order wherever their keys are kept.
    """
    offsets, keys, values = rows
    bounds, owners, amounts = postings
    height, width = out.shape[0], np.uint64(out.shape[1])
    sums, reached = np.zeros(out.shape, table.dtype), np.empty(height, np.uint64)
    waiting, factors = np.empty(4, np.uint64), np.empty(4, table.dtype)
    for r in range(height):
        reached[r] = offsets[top + r]
    # All rows take their turn on a slab of the table while it is in the cache.
    slab = max(64, _CACHE_BYTES // (table.itemsize * max(out.shape[1], 1)))
    for limit in range(slab, max(len(table), 1) + slab, slab):
        for r in range(height):
            first, count, stop = np.uint64(left + step * r), 0, offsets[top + r + 1]
            for entry in range(reached[r], stop + np.uint64(1)):
                slot = slots[keys[entry]] if entry < stop else limit
                if 0 <= slot < limit:
                    waiting[count], factors[count] = slot, values[entry]
                    count += 1
                    if count == 4:  # Four rows of the table for each pass over the sums.
                        s, t, u, v = waiting[0], waiting[1], waiting[2], waiting[3]
                        e, f, g, h = factors[0], factors[1], factors[2], factors[3]
                        for c in range(width):
                            j = first + c
                            two = sums[r, c] + e * table[s, j] + f * table[t, j]
                            sums[r, c] = two + g * table[u, j] + h * table[v, j]
                        count = 0
                    continue
                if slot >= limit or table.itemsize == 8:
                    for w in range(count):
                        s, e = waiting[w], factors[w]
                        for c in range(width):
                            sums[r, c] += e * table[s, first + c]
                    count = 0
                if slot >= limit:
                    reached[r] = entry
                    break
                key = keys[entry]
                low, end = np.uint64(bounds[key]), np.uint64(bounds[key + 1])
                high = end if first else low
                while low < high:
                    middle = (low + high) >> np.uint64(1)
                    if owners[middle] < first:
                        low = middle + np.uint64(1)
                    else:
                        high = middle
                factors[count] = values[entry]  # Converts it to the type of the sums.
                e = factors[count]
                for place in range(low, end):
                    c = owners[place] - first
                    if c >= width:
                        break
                    sums[r, c] += e * amounts[place]
    for r in range(height):
        for c in range(width):
            out[r, c] = sums[r, c]
