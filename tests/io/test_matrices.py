from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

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
        "2\n0.1\t3\n",
        "2 0.1\n3\n",
        "2,0.1\n,3\n",
        '"","a","b"\n"a",2,NA\n"b",0.1,3\n',
        "Covariances\n,a,b\na,2,0.1\nb,,3\n",
        "V1\tV2\n1\t2\t0.1\n2\t0.1\t3\n",
        '"","X1M","X1Y"\n"1M",2,0.1\n"1Y",0.1,3\n',
        "tenor,1M,1Y\n1M,2,0.1\n1Y,0.1,3\n",
        ",0.25,0.5\n0.25,2,\n0.5,0.1,3\n",
        "2019,2020\n2,0.1\n0.1,3\n",
        "2,0.1 # first\n0.1,3\n",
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
        ("nan,nan,nan\nnan,1,0.5\nnan,0.5,1\n", "line 1, value 1"),
        (",0.9,0.2\n0.9,1,0.5\n0.2,0.5,1\n", "labels or entries"),
        ("1,x,y\n2,1,0\n3,0,1\n", "2 rows of 3"),
        (",a,b,c\na,,,\nb,0.5,,\nc,0.2,0.5,\n", "with its diagonal"),
        ("1,,0.5\n0.2,1,\n0.5,0.1,1\n", "line 2"),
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


@pytest.mark.parametrize("labels", [[1, 5, 10], [0.25, 0.5, 1.0], ["1M", "3M", "10Y"], [7, "a", 9]])
@pytest.mark.parametrize("name", [None, "tenor"])
@pytest.mark.parametrize("options", [{}, {"index": False}, {"index_label": False}, {"sep": "\t"}])
@pytest.mark.parametrize("kept", [np.ones((3, 3)), np.tri(3), np.tri(3).T])
def test_frames_as_pandas_writes_them(read, labels, name, options, kept):
    matrix = np.array([[4, 1, 2], [1, 5, 3], [2, 3, 6]])
    frame = pd.DataFrame(matrix, pd.Index(labels, name=name), labels).where(kept > 0)
    found = read(frame.to_csv(**options))
    assert (found.tolist(), found.labels) == (matrix.tolist(), [*map(str, labels)])


def test_equal_places_are_rounded_and_short_decimals_are_exact(read):
    assert verify(read("0.0002,0.0005\n0.0005,0.0012\n")).status == "undecided"
    assert verify(read("0.002,0.005\n0.005,0.012\n")).status == "not_psd"
    assert verify(read("1.0000,1.0100\n1.0100,1.0000\n")).status == "not_psd"


@pytest.mark.parametrize("form", [np.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("matrix", [[[4, 1], [1, 9]], [[4, 0.5], [0.25, 9]], [[4, 1j], [-1j, 9]]])
def test_matrix_market_and_npz_files(tmp_path, form, matrix):
    scipy.io.mmwrite(tmp_path / "m.mtx", stored := form(np.array(matrix)))
    (tmp_path / "m.txt").write_text((tmp_path / "m.mtx").read_text())
    if form is np.array:
        np.savez(tmp_path / "m.npz", names=["a", "b"], gram=stored)
    else:
        scipy.sparse.save_npz(tmp_path / "m.npz", stored)
    for name in "m.mtx", "m.txt", "m.npz":
        found = read_matrix(tmp_path / name)
        assert (found if form is np.array else found.toarray()).tolist() == matrix


@pytest.mark.parametrize(
    "rest",
    [
        "coordinate real symmetric\n2 2 3\n1 1 4\n1 2 1\n2 1 1\n",
        "coordinate real general\n2 2 2\n1 1 4\n",
        "coordinate real general\n2 2 1\n1 3 4\n",
        "coordinate real general\n2 3 1\n1 1 4\n",
        "coordinate real general\n2 2 99999999999\n1 1 4\n",
        "array real general\n19000 19000\n1\n",
        "nonsense",
    ],
)
def test_damaged_matrix_market_files(read, rest):
    with pytest.raises(ValueError, match="Matrix Market"):
        read(f"%%MatrixMarket matrix {rest}")


def test_npz_files_hold_one_matrix_and_no_pickles(tmp_path):
    np.savez(path := tmp_path / "m.npz", a=np.eye(2), b=np.eye(3))
    with pytest.raises(ValueError, match=r"holds 2 \(a, b\)"):
        read_matrix(path)
    np.savez(path, np.array([[Fraction(1)]]))
    with pytest.raises(ValueError, match="plain numbers"):
        read_matrix(path)
    np.savez(path, format="csr", shape=[1, 1], data=[1.0], indices=[99], indptr=[0, 1])
    with pytest.raises(ValueError, match="indices"):
        read_matrix(path)
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(ValueError, match=r"whole \.npz"):
        read_matrix(path)


@pytest.mark.parametrize(
    ("field", "entry"), [("real", "0,5"), ("real", "5D-1"), ("real", "1/2"), ("integer", "0.5")]
)
def test_a_matrix_market_number_is_never_cut_short(read, field, entry):
    with pytest.raises(ValueError, match=f"the line '{entry}' does not hold plain {field}"):
        read(f"%%MatrixMarket matrix array {field} symmetric\n% a, b\n2 2\n1\n{entry}\n1\n")


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\nb,0.5,,\nc,0.25,0.1,\n",
        ",a,b\nb,0.5,\nc,0.25,0.1\n",
        ",A,B\nb,0.5,1\na,1,0.5\n",
    ],
)
def test_labels_that_do_not_meet_on_the_diagonal(read, text):
    with pytest.raises(ValueError, match="'b' do not meet on the diagonal"):
        read(text)


def test_a_remark_in_the_first_entry_does_not_turn_a_row_into_labels(read):
    with pytest.raises(ValueError, match="starts with 'about 1'"):
        read("about 1,0.5,0.25\n0.5,1,0.1\n0.25,0.1,1\n")
