"""The counterexample's determinant, with both thresholds."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy as sp

from psdverify.numbers import whole_number
from psdverify.paper import counterexample as paper
from psdverify.plot import style

MAX_Q = 200


def counterexample(largest_q: int = 8, ax: Any = None) -> Any:
    """Draw the Gram determinant of the paper's pair of strings, for each q and shift weight.

    The determinant is divided by the product of the Gram matrix's diagonal.
    """
    whole_number(largest_q, "largest_q", limit=MAX_Q)
    sizes, grid = np.arange(1, largest_q + 1), np.linspace(0.4, 0.85, 181)
    examples = [paper.counterexample(q) for q in range(1, largest_q + 1)]
    relative = (one.determinant / sp.prod(one.gram.diagonal()) for one in examples)
    values = np.array([sp.lambdify(paper.WBAR, expression)(grid) for expression in relative])
    ax, extent = style.axes(ax), (0.5, largest_q + 0.5, grid[0], grid[-1])
    # Limits past the data keep the colours pale enough for the lines.
    limit = 1.5 * np.abs(values).max()
    placing = {"extent": extent, "origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    image = ax.imshow(values.T, "RdBu", vmin=-limit, vmax=limit, **placing)
    line = {"color": style.BLACK, "markersize": 4, "linewidth": 1}
    printed, true = np.array([(e.paper_threshold, e.true_threshold) for e in examples], float).T
    ax.plot(sizes, printed, "s--", markerfacecolor="white", label="the pair fails above", **line)
    ax.plot(sizes, true, "o-", label="the kernel fails above", **line)
    style.count_along(ax.xaxis)
    style.finish(ax, "$q$", r"shift weight $\bar w$")
    style.legend(ax, loc="upper right", frameon=True, framealpha=0.9, edgecolor="none")
    bar = style.colour_bar(ax, image, r"determinant$\,/\,(6q+1)^2$")
    bar.ax.set_ylim(values.min(), values.max())
    return ax
