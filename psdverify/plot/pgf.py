"""Saves a figure as PGF: drawing commands that LaTeX sets in the fonts of the paper."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matplotlib import rc_context, rcParams
from matplotlib.backends.backend_pgf import LatexError
from matplotlib.figure import Figure
from matplotlib.text import Text

from psdverify.files import atomic_path

_ENGINES = ("pdflatex", "xelatex", "lualatex")
# Tick labels use this macro, which Matplotlib leaves to the document to define.
_MACRO = rb"\providecommand{\mathdefault}[1]{#1}%" + b"\n"
# Matplotlib itself escapes %.
_LITERAL = str.maketrans(
    {character: f"\\{character}" for character in "{}$&#_"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


def save_pgf(figure: Figure, path: Path) -> None:
    """Write the commands, and beside them a PNG file for each image in the figure."""
    chosen = rcParams["pgf.texsystem"]
    if (engine := next(filter(shutil.which, (chosen, *_ENGINES)), None)) is None:
        raise ValueError(
            f"cannot draw to {path}: PGF needs LaTeX to measure the text. Install pdflatex, or "
            "save as .pdf"
        )
    settings: Any = {"pgf.texsystem": engine, "pgf.rcfonts": False}
    with TemporaryDirectory() as folder, rc_context(settings), _plain_text_escaped(figure):
        try:
            # Under its final name, which the names of the images are made from.
            figure.savefig(Path(folder, path.name), format="pgf", dpi=300)
        except (LatexError, ValueError) as error:
            raise ValueError(f"cannot draw to {path}, as {engine} failed: {error!s:.400}") from None
        for image in Path(folder).glob("*.png"):
            with atomic_path(path.with_name(image.name)) as scratch:
                shutil.copyfile(image, scratch)
        with atomic_path(path) as scratch:
            scratch.write_bytes(_MACRO + Path(folder, path.name).read_bytes())


@contextmanager
def _plain_text_escaped(figure: Figure) -> Iterator[None]:
    """Labels that are marked as plain text, as users' names are, must not run as LaTeX."""
    plain = {text: text.get_text() for text in figure.findobj(Text) if not text.get_parse_math()}
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    # A tick takes its text from the formatter again on every draw.
    formatters = {
        axis: axis.get_major_formatter()
        for axis in axes
        if any(tick.label1 in plain for tick in axis.majorTicks)
    }
    try:
        for text, words in plain.items():
            text.set_text(words.translate(_LITERAL))
        for axis, formatter in formatters.items():
            axis.set_major_formatter(lambda *place, f=formatter: f(*place).translate(_LITERAL))
        yield
    finally:
        for text, words in plain.items():
            text.set_text(words)
        for axis, formatter in formatters.items():
            axis.set_major_formatter(formatter)
