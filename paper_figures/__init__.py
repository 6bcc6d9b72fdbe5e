"""A script a figure. ``python -m paper_figures`` rebuilds them all."""

from pathlib import Path

from matplotlib.figure import Figure

from psdverify import plot


def publish(figure: Figure, script: str) -> None:
    """Write the figure beside its script, for the screen and for print."""
    for suffix in (".png", ".pdf"):
        plot.save(figure, Path(script).with_suffix(suffix))
