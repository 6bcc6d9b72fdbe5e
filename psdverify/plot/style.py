"""The look that all plots share. Nothing here touches Matplotlib's global settings."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from psdverify.files import PathLike, atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK = "#CC79A7", "#56B4E9", "#000000"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)
GREY, LIGHT_GREY, PALE_BLUE = "#666666", "#CCCCCC", "#DCECF7"

#: Inches: one column of a two-column paper, and the width of both.
COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0
#: Points.
LABEL_SIZE, SMALL_SIZE = 9, 8

# Without dates, the same figure gives the same file.
_METADATA: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def axes(ax: Any = None, size: tuple[float, float] = (COLUMN_WIDTH, 2.6), **options: Any) -> Any:
    """``ax``, or else the axes of a new figure of ``size`` inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, dpi=150, layout="constrained").add_subplot(**options)


def finish(ax: Any, xlabel: str = "", ylabel: str = "") -> None:
    """Label the axes, at sizes that read well at column width, and drop the box around them."""
    ax.set_xlabel(xlabel, fontsize=LABEL_SIZE)
    ax.set_ylabel(ylabel, fontsize=LABEL_SIZE)
    ax.tick_params(labelsize=SMALL_SIZE)
    for axis in (ax.xaxis, ax.yaxis):
        axis.get_offset_text().set_fontsize(SMALL_SIZE)
    ax.spines[["top", "right"]].set_visible(False)


def legend(ax: Any, **options: Any) -> Any:
    """A small legend without a frame."""
    return ax.legend(**{"fontsize": SMALL_SIZE, "frameon": False, **options})


def legend_above(ax: Any) -> Any:
    """A legend in one row over the axes, where it can cover no data."""
    spacing = {"columnspacing": 1, "handlelength": 1.4, "borderaxespad": 0}
    return legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, **spacing)


def count_along(axis: Any) -> None:
    """Ticks at whole numbers only."""
    axis.get_major_locator().set_params(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])


def colour_bar(ax: Any, image: Any, label: str) -> Any:
    """A labelled scale, as high as the axes."""
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)))
    bar.set_label(label, fontsize=LABEL_SIZE)
    bar.ax.tick_params(labelsize=SMALL_SIZE)
    return bar


def figure_format(path: PathLike) -> str:
    """``"png"``, ``"pdf"``, ``"svg"`` or ``"pgf"``, from the file's name."""
    if (suffix := Path(path).suffix.lower().removeprefix(".")) not in (*_METADATA, "pgf"):
        raise ValueError(f"cannot draw to {path}: the name must end in .png, .pdf, .svg or .pgf")
    return suffix


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure for print, atomically, as PNG, PDF, SVG or PGF. PGF needs LaTeX."""
    from matplotlib import rc_context

    if (kind := figure_format(path)) == "pgf":
        from psdverify.plot.pgf import save_pgf

        return save_pgf(figure, Path(path))
    # Publishers refuse Type 3 fonts, Matplotlib's default.
    settings: Any = {"pdf.fonttype": 42, "svg.hashsalt": "psdverify"}
    with atomic_path(path) as scratch, rc_context(settings):
        figure.savefig(scratch, format=kind, dpi=300, metadata=_METADATA[kind])
