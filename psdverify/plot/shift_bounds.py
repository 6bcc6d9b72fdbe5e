"""b^(s) against Corollary 1's bound."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from psdverify.plot import style
from psdverify.theory.margins import ShiftBound


def bounds(results: Iterable[ShiftBound] | Mapping[Any, ShiftBound], ax: Any = None) -> Any:
    """Draw the bound b^(s) against that of Corollary 1.

    ``results`` holds results of ``shift_bound``: a list over lengths or shifts, or a mapping from
    names or numbers to them.
    """
    listed = list(results.values() if isinstance(results, Mapping) else results)
    if not listed or not all(isinstance(one, ShiftBound) for one in listed):
        raise TypeError("results must hold at least one result of shift_bound, and nothing else")
    if isinstance(results, Mapping):
        places, label = list(results), ""
    elif len({one.shift for one in listed}) > 1 or not all(b.weights.length for b in listed):
        places, label = [one.shift for one in listed], "shift $s$"
    else:
        places, label = [one.weights.length for one in listed], "length $L$"
    exact, paper = np.array([(one.value, one.corollary1) for one in listed], dtype=float).T
    lines = [(exact, "$b^{(s)}$", style.BLUE, "o"), (paper, "Corollary 1", style.ORANGE, "s")]
    ax = style.axes(ax)
    if unbounded := [str(place) for place, b in zip(places, exact, strict=True) if b == np.inf]:
        note = f"no bound at {', '.join(unbounded[:4])}{', …' if len(unbounded) > 4 else ''}"
        where = {"transform": ax.transAxes, "ha": "right", "va": "bottom", "parse_math": False}
        ax.text(0.98, 0.02, note, fontsize=style.SMALL_SIZE, color=style.GREY, **where)
    if any(isinstance(place, str) for place in places):
        rows = np.arange(len(places))
        ax.hlines(rows, paper, exact, color=style.LIGHT_GREY, zorder=1)
        for (values, name, colour, marker), size in zip(lines, (7, 3.5), strict=True):
            ax.plot(values, rows, marker, color=colour, markersize=size, label=name, clip_on=False)
        ax.set_yticks(rows, [str(place) for place in places], parse_math=False)
        ax.set(xlim=(0, 1.08 * ax.get_xlim()[1]), ylim=(len(rows) - 0.5, -0.5))
        style.finish(ax, r"largest shift weight $\bar w_s$")
    else:
        for values, name, colour, marker in lines:
            size = 3 if len(places) <= 25 else 0
            ax.plot(places, values, marker=marker, markersize=size, color=colour, label=name)
        ax.set_ylim(0, None)
        if label:
            style.count_along(ax.xaxis)
        style.finish(ax, label, r"largest shift weight $\bar w_s$")
    style.legend_above(ax)
    return ax
