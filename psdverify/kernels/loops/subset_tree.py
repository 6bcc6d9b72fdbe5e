"""The subset-tree recursion, for one tree against many at once.

Vertices are grouped by key (a production, or a label and an arity), so that those which can
match a vertex lie in one run of *slots*. Each vertex of the row's tree gets a vector of Δ over its
run. A vector is kept on a stack until the parent has used it, so a deep tree needs little memory.
"""

from __future__ import annotations

import numpy as np

from psdverify.kernels.driver import Floats, Integers
from psdverify.runtime import compiled

_STACK_VALUES = 2**22  # Past this, fewer columns are taken at a time.


@compiled()
def _first_at_least(owners: Integers, low: int, high: int, tree: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if owners[middle] < tree:
            low = middle + 1
        else:
            high = middle
    return low


@compiled()
def fill_rows(
    starts: Integers,
    slots: Integers,
    runs: Integers,
    owners: Integers,
    first: Integers,
    children: Integers,
    decay: float,
    row: int,
    column: int,
    slope: int,
    out: Floats,
) -> None:
    """Add k(row + i, column + slope·i + j) to the zeros of ``out[i, j]``.

    Tree t has the vertices ``slots[starts[t]:starts[t + 1]]``, in pre-order. The other arrays are
    indexed by slot: ``runs`` has the ends of its run, ``owners`` its tree, and ``first`` and
    ``children`` the slots of its children. A child that counts for nothing is -1.
    """
    width = out.shape[1]
    stack, spare = np.empty(1024), np.empty(1024)
    errors = np.zeros(width)
    for i in range(len(out)):
        vertices = slots[starts[row + i] : starts[row + i + 1]]
        lows, sizes = np.empty(len(vertices), np.int64), np.empty(len(vertices), np.int64)
        pending = np.empty(len(vertices), np.int64)
        left, sums = column + slope * i, out[i]
        done, step = 0, width
        while done < width:
            stop = min(width, done + step)
            top = count = need = 0
            for n in range(len(vertices) - 1, -1, -1):
                u = vertices[n]
                lows[n] = _first_at_least(owners, runs[u, 0], runs[u, 1], left + done)
                sizes[n] = _first_at_least(owners, lows[n], runs[u, 1], left + stop) - lows[n]
                for k in range(first[u], first[u + 1]):
                    if children[k] >= 0:
                        count -= 1
                        top -= sizes[pending[count]] + 1
                pending[count] = n
                count += 1
                top += sizes[n] + 1
                need = max(need, top)
            if need > _STACK_VALUES and step > 1:
                step = (step + 1) // 2
                continue
            if need > len(stack):
                stack, spare = np.empty(need), np.empty(need)

            top = count = 0
            for n in range(len(vertices) - 1, -1, -1):
                u, low, size = vertices[n], lows[n], sizes[n]
                arity = first[u + 1] - first[u]
                for v in range(size):
                    spare[v] = decay
                for k in range(arity):
                    if children[first[u] + k] >= 0:
                        count -= 1
                        child = pending[count]
                        top -= sizes[child] + 1
                        child_low, child_size = lows[child], np.uint64(sizes[child])
                        factors, theirs = stack[top:], children[first[low] + k :]
                        for v in range(size):
                            # A child outside the run reads the 1 that ends the vector.
                            place = np.uint64(theirs[np.uint64(v * arity)] - child_low)
                            spare[v] *= factors[min(place, child_size)]
                factors, trees = stack[top:], owners[low:]
                for v in range(size):
                    value, j = spare[v], np.uint64(trees[v] - left)
                    factors[v] = 1.0 + value
                    # Knuth's two-sum keeps what rounding drops, so that k(x, y) and k(y, x),
                    # which add the same terms in different orders, agree.
                    total = sums[j] + value
                    part = total - sums[j]
                    errors[j] += (sums[j] - (total - part)) + (value - part)
                    sums[j] = total
                factors[size] = 1.0
                pending[count] = n
                count += 1
                top += size + 1
            done = stop
        for column_index in range(width):
            sums[column_index] += errors[column_index]
            errors[column_index] = 0.0
