from fractions import Fraction

import numpy as np
import pytest

from psdverify import verify
from psdverify.io import read_matrix, write_gram

POINTS = np.linspace(0, 2, 30)
SINGULAR = np.exp(-(np.subtract.outer(POINTS, POINTS) ** 2))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return read_matrix(tmp_path / "m.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "2,0.1\n0.1,3\n",
        "Gram matrix of run 3\n\n2 1/10\n1e-1 3\n",
        "2;0,1\n0,1;3\n",
        "2 0,1\n0,1 3\n",
        "a,b\n2,0.1\n0.1,3\n",
        ",position,weight\nposition,2,0.1\nweight,0.1,3\n",
        "0,1\n2,0.1\n0.1,3\n",
        ",0,1\n0,2,0.1\n1,0.1,3\n",
        ',"a, b",c\n"a, b",2,0.1\nc,0.1,3\n',
        "id,1abc,2xyz\n1abc,2,0.1\n2xyz,0.1,3\n",
        ",1abc,seq\n1abc,2,0.1\nseq,0.1,3\n",
        '"V1" "V2"\n"1" 2 0.1\n"2" 0.1 3\n',
        "x\t2\t0.1\ny\t0.1\t3\n",
    ],
)
def test_tables_are_read_exactly(read, text):
    assert read(text).tolist() == [[2, Fraction(1, 10)], [Fraction(1, 10), 3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n2,5,6\n", "not square"),
        (",a,b\na,1,0\nb,0,1\nTotal,1,1\n", "3 rows of 2"),
        ("1,2\n2,nan\n", "line 2, value 2.*'nan'"),
        ("nan,2\n2,1\n", "line 1, value 1"),
        ("abc,2\n2,1\n", "line 1, value 1"),
        (",2,2\n2,9,1\n2,1,9\n", "line 1, value 1"),
        ("1,2,3\n2,5\n3,1,9\n", "line 2"),
        (",a,b\nb,1,2\na,2,1\n", "different orders"),
        ("a,b\n1,0,9\n2,1,1\n", "2 rows of 3"),
    ],
)
def test_bad_tables(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("style", ["%.18e", "%.15g", "%.6f", "%.5g", "%.8e"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_printing_raises_no_false_alarm_and_hides_no_defect(tmp_path, style, dtype):
    np.savetxt(path := tmp_path / "m.txt", SINGULAR.astype(dtype), style)
    assert verify(read_matrix(path)).status == "psd"
    assert verify(read_matrix(path), tolerance=0).status == "not_psd"
    np.savetxt(path, (SINGULAR - 0.005 * np.eye(30)).astype(dtype), style)
    assert verify(read_matrix(path)).status == "not_psd"


def test_typed_decimals_mean_what_they_say(read):
    assert verify(read("1,1.000001\n1.000001,1\n")).status == "not_psd"
    assert verify(read("1,0.9,0.7\n0.9,1,0.3\n0.7,0.3,1\n")).status == "not_psd"
    assert verify(read("0.01,0.03\n0.03,0.09\n")).status == "psd"


def test_no_tolerance_decides_the_decimals_and_not_their_floats(read):
    thousandths = [123, 457, 891]
    text = "\n".join(",".join(f"0.{a * b:06}" for b in thousandths) for a in thousandths)
    assert verify(read(text), tolerance=0).status == "psd"


@pytest.mark.parametrize("name", ["K.csv", "K.tsv", "K.npy"])
@pytest.mark.parametrize(
    "names", [None, ["a b", "=c", 'd,"e"'], ["7", "3", "5"], ["#1", "NA", "1abc"], ["x", "x", "x"]]
)
def test_gram_files_read_back(tmp_path, name, names):
    gram = SINGULAR[:3, :3]
    write_gram(tmp_path / name, gram, **({} if name == "K.npy" else {"names": names}))
    assert (read_matrix(tmp_path / name) == gram).all()


def test_npy_files_hold_no_pickles_and_are_whole(tmp_path):
    np.save(path := tmp_path / "m.npy", np.array([[Fraction(1)]]))
    with pytest.raises(ValueError, match="plain numbers"):
        read_matrix(path)
    np.save(path, np.eye(9))
    for length in (200, 40, 0):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(ValueError, match=r"whole \.npy"):
            read_matrix(path)


def test_the_printing_of_many_rows_hides_no_defect_in_two(tmp_path):
    matrix = np.eye(500)
    matrix[0, 1] = matrix[1, 0] = 1.02
    np.savetxt(path := tmp_path / "m.csv", matrix + 1e-5 * np.diag(range(500)), "%.4e", ",")
    verdict = verify(read_matrix(path))
    assert verdict.status == "not_psd" and 0 < verdict.details["tolerance"] < 2e-4
