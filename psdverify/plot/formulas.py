"""Where in the range of its parameters a formula is proved, refuted or open."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from psdverify.plot import style

if TYPE_CHECKING:
    from psdverify.formulas.admissible import Admissible

#: For each status, its name, the colour of an area, and that of a line or a point.
_LOOKS = {
    "psd": ("proved", "#9CCBEA", style.BLUE),
    "not_psd": ("refuted", "#FBE3D0", style.VERMILION),
    "undecided": ("open", style.GREY, style.GREY),
}
_LABEL_ROOM = 0.1  # A share of the range.


def admissible(found: Admissible, ax: Any = None) -> Any:
    """The result of ``psdverify.admissible``: a bar for one parameter, or a region for two.

    A dot or a line marks values on a border, in the colour of their own verdict.
    """
    if not hasattr(found, "cells"):
        raise TypeError("plot.admissible draws the result of psdverify.admissible(...)")
    is_bar = len(found.parameters) == 1
    ax = style.axes(ax, (style.COLUMN_WIDTH, 1.2 if is_bar else 3.0))
    _draw_areas(ax, found)
    (_draw_points if is_bar else _draw_lines)(ax, found)
    ax.set(xlim=found.ranges[0], ylim=(0, 1) if is_bar else found.ranges[1])
    style.finish(ax, *found.parameters)
    if is_bar:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
    style.legend_above(ax)
    return ax


def _draw_areas(ax: Any, found: Admissible) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    for status, (name, fill, _) in _LOOKS.items():
        boxes = ((*one.bounds, (0, 1))[:2] for one in found.cells if one.status == status)
        outlines = [
            Path([(a, c), (b, c), (b, d), (a, d), (a, c)], closed=True) for (a, b), (c, d) in boxes
        ]
        if outlines:  # As one path, so that no seam shows between the cells.
            whole = Path.make_compound_path(*outlines)
            ax.add_patch(PathPatch(whole, facecolor=fill, linewidth=0, label=name))


def _borders(cell: Any, found: Admissible) -> set[tuple[tuple[float, float], ...]]:
    """The parts of a point or a line that touch a cell with another verdict."""
    if all(low < high for low, high in cell.bounds):
        return set()
    parts = set()
    for other in (other for other in found.cells if other.status != cell.status):
        sides = list(zip(cell.bounds, other.bounds, strict=True))
        if all(c <= a <= d if a == b else c < b and a < d for (a, b), (c, d) in sides):
            parts.add(tuple((max(a, c), min(b, d)) for (a, b), (c, d) in sides))
    return parts


def _draw_points(ax: Any, found: Admissible) -> None:
    """The exact value is written over a dot, unless it ends an open part or lacks the room."""
    from sympy import latex

    low, high = found.ranges[0]
    unsure = {end for one in found.cells if one.status == "undecided" for end in one.bounds[0]}
    last = -math.inf
    for cell in (cell for cell in found.cells if _borders(cell, found)):
        place = cell.bounds[0][0]
        ax.plot(place, 0.25, "o", color=_LOOKS[cell.status][2], markersize=4, clip_on=False)
        if place not in unsure and place - last > _LABEL_ROOM * (high - low):
            (value,) = cell.region
            text = latex(value, fold_short_frac=True)
            ax.text(place, 0.62, f"${text}$", ha="center", va="center", fontsize=style.SMALL_SIZE)
            last = place


def _draw_lines(ax: Any, found: Admissible) -> None:
    for cell in found.cells:
        is_point = all(low == high for low, high in cell.bounds)
        look = {"marker": "o" * is_point, "markersize": 2, "solid_capstyle": "butt"}
        for part in sorted(_borders(cell, found)):
            ax.plot(*part, color=_LOOKS[cell.status][2], linewidth=1.2, clip_on=False, **look)
