"""Columns of a Chebyshev series in a sparse symmetric matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled


@compiled(fastmath={"contract"})
def chebyshev_columns(
    matrix: Any, coefficients: Any, sources: Any, targets: Any, old: Any, new: Any, out: Any
) -> None:
    """Add Σₖ cₖTₖ(M)[targets[t], sources[s]] to ``out[t, s]``, for a CSR ``matrix`` 2M.

    ``old`` and ``new`` are zero, with a row for each vertex and a column for each source. Term k
    is zero beyond k edges from the sources, so only the vertices reached so far are visited.
    """
    starts, heads, weights = matrix
    size, width = old.shape
    is_reached, reached = np.zeros(size, np.bool_), np.empty(size, np.uint64)
    count = expanded = 0
    for s, source in enumerate(sources):
        # With T₋₁ = 0, the recurrence gives 2T₁ from T₀; so it starts from half of T₀.
        old[source, s] = 0.5
        if not is_reached[source]:
            is_reached[source], reached[count] = True, source
            count += 1
    for k, coefficient in enumerate(coefficients):
        if k:
            frontier, expanded = range(expanded, count), count
            for place in frontier:
                for edge in range(starts[reached[place]], starts[reached[place] + np.uint64(1)]):
                    if not is_reached[heads[edge]]:
                        is_reached[heads[edge]], reached[count] = True, heads[edge]
                        count += 1
            everywhere = 2 * count > size  # Then the order of memory is the faster one.
            for place in range(size if everywhere else count):
                v = np.uint64(place) if everywhere else reached[place]
                e, end = np.uint64(starts[v]), np.uint64(starts[v + np.uint64(1)])
                for s in range(width):
                    new[v, s] = -new[v, s]
                while e + np.uint64(3) < end:
                    f, g, h = e + np.uint64(1), e + np.uint64(2), e + np.uint64(3)
                    a, b, c, d = heads[e], heads[f], heads[g], heads[h]
                    wa, wb, wc, wd = weights[e], weights[f], weights[g], weights[h]
                    for s in range(width):
                        total = new[v, s] + wa * old[a, s] + wb * old[b, s]
                        new[v, s] = total + wc * old[c, s] + wd * old[d, s]
                    e += np.uint64(4)
                for rest in range(e, end):
                    a, wa = heads[rest], weights[rest]
                    for s in range(width):
                        new[v, s] += wa * old[a, s]
            old, new = new, old
        if k == 1:
            for s, source in enumerate(sources):
                new[source, s] = 1.0
        scale = coefficient if k else 2 * coefficient
        for t, target in enumerate(targets):
            for s in range(width):
                out[t, s] += scale * old[target, s]
