from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from psdverify import Weights
from psdverify.io import read_weights, write_weights

COLUMN = Weights(["0.5", "1", "0.1"])


@pytest.fixture
def read(tmp_path):
    def read(text, name="w.csv", column=None):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_weights(tmp_path / name, column)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n0.1\n",
        "Weights for run 3\n\nweight\n0.5 # the start\n\n1\n1e-1",
        "3 position weights\n1/2\n1\n.1\n",
        '"x"\n"0.5"\n"1"\n"0.1"\n',
        "0,5\n1\n0,1\n",
        "weight\n0,5\n1,0\n0,1\n",
        "0.5, 1, 0.1",
        "0.5 1 0.1",
        "0,5;1;0,1",
        "weights,0.5,1,0.1",
        "Position weights\n0.5 1 0.1",
        "a,0.5\nb,1\nc,0.1",
        '"position","weight"\n"1",7,0.5\n"2",8,1\n"3",9,0.1\n',
        "w1,w2,w3\n0.5,1,0.1",
        "1,0.5\n2,1\n3,0.1\n",
        "Run 3,\n,\nPosition,Weight\n1,0.5\n2,1\n3,0.1\n",
        "weight;position\n0,5;-1\n1;1\n0,1;2\n",
        ",0\n0,0.5\n1,1\n2,0.1\n",
        '"","x"\n"1",0.5\n"2",1\n"3",0.1\n',
        ",,\n,pos,score\n,7,0.5\n,8,1\n,9,0.1\n",
        "position\tbase\tweight\n1\tA\t0.5\n2\tC\t1\n3\tG\t0.1\n",
        "position,weight,note\n1,0.5,\n2,1,peak\n3,0.1,\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == COLUMN


@pytest.mark.parametrize(
    "first", ["O.5", "0.5x", "0..5", "l", "NaN", "inf", "#N/A", "n/a", "?", "-", '""', "x0.5"]
)
def test_a_damaged_first_number_is_not_a_title(read, first):
    with pytest.raises(ValueError, match="line 1"):
        read(f"{first}\n1\n0.1\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no numbers"),
        ("weight\n", "no numbers"),
        ("1\nabc\n1\n", "line 2.*'abc'"),
        ("1\n1e999999999\n", "line 2.*exponent"),
        ("1,5\n2,5\n3,5\n", "line 1: '1,5'.*decimal comma"),
        ("1;1,500\n2;2,250\n", "line 1.*'1,500' is ambiguous"),
        ("position,weight\n1,0.5\n3,1\n", "line 3: position 3 follows 1"),
        ("position,weight\n1,\n2,1\n3,1\n", "line 2"),
        ("position,weight\n1,abc\n2,1\n3,1\n", "line 2.*'abc'"),
        ("site,weight\na,1\nb,2\nTotal,3\n", "line 4.*Total"),
        ("a,b\n0.5,1\n1,0.5\n", "2 columns.*'a', 'b'"),
        ("position,weight\n1,\n2,\n", "no weights"),
        ("position\n1\n2\n", "no weights"),
        ("about 0.5\n1\n", "line 1"),
        ("1,15E+00\r\n2,95E-01\r\n", "line 1.*decimal comma"),
        ("Gewicht\n0,5E+00\n1,5E+00\n2,5E+00", "line 2.*decimal comma"),
        ("weight\n0,5\n", "line 2.*decimal comma"),
        ("weight\n1 000\n2 500", "line 2: '1 000'.*thousands"),
        ("Gewicht (g)\n1 000\n2 500", "line 2.*thousands"),
        ("1,000.5\n2,500.5", "line 1.*thousands"),
        ("position,weight\n1,0,9\n2,1,1", "line 2.*3 values.*has 2"),
        ("position,weight\n1,0,9", "line 2.*3 values.*has 2"),
        ("Position (bp),weight\n2,1\n1,100", "line 3: position 1 follows 2"),
        ("weight,Stelle\n1,2\n100,1", "line 3: position 1 follows 2"),
        ("a,\nb,1\nc,2", "line 2.*'a', has 1"),
        ("site,weight\na,\nb,1\nc,2", "line 3.*'a', has 1"),
        ("½\n1\n2", "line 1"),
        ("a,1\nb,2\nSumme,3", "line 3.*'Summe'.*total"),
        ("weight,name\n0.333,a\n0.333,b\n0.667,合計", "line 4.*total"),
        ("Stelle,weight\n1,1\n2,2\nSumme,3", "line 4.*'Summe'"),
        ("abc,1,2", "'abc' is not a number"),
    ],
)
def test_bad_tables_name_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_choosing_a_column(read):
    text = "Flat,Peak\n1,0.5\n1,1\n1,0.1\n"
    assert read(text, column="peak") == read(text, column=2) == read(text, column="2") == COLUMN
    with pytest.raises(ValueError, match=r"no column 'ramp'.*'Flat', 'Peak'"):
        read(text, column="ramp")


