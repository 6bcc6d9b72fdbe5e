"""Reading FASTA and writing Gram files, against Biopython, NumPy and scikit-learn."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from Bio import SeqIO
from Bio.SeqIO.FastaIO import SimpleFastaParser
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from benchmarks.timing import Row, compare, print_table
from psdverify import datasets, io, kernels


def _reading(path: Path) -> Iterator[Row]:
    strings = datasets.load_splice().sequences * 10
    path.write_text("".join(f">s{i}\n{x}\n{x}\n{x}\n{x[:20]}\n" for i, x in enumerate(strings)))

    def records() -> list[tuple[str, str]]:
        return [(r.description, str(r.seq).upper()) for r in SeqIO.parse(path, "fasta")]

    def pairs() -> list[tuple[str, str]]:
        with path.open() as file:
            return [(header, x.upper()) for header, x in SimpleFastaParser(file)]

    ours = io.read_fasta(path)
    assert list(zip(ours.headers, ours.sequences, strict=True)) == records() == pairs()
    job = f"read FASTA, {len(strings):,} × 200"
    yield compare(job, "Bio.SeqIO.parse", records, lambda: io.read_fasta(path), 2)
    yield compare(job, "SimpleFastaParser", pairs, lambda: io.read_fasta(path), 2)


def _writing(theirs: Path, ours: Path) -> Iterator[Row]:
    matrix = kernels.WeightedDegree(8).normalized()(datasets.load_splice().sequences[:1000])
    yield compare(
        "write CSV, 1000 × 1000",
        "numpy.savetxt",
        lambda: np.savetxt(theirs, matrix, "%.17g", ","),
        lambda: io.write_gram(ours, matrix, format="csv"),
        2,
    )
    assert np.array_equal(*(np.loadtxt(path, delimiter=",") for path in (theirs, ours)))
    numbered = np.c_[1:1001, matrix]
    yield compare(
        "write LIBSVM, 1000 × 1000",
        "dump_svmlight_file",
        lambda: dump_svmlight_file(numbered, np.zeros(1000), str(theirs)),
        lambda: io.write_gram(ours, matrix, format="libsvm"),
        2,
    )
    read = (load_svmlight_file(path)[0].toarray() for path in (theirs, ours))
    np.testing.assert_allclose(*read, rtol=1e-14)


def rows() -> Iterator[Row]:
    """Each job, side by side."""
    with TemporaryDirectory() as folder:
        yield from _reading(Path(folder, "x.fasta"))
        yield from _writing(Path(folder, "theirs"), Path(folder, "ours"))


if __name__ == "__main__":
    print_table(rows())
