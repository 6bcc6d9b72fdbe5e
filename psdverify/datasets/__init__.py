"""Data that ships with the package, for examples and tests."""

from __future__ import annotations

import gzip
from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

__all__ = ["Dataset", "load_splice"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled sequences, with their authors and licence in ``credit``."""

    sequences: list[str] = field(repr=False)
    labels: NDArray[np.str_]
    credit: str


def load_splice() -> Dataset:
    """The UCI splice set: 3190 windows of 60 nucleotides from primate genes.

    The label says what lies between positions 30 and 31: ``"EI"`` an exon-intron boundary (a
    donor), ``"IE"`` an intron-exon boundary (an acceptor), ``"N"`` neither. The rows come in runs
    of one class, so shuffle before you split them.
    """
    folder = files(__name__)
    cells = gzip.decompress((folder / "splice.tsv.gz").read_bytes()).decode().split()
    return Dataset(cells[1::2], np.array(cells[::2]), (folder / "splice.txt").read_text("utf-8"))
