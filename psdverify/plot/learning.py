"""Learned weights: along the string, and as a point in their admissible region."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.plot import coefficient_plots, style
from psdverify.plot.regions import _POINTS
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.margins import margin
from psdverify.theory.weights import Weights, require_weights

_RAYS = 90


def learned(weights: Weights, ax: Any = None) -> Any:
    """Three panels: the position weights, the shift weights, and their place in the region.

    The region's axes are two factors, one on the shortest shift and one on all the others, so the
    weights themselves lie at (1, 1). Returns the three axes, which ``ax`` may supply.
    """
    positions = require_weights(weights).require_numbers().float_positions()
    rows = {shift: np.array(row, float) for shift, row in weights.stored_shifts.items()}
    if not rows:
        raise ValueError("these weights have no shifts to draw: use plot.weights")
    if (positions <= 0).any():
        raise ValueError("the position weights must be positive, as learned ones are")
    along, image, plane = _three_axes() if ax is None else ax
    coefficient_plots.weights(weights.with_shifts({}), along)
    along.get_legend().remove()
    along.set_ylabel("position weight $w_i$")
    _draw_shifts(image, rows, len(positions))
    _draw_region(plane, weights, rows)
    return along, image, plane


def _three_axes() -> tuple[Any, Any, Any]:
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=(style.PAGE_WIDTH, 3.4), dpi=150, layout="constrained")
    grid = figure.add_gridspec(2, 2, width_ratios=(3, 2), wspace=0.06)
    along, image, plane = (figure.add_subplot(at) for at in (grid[0, 0], grid[1, 0], grid[:, 1]))
    return along, image, plane


def _draw_shifts(ax: Any, rows: dict[int, Floats], length: int) -> None:
    table = np.full((len(rows), length), np.nan)
    for line, (shift, row) in zip(table, rows.items(), strict=True):
        line[:-shift] = row
    top = np.nanmax(np.abs(table))
    colours, bottom = ("RdBu", -top) if np.nanmin(table) < 0 else ("Blues", 0)
    place = {"extent": (0.5, length + 0.5, -0.5, len(rows) - 0.5), "origin": "lower"}
    look = {"cmap": colours, "vmin": bottom, "vmax": top, "interpolation": "nearest"}
    image = ax.imshow(table, aspect="auto", **place, **look)
    step = -(-len(rows) // 6)
    ax.set_yticks(range(0, len(rows), step), list(rows)[::step])
    style.count_along(ax.xaxis)
    style.finish(ax, "position $i$", "shift $s$")
    style.colour_bar(ax, image, r"shift weight $\bar{w}_s[i]$")


def _draw_region(ax: Any, weights: Weights, rows: dict[int, Floats]) -> None:
    first, *others = rows

    def edge(direction: Floats) -> Floats:
        """The last point along a ray from the origin that is proved PSD."""
        scaled = {s: (row * direction[int(s != first)]).tolist() for s, row in rows.items()}
        return direction * float(margin(weights.with_shifts(scaled)).lower)

    ax.axvline(0, color=style.LIGHT_GREY, linewidth=0.5, zorder=1.5)
    if others:
        # Rays are spread by the region's own reach, and one goes through the weights.
        reach = edge(np.array([1, 0])) + edge(np.array([0, 1]))
        angles = np.arctan2(*reach) + np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)]) * reach
        look = {"facecolor": style.PALE_BLUE, "edgecolor": style.BLUE, "linewidth": 1.4}
        ax.fill(*np.transpose([edge(ray) for ray in rays]), label="Admissible", **look)
        ax.axhline(0, color=style.LIGHT_GREY, linewidth=0.5, zorder=1.5)
    else:
        end = edge(np.array([1, 0]))[0]  # With one shift, the sign makes no difference.
        ax.plot([-end, end], [1, 1], color=style.BLUE, linewidth=3.5, label="Admissible")
        ax.set_yticks([])
    word, marker = _POINTS[decide_weights(weights).status]
    ax.plot(1, 1, marker, color=style.BLACK, markersize=4, label=f"Learned: {word}")
    rest = "factor on the longer shifts" if others else ""
    style.finish(ax, f"factor on shift {first}", rest)
    ax.spines["left"].set_visible(bool(others))
    style.legend_above(ax)
