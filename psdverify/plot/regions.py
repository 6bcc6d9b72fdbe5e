"""Draws an admissible region beside the sufficient conditions."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.polytopes import hull
from psdverify.plot import style
from psdverify.terms.numerals import show_number
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.region import CONDITION_NAMES, Region

# Dashes as well as colours tell the outlines apart, for print in grey.
_OUTLINES: dict[str, tuple[str, str, Any]] = {
    "every_length": ("Every length", style.BLACK, (0, (1, 1.5))),
    "theorem2": (r"Theorem 2, $b^{(s)}$", style.VERMILION, "solid"),
    "dominance": ("Diagonal dominance", style.GREEN, (0, (4, 2))),
    "theorem2_corollary1": ("Theorem 2, Cor. 1", style.ORANGE, (0, (5, 1.5, 1, 1.5))),
    "corollary2": ("Corollary 2", style.PURPLE, (0, (2, 1))),
}
_POINTS = {"psd": ("PSD", "o"), "not_psd": ("not PSD", "X"), "undecided": ("undecided", "s")}
_SIZES = {1: (style.COLUMN_WIDTH, 2.1), 2: (style.COLUMN_WIDTH, 3.6), 3: (style.COLUMN_WIDTH, 3.7)}
_FARTHEST = 1e300
_LIGHT = np.array([-0.36, -0.48, 0.8])


def region(
    region: Region, point: Any = None, ax: Any = None, *, conditions: Iterable[str] | None = None
) -> Any:
    """Draw the region, and mark ``point`` with its verdict. Returns the axes.

    ``point`` is one weight for each shift, a mapping, or ``Weights``. ``conditions`` picks among
    the keys of ``region.conditions``. Three shifts need axes with ``projection="3d"``.
    """
    if not isinstance(region, Region):
        raise TypeError(f"region must come from psdverify.region(...), not {region!r:.40}")
    dimension = len(region.shifts)
    if ax is not None and (ax.name == "3d") != (dimension == 3):
        raise ValueError('ax needs projection="3d" for three shifts, and only then')
    shapes = _chosen(region, conditions)
    marked = np.empty((0, dimension))
    if point is not None:
        weights = region.weights_at(point)
        values = [weights.shifts[shift] for shift in region.shifts]
        if max(map(abs, values)) > _FARTHEST:
            raise ValueError(f"point is too far away to draw: the limit is {_FARTHEST:.0e}")
        marked = np.array([values], dtype=np.float64)
    limits = _limits(np.vstack([region.outer, marked, *shapes.values()]))
    # An unbounded shape runs off the page; in space it is cut at the walls.
    reach = limits + (dimension < 3) * np.ptp(limits, axis=0) * [[-1], [1]]
    inner = np.clip(region.inner, *reach)
    shapes = {name: np.clip(vertices, *reach) for name, vertices in shapes.items()}

    ax = style.axes(ax, _SIZES[dimension], **({"projection": "3d"} if dimension == 3 else {}))
    names = [_symbol(shift).join("$$") for shift in region.shifts]
    (_draw_intervals, _draw_polygons, _draw_solids)[dimension - 1](ax, region, inner, shapes, names)
    ax.set(**{f"{axis}lim": ends for axis, ends in zip("xyz", limits.T, strict=False)})
    if point is not None:
        word, marker = _POINTS[decide_weights(weights).status]
        label = f"({_short(*values)}): {word}"
        if dimension == 1:
            label = f"{names[0]} = {_short(values[0])}: {word}"
            ax.axvline(marked[0, 0], color=style.BLACK, linewidth=1, label=label)
        else:
            look = {"color": style.BLACK, "markeredgecolor": "white", "markeredgewidth": 0.5}
            ax.plot(*marked.T, marker, markersize=7, zorder=10, label=label, **look)
    if len(inner) == 0 and dimension > 1:
        note = "No weights are admissible" if region.is_empty else "No weights are proved PSD"
        centred = {"ha": "center", "va": "center", "fontsize": style.LABEL_SIZE}
        ax.annotate(note, (0.5, 0.7), xycoords="axes fraction", **centred)
    _legend_below(ax, _setting(region), 0.0 if dimension == 3 else 0.42)
    return ax


def _chosen(region: Region, names: Iterable[str] | None) -> dict[str, Floats]:
    wanted = set(CONDITION_NAMES if names is None else [names] if isinstance(names, str) else names)
    if unknown := wanted - CONDITION_NAMES.keys():
        raise ValueError(f"unknown condition {unknown.pop()!r}: use {', '.join(CONDITION_NAMES)}")
    if len(region.shifts) == 3:  # One curved solid just inside another cannot be read.
        wanted.discard("every_length")
    known = region.conditions if wanted else {}
    return {name: shape for name, shape in known.items() if name in wanted and len(shape)}


def _limits(points: Floats) -> Floats:
    """The least and the greatest value to show on each axis."""
    limits = np.tile([[-1.0], [1.0]], points.shape[1])
    for ends, values in zip(limits.T, points.T, strict=True):
        shown = values[np.isfinite(values)]
        if len(shown) and np.ptp(shown) > 1e-4 * np.abs(shown).max() and len(shown) == len(values):
            ends[:] = shown.min(), shown.max()
        elif len(shown):
            ends *= max(1, 1.5 * np.abs(shown).max())
    padded: Floats = limits + np.ptp(limits, axis=0) * [[-0.06], [0.06]]
    return padded


def _short(*numbers: Fraction) -> str:
    """Decimals if all are short as decimals; else short fractions, or four digits."""
    decimal = all(10**4 % number.denominator == 0 and abs(number) < 10**4 for number in numbers)
    return ", ".join(show_number(float(x) if decimal else x, 4) for x in numbers).replace("-", "−")


def _symbol(shift: int) -> str:
    return rf"\bar{{w}}_{{{shift}}}"


def _setting(region: Region) -> str:
    length, held = region.weights.length, region.weights.shifts
    parts = ["every length" if length is None else f"$L$ = {length}"]
    if len(held) > 2:
        return f"{parts[0]}, {len(held)} other shifts held fixed"
    return ", ".join(parts + [f"${_symbol(s)}$ = {_short(w)}" for s, w in held.items()])


def _distinct(shapes: dict[str, Floats]) -> list[tuple[Floats, dict[str, Any]]]:
    """Each outline once, with its look, and labelled with all the conditions that give it."""
    outlines: list[tuple[Floats, dict[str, Any]]] = []
    for name, vertices in shapes.items():
        label, colour, dashes = _OUTLINES[name]
        for other, look in outlines:
            gaps = np.abs(other[:, None] - vertices) <= 1e-9 * np.abs(other).max(axis=0)
            if gaps.all(axis=2).any(axis=0).all() and gaps.all(axis=2).any(axis=1).all():
                look["label"] += f"\n= {label}"
                break
        else:
            look = {"label": label, "color": colour, "linestyle": dashes, "linewidth": 1.1}
            outlines.append((vertices, look))
    return outlines


def _draw_intervals(
    ax: Any, region: Region, inner: Floats, shapes: dict[str, Floats], names: list[str]
) -> None:
    rows = [("Admissible", style.BLUE, inner)]
    rows += [(*_OUTLINES[name][:2], vertices) for name, vertices in shapes.items()]
    for row, (_, colour, ends) in enumerate(rows):
        look = {"linewidth": 3.5, "solid_capstyle": "butt", "marker": "|", "markersize": 7}
        ax.plot(ends[:, 0], np.full(len(ends), row), color=colour, **look)
    if len(inner) == 0:
        note = "none" if region.is_empty else "none proved"
        centred = {"ha": "center", "va": "center", "fontsize": style.SMALL_SIZE}
        ax.text(0.5, 0, note, transform=ax.get_yaxis_transform(), **centred)
    ax.set_yticks(range(len(rows)), [row[0] for row in rows])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    style.finish(ax, names[0])
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)


def _draw_polygons(
    ax: Any, region: Region, inner: Floats, shapes: dict[str, Floats], names: list[str]
) -> None:
    for line in (ax.axhline, ax.axvline):
        line(0, color=style.LIGHT_GREY, linewidth=0.5, zorder=1.5)
    if len(inner) > 2:
        look = {"facecolor": style.PALE_BLUE, "edgecolor": style.BLUE, "linewidth": 1.4}
        ax.fill(*inner.T, label="Admissible", **look)
    elif len(inner):
        ax.plot(*inner.T, "o-", color=style.BLUE, linewidth=3, markersize=5, label="Admissible")
    for vertices, look in _distinct(shapes):
        ax.plot(*np.vstack([vertices, vertices[:1]]).T, **look)
    style.finish(ax, *names)


def _draw_solids(
    ax: Any, region: Region, inner: Floats, shapes: dict[str, Floats], names: list[str]
) -> None:
    from matplotlib.colors import to_rgb
    from matplotlib.ticker import MaxNLocator
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    ax.computed_zorder = False
    if (surface := _surface(inner)) is not None:
        # Opaque and pale, with the outlines on top: translucent slivers would show as streaks.
        shade = 0.33 - 0.27 * surface.equations[:, :3] @ _LIGHT
        colours = 1 - shade[:, None] * (1 - np.array(to_rgb(style.BLUE)))
        look = {"facecolors": colours, "edgecolors": colours, "linewidth": 0.3}
        ax.add_collection3d(Poly3DCollection(inner[surface.simplices], **look))
        ax.plot([], [], [], "s", color=style.BLUE, alpha=0.3, markersize=8, label="Admissible")
    elif len(inner):
        ax.plot(*_edges(inner).T, color=style.BLUE, linewidth=2.5, marker=".", label="Admissible")
    for vertices, look in _distinct(shapes):
        ax.plot(*_edges(vertices).T, **look)
    for axis, name in zip((ax.xaxis, ax.yaxis, ax.zaxis), names, strict=True):
        axis.set_label_text(name, fontsize=style.LABEL_SIZE)
        axis.set_rotate_label(False)
        axis.set_major_locator(MaxNLocator(4))
        axis.set_tick_params(labelsize=style.SMALL_SIZE, pad=2 if axis is ax.zaxis else -1)
        axis.labelpad = 3 if axis is ax.zaxis else 1
        axis.pane.set(facecolor="none", edgecolor=style.GREY, linewidth=0.4)
    ax.grid(False)
    ax.set_anchor("S")  # Keeps the legend below it on the page.
    ax.view_init(elev=20, azim=-62)
    ax.set_box_aspect((1, 1, 0.9), zoom=0.8)


def _surface(vertices: Floats) -> Any:
    """The triangulated hull of a solid, stretched to be round; None for a flat shape."""
    from scipy.spatial import ConvexHull

    if len(vertices) < 4 or not np.ptp(vertices, axis=0).all():
        return None
    unit = (vertices - vertices.mean(axis=0)) / np.ptp(vertices, axis=0)
    return ConvexHull(unit) if hull(unit)[1] else None


def _edges(vertices: Floats) -> Floats:
    """One line, broken by NaN, along every edge between two faces."""
    if (surface := _surface(vertices)) is None:
        return np.vstack([vertices, vertices[:1]])
    pieces = []
    for face, neighbours in enumerate(surface.neighbors):
        for corner, other in enumerate(neighbours):
            if other > face and not np.allclose(surface.equations[face], surface.equations[other]):
                pieces += [*vertices[np.delete(surface.simplices[face], corner)], [np.nan] * 3]
    return np.array(pieces)


def _legend_below(ax: Any, title: str, inches: float) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.transforms import ScaledTranslation

    below = ax.transAxes + ScaledTranslation(0, -inches, ax.figure.dpi_scale_trans)
    handles, labels = ax.get_legend_handles_labels()
    blank = Line2D([], [], linestyle="none")
    if not handles:
        centred = {"ha": "center", "va": "top", "fontsize": style.SMALL_SIZE}
        ax.annotate(title, (0.5, 0), xycoords=below, annotation_clip=False, **centred)
        return
    # A line of text an entry, so that the two columns align; no label is split between them.
    groups = [
        [(handle if row == 0 else blank, line) for row, line in enumerate(label.split("\n"))]
        for handle, label in zip(handles, labels, strict=True)
    ]
    splits = ([[*chain(*groups[:k])], [*chain(*groups[k:])]] for k in range(len(groups), 0, -1))
    columns = [column for column in min(splits, key=lambda two: max(map(len, two))) if column]
    height = max(map(len, columns))
    entries = chain(*(column + [(blank, "")] * (height - len(column)) for column in columns))
    handles, labels = zip(*entries, strict=True)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    spacing = {"columnspacing": 1, "handlelength": 1.7, "handletextpad": 0.5, "borderpad": 0.1}
    heading = {"title": title, "title_fontsize": style.SMALL_SIZE}
    content = {"handles": handles, "labels": labels, "ncols": len(columns)}
    style.legend(ax, **content, **place, **spacing, **heading)