def test_documents_are_exact(read):
    expected = Weights(["0.1", 2, "1/3"], {1: "0.3", 3: "1e-400"})
    toml = 'version = 1\npositions = [0.1, 2, "1/3"]\n[shifts]\n1 = 0.3\n3 = 1e-400\n'
    assert read(toml, "w.TOML") == expected
    json = '{"positions": [0.1, 2, "1/3"], "shifts": {"1": 0.3, "3": 1e-400}}'
    assert read(json, "w.json") == expected
    assert read("length = 3\nshifts = {1 = 0.3}", "w.toml") == Weights([1] * 3, {1: "0.3"})
    assert read("shifts = {1 = 0.3}", "w.toml") == Weights(None, {1: "0.3"})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.toml", "", "expected the keys"),
        ("w.toml", "length = 3\nshift = {1 = 0.3}", "unknown key 'shift'"),
        ("w.toml", "length = 3\nlength = 4", "not valid TOML"),
        ("w.toml", "[shifts]\n1 = 0.3\nlength = 4", "move it above"),
        ("w.toml", "[shifts]\n1 = 0.3\n01 = 0.3", "given twice"),
        ("w.toml", "[shifts]\n0 = 0.3", "at least 1"),
        ("w.toml", "positions = [1e999999999]", "exponent"),
        ("w.toml", "positions = [nan]", "finite"),
        ("w.toml", "positions = []", "empty"),
        ("w.toml", "positions = [1, 2]\nlength = 3", "2 weights"),
        ("w.toml", "length = 1000000000000", "limit"),
        ("w.toml", "version = 3\nlength = 3\nnew = 1", "version 3"),
        ("w.json", '{"shifts": {"1": 0.3, "1": 0.1}}', "'1' is given twice"),
        ("w.json", '{"positions": [Infinity]}', "finite"),
        ("w.json", '{"positions": [true]}', "must be a number"),
        ("w.json", '{"positions": ["1/0"]}', "zero denominator"),
        pytest.param("w.json", "[" * 100_000, "nested", id="nested"),
    ],
)
def test_bad_documents(read, name, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


numbers = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False),
    st.fractions(),
    st.integers(),
    st.just(1),
    st.decimals(-1000, 1000, places=14),
)


@given(
    st.none() | st.lists(numbers, min_size=1, max_size=20),
    st.dictionaries(st.integers(1, 50), numbers, max_size=3),
    st.sampled_from(["w.toml", "w.json"]),
)
def test_round_trip(tmp_path_factory, positions, shifts, name):
    path, weights = tmp_path_factory.getbasetemp() / name, Weights(positions, shifts)
    write_weights(weights, path)
    assert read_weights(path) == weights


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_weights(COLUMN, tmp_path / "w.toml")
    with pytest.raises(ValueError, match="digits"):
        write_weights(Weights([Fraction(1, 10**5000)]), tmp_path / "w.toml")
    with pytest.raises(ValueError, match=r"\.toml or \.json"):
        write_weights(COLUMN, tmp_path / "w.csv")
    assert read_weights(tmp_path / "w.toml") == COLUMN
    assert len(list(tmp_path.iterdir())) == 1


def test_a_numbered_row_is_no_total(read):
    assert read("position,base,weight\n1,A,1\n2,C,2\n3,G,3") == Weights([1, 2, 3])


def test_a_sum_is_a_total_only_where_it_can_be_no_accident(read):
    assert read("left,1\nmid,1\nright,2\n") == Weights([1, 1, 2])
    for text in ("a,1\nb,1\n,2\n", "a,1\nb,1\nc,2\nd,1\ne,1\nyhteensä,6\n"):
        with pytest.raises(ValueError, match="total"):
            read(text)


def test_a_word_under_the_header_is_not_a_second_heading(tmp_path):
    (file := tmp_path / "w.txt").write_text("weight\nabc\n1\n")
    with pytest.raises(ValueError, match="line 2"):
        read_weights(file)
