"""What a sample shows: the spectrum of its Gram matrix, and the positions that an SVM relies on."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from psdverify.plot import style


def spectrum(gram: ArrayLike, ax: Any = None) -> Any:
    """Draw the eigenvalues of a Gram matrix by sign, beside the level of rounding errors.

    That level is n·ε·λmax, the rounding error of the eigenvalue solver.

    The plot cannot tell the sign of an eigenvalue below that level; ``verify`` can.
    """
    matrix = np.asarray(gram)
    precision = np.finfo(matrix.dtype if matrix.dtype.kind == "f" else float).eps
    matrix = matrix.astype(float)
    if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
        raise ValueError("gram must be a square matrix of finite numbers")
    scale = np.abs(matrix).max() or 1.0
    if len(matrix) != len(matrix.T) or np.abs(matrix - matrix.T).max() > scale * precision**0.5:
        raise ValueError("gram must be square and symmetric")
    values = np.linalg.eigvalsh(matrix)[::-1]
    noise = len(values) * precision * max(np.abs(values).max(), scale)
    ranks, sizes = np.arange(1, len(values) + 1), np.maximum(np.abs(values), noise * 1e-5)
    ax = style.axes(ax)
    for chosen, name, colour, marker in [
        (values >= 0, r"$\lambda \geq 0$", style.BLUE, "o"),
        (values < 0, r"$\lambda < 0$", style.VERMILION, "v"),
    ]:
        ax.semilogy(ranks[chosen], sizes[chosen], marker, color=colour, markersize=2.5, label=name)
    floor = min(sizes.min(), noise / 100) / 3
    ax.axhspan(
        floor,
        noise,
        color=style.LIGHT_GREY,
        alpha=0.6,
        linewidth=0,
        label=r"$n\,\varepsilon\,\lambda_{\max}$",
    )
    ax.set_ylim(floor, 10 * max(sizes.max(), scale))
    style.count_along(ax.xaxis)
    style.finish(ax, "rank", r"eigenvalue $|\lambda|$")
    style.legend_above(ax)
    return ax


def importance(scores: ArrayLike, ax: Any = None, *, site: float | None = None) -> Any:
    """Draw the result of ``psdverify.sklearn.position_importance``. ``site`` marks a position."""
    values = np.asarray(scores, dtype=float)
    if values.ndim != 1 or not values.size or not np.isfinite(values).all():
        raise ValueError("scores must hold one finite number for each position")
    ax, edges = style.axes(ax), np.arange(len(values) + 1) + 0.5
    ax.stairs(values, edges, fill=True, color=style.BLUE)
    if site is not None:
        ax.axvline(site, color=style.VERMILION, linestyle="--", linewidth=1)
    ax.set_xlim(edges[0], edges[-1])
    style.count_along(ax.xaxis)
    style.finish(ax, "position $i$", "importance")
    return ax
