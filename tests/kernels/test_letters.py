"""Encoding strings, and the check of their lengths."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from psdverify.kernels import WeightedDegree
from psdverify.kernels.strings.letters import encode

tokens = st.integers(0, 400) | st.text(max_size=2) | st.tuples(st.integers(0, 2))


@given(st.lists(st.text("ACGT\0") | st.text() | st.lists(tokens), max_size=5))
@example(["T" * 300, "ACGT" * 100 + "N"])
@example(["".join(map(chr, range(300))), "\ud800"])
def test_encoding_loses_nothing(strings):
    encoded = encode(strings)
    decoded = [[encoded.alphabet[code] for code in encoded[i]] for i in range(len(encoded))]
    assert decoded == [list(string) for string in strings]
    letters = {letter for string in strings for letter in string}
    assert len(encoded.alphabet) == len(letters)
    if all(isinstance(letter, str) for letter in letters):
        assert list(encoded.alphabet) == sorted(letters)


@pytest.mark.parametrize("bad", [None, float("nan"), 7, {"A"}, [["A"]], [float("nan")], b"\xff"])
def test_a_bad_record_is_named(bad):
    with pytest.raises((TypeError, ValueError), match=r"record 2 \(Y\[1\]\)"):
        WeightedDegree(1)(["A", "C", "G"], ["A", bad])


def test_the_odd_length_is_blamed_even_if_it_comes_first():
    message = r'record 1 \(X\[0\]\) has length 2, but record 2 \(X\[1\]\) has 3: .*align="left"'
    with pytest.raises(ValueError, match=message):
        WeightedDegree(1)(["AC", "ACG"], ["ACT"])


def test_left_alignment_needs_a_weight_for_every_position():
    kernel = WeightedDegree(1, positions=[1, 2, 4], align="left")
    assert kernel(["AC"], ["ACG"]).tolist() == [[3]]
    with pytest.raises(ValueError, match="length 4, but positions has 3 weights: give one"):
        kernel(["AC", "ACGT"])


def test_a_row_of_one_sequence_is_not_one_token():
    with pytest.raises(ValueError, match="one whole sequence"):
        encode([["ACGT" * 5], ["TTGA" * 5]])
    assert encode([("ACGT" * 5,), ["word"]]).alphabet == ("ACGT" * 5, "word")
