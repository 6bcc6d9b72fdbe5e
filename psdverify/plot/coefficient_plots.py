"""Weights and their matrix C: where it fails, its pivots, and its chains."""

from __future__ import annotations

from itertools import accumulate, cycle
from typing import Any

import numpy as np

from psdverify.plot import style
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.coefficients import coefficient_matrix
from psdverify.theory.weights import Weights, require_weights

MAX_IMAGE_LENGTH = 400  # Past this, a diagonal is thinner than a pixel.


def weights(weights: Weights, ax: Any = None) -> Any:
    """Draw the position weights. If they fail, also show where, and a vector v with vᵀCv < 0.

    The vector has its own axis on the right, on which its largest entry has size 1.
    """
    values, decision = require_weights(weights).float_positions(), decide_weights(weights)
    ax = style.axes(ax)
    edges = np.arange(len(values) + 1) + 0.5
    ax.plot(np.repeat(edges, 2)[1:-1], np.repeat(values, 2), color=style.BLUE, label="$w_i$")
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    if vector := decision.vector():
        height, largest = (np.abs(values).max() or 1) / 2, max(map(abs, vector.values()))
        places = np.array(list(vector)) + 1
        heights = [height * (value / largest) for value in vector.values()]
        ends = places.min() - 0.5, places.max() + 0.5
        ax.axvspan(*ends, color=style.ORANGE, alpha=0.25, linewidth=0, label="not PSD")
        ax.vlines(places, 0, heights, color=style.VERMILION, linewidth=0.8)
        ax.plot(places, heights, "o", color=style.VERMILION, markersize=2.5, label="witness $v_i$")
        to_and_fro = (lambda y: y / height, lambda v: v * height)
        right = ax.secondary_yaxis("right", functions=to_and_fro)
        right.set_ticks([-1, 0, 1])
        right.set_ylabel("witness $v_i$", fontsize=style.LABEL_SIZE)
        right.set_color(style.VERMILION)
        right.tick_params(labelsize=style.SMALL_SIZE)
        ax.update_datalim([(1, -height), (1, height)])
        ax.autoscale_view()
    ax.set_xlim(edges[0], edges[-1])
    style.count_along(ax.xaxis)
    style.finish(ax, "position $i$", "position weight $w_i$")
    style.legend_above(ax)
    return ax


def pivots(weights: Weights, ax: Any = None) -> Any:
    """Draw the pivots of C, each divided by its position weight. C fails where one is below 0."""
    chains = coefficient_matrix(weights).relative_pivots()
    refuted = decide_weights(weights).status == "not_psd"
    ax = style.axes(ax)
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    looks = zip(cycle(style.PALETTE), cycle("os^Dv"), strict=False)
    for a, ((places, values), (colour, marker)) in enumerate(zip(chains, looks, strict=False), 1):
        size = 2.5 if len(places) <= 60 else 0
        line = {"color": colour, "marker": marker, "markersize": size, "linewidth": 1}
        ax.plot(places, values, label=f"$a = {a}$", **line)
        if refuted and not values[-1] > 0:
            ax.plot(places[-1], values[-1], "x", color=style.BLACK)
        if values[-1] < -3:
            ax.set_yscale("symlog", linthresh=1, linscale=2)
    style.count_along(ax.xaxis)
    one_shift = r"$\gamma_b^{(a)} / (w_i\,\gamma_{b-1}^{(a)})$"
    style.finish(ax, "position $i$", one_shift if len(weights.shifts) == 1 else "pivot$\\,/\\,w_i$")
    if 1 < len(chains) <= 4:
        style.legend_above(ax)
    return ax


def coefficients(weights: Weights, ax: Any = None, *, by_chain: bool = False) -> Any:
    """Draw the coefficient matrix C. ``by_chain`` reorders it into its independent blocks."""
    matrix = coefficient_matrix(weights)
    if matrix.size > MAX_IMAGE_LENGTH:
        raise ValueError(f"an image of C is limited to length {MAX_IMAGE_LENGTH}")
    chains = matrix.chains() if by_chain else [matrix]
    order = np.concatenate([chain.positions for chain in chains])
    entries = matrix.to_numpy()[np.ix_(order - 1, order - 1)]
    ax, top = style.axes(ax), np.abs(entries).max() or 1
    colours, bottom = ("RdBu", -top) if entries.min() < 0 else ("Blues", 0)
    shown = np.ma.masked_equal(entries, 0)
    image = ax.imshow(shown, cmap=colours, vmin=bottom, vmax=top, interpolation="nearest")
    for border in accumulate(chain.size for chain in chains[:-1]):
        ax.axhline(border - 0.5, color=style.GREY, linewidth=0.5)
        ax.axvline(border - 0.5, color=style.GREY, linewidth=0.5)
    ticks = np.arange(0, matrix.size, -(-matrix.size // (12 if matrix.size < 25 else 6)))
    ax.set_xticks(ticks, order[ticks])
    ax.set_yticks(ticks, order[ticks])
    style.finish(ax, "position $j$", "position $i$")
    ax.spines[:].set_visible(True)
    style.colour_bar(ax, image, "$c_{i,j}$")
    return ax
