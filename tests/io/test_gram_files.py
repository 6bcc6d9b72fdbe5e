import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.datasets import load_svmlight_file

from psdverify import io

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(arrays(np.float64, array_shapes(min_dims=2, max_dims=2), elements=FINITE))
def test_every_format_reads_back_exactly(tmp_path_factory, matrix):
    folder = tmp_path_factory.mktemp("gram")
    labels = np.arange(len(matrix)) - 0.5
    for suffix in ("npy", "csv", "TSV"):
        io.write_gram(folder / f"K.{suffix}", np.asfortranarray(matrix))
    io.write_gram(folder / "K.libsvm", np.asfortranarray(matrix.clip(-3e38, 3e38)), labels=labels)
    assert np.array_equal(np.load(folder / "K.npy"), matrix)
    assert np.array_equal(np.loadtxt(folder / "K.csv", delimiter=",", ndmin=2), matrix)
    assert np.array_equal(np.loadtxt(folder / "K.TSV", delimiter="\t", ndmin=2), matrix)
    read, read_labels = load_svmlight_file(folder / "K.libsvm", zero_based=True)
    assert np.array_equal(read.toarray(), np.c_[1 : len(matrix) + 1, matrix.clip(-3e38, 3e38)])
    assert np.array_equal(read_labels, labels)


def test_libsvm_keeps_zeros_which_its_reader_counts_on(tmp_path):
    io.write_gram(tmp_path / "K.svm", [[2, 0], [0, 3]], labels=["+1", -1])
    assert (tmp_path / "K.svm").read_text() == "1 0:1 1:2.0 2:0.0\n-1 0:2 1:0.0 2:3.0\n"


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    risky = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "007", "1E5", "SEPT2", "March 1", "true"]
    plain = ['say "a", b', "Größe", "marker1", ""]
    io.write_gram(tmp_path / "K.csv", np.eye(14), names=risky + plain)
    with (tmp_path / "K.csv").open(encoding="utf-8", newline="") as file:
        top, *rows = csv.reader(file)
    assert top[1:] == [row[0] for row in rows] == ["'" + name for name in risky] + plain
    assert np.array_equal(np.array([row[1:] for row in rows], float), np.eye(14))


@pytest.mark.parametrize(
    ("name", "matrix", "options", "message"),
    [
        ("K.xlsx", [[1]], {}, "cannot tell the format"),
        ("K.csv", [[1]], {"format": "xml"}, "format must be"),
        ("K.csv", [1], {}, "two-dimensional"),
        ("K.npy", [[1, np.nan]], {}, r"matrix\[0, 1\] is nan"),
        ("K.csv", [[1, 2]], {"names": ["a"]}, "column_names has 1"),
        ("K.libsvm", [[1]], {"labels": ["EI"]}, "only numbers"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, name, matrix, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        io.write_gram(tmp_path / name, matrix, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_libsvm_holds_single_precision(tmp_path):
    with pytest.raises(ValueError, match="single precision"):
        io.write_gram(tmp_path / "K.libsvm", [[1, 0], [0, -1e50]])
    assert not list(tmp_path.iterdir())
