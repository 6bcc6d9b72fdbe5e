import math
import random
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from psdverify import NotPSDError
from psdverify.kernels import ShiftedSubsequence, Spectrum, Subsequence
from psdverify.kernels.strings import subsequence_blocks
from tests.oracles import substrings as oracle

FRACTIONS = st.fractions(0, 2, max_denominator=7)
BETAS = st.lists(st.just(0) | FRACTIONS, min_size=1, max_size=4)
SHIFTS = st.dictionaries(st.integers(1, 7), st.fractions(-1, 1, max_denominator=7), max_size=3)
STRINGS = st.sampled_from(["A", "AC", "ACGT", "aAé😀\0"]).flatmap(
    lambda letters: st.lists(st.text(letters, max_size=6), min_size=1, max_size=4)
)
EACH = [Spectrum(2), Subsequence(2, "1/2"), ShiftedSubsequence(2, shifts={1: "1/4"}, align="left")]


def by_recursion():
    return mock.patch.object(subsequence_blocks, "_sizes_if_listing_pays", return_value=None)


def random_strings(letters, lengths):
    generator = random.Random(0)
    return ["".join(generator.choices(letters, k=length)) for length in lengths]


def assert_equals_oracle(kernel, X, literal):
    exact = [[literal(x, y) for y in X] for x in X]
    assert kernel.pair(X[0], X[-1]) == exact[0][-1]
    expected = np.array(exact, float)
    close = {"rtol": 1e-12, "atol": 1e-12}
    np.testing.assert_allclose(kernel(X), expected, **close)
    with by_recursion():
        np.testing.assert_allclose(kernel(X), expected, **close)
        np.testing.assert_allclose(kernel(X[-1:], X), expected[-1:], **close)
        np.testing.assert_allclose(kernel.diag(X), expected.diagonal(), **close)


@given(STRINGS, BETAS)
def test_spectrum_is_its_formula(X, betas):
    assert_equals_oracle(Spectrum(len(betas), betas), X, lambda x, y: oracle.spectrum(x, y, betas))


@given(STRINGS, BETAS, FRACTIONS)
def test_subsequence_is_its_formula(X, betas, decay):
    kernel = Subsequence(len(betas), decay, betas)
    assert_equals_oracle(kernel, X, lambda x, y: oracle.subsequence(x, y, betas, decay))


@given(STRINGS, BETAS, st.none() | st.lists(st.integers(-2, 5), min_size=6, max_size=6), SHIFTS)
def test_shifted_subsequence_is_its_formula(X, betas, positions, shifts):
    parameters = betas, positions, shifts
    kernel = ShiftedSubsequence(len(betas), *parameters, align="left", allow_indefinite=True)
    assert_equals_oracle(kernel, X, lambda x, y: oracle.shifted_subsequence(x, y, *parameters))


def test_cat_and_cart():
    decay = sympy.Symbol("lambda")
    value = Subsequence(3, decay, [1, 1, 1]).pair("cat", "cart")
    assert value == 2 * decay**7 + decay**5 + decay**4 + 3 * decay**2


def test_symbolic_betas_and_weights():
    a, b, w = sympy.symbols("a b w")
    assert Spectrum(2, [a, b]).pair("abab", "ab") == 4 * a + 2 * b
    assert Subsequence(2, 1, [a, b]).pair("abab", "ab") == 4 * a + 3 * b
    value = ShiftedSubsequence(2, [1, b], [a, 1, 1], {1: w}).pair("abc", "bac")
    assert sympy.expand(value) == 1 + 2 * a * w + 2 * a * b * w
    with pytest.raises(TypeError, match="symbols work in pair"):
        Subsequence(2, a)(["ab"])


def test_pair_is_a_float_only_for_floats():
    assert Subsequence(2, "1/2").pair("ab", "ab") == Fraction(1, 16)
    assert type(Spectrum(2).pair("ab", "ab")) is type(ShiftedSubsequence(2).pair("a", "b")) is int
    for kernel in Spectrum(1, [0.5]), Subsequence(1, 0.5), ShiftedSubsequence(1, shifts={1: 0.5}):
        assert type(kernel.pair("ab", "ab")) is float


def test_counts_do_not_overflow():
    long = "A" * 100_001
    assert Spectrum(2)([long, "AAA"]).tolist() == [[10**10, 200_000], [200_000, 4]]
    assert Subsequence(20, 1).pair("A" * 60, "A" * 60) == math.comb(60, 20) ** 2
    with pytest.raises(ValueError, match="overflows"):
        Subsequence(3, 10)(["AC" * 200])


@pytest.mark.parametrize("letters", [2, 4, 256, 700])
@pytest.mark.parametrize("k", [2, 8, 16, 31, 32, 33, 64, 65, 150])
def test_long_words_that_differ_in_one_letter_do_not_collide(letters, k):
    alphabet = [chr(0x100 + n) for n in range(letters)]
    a, b = alphabet[0], alphabet[letters // 2]
    X = [a * k] + [a * i + b + a * (k - i - 1) for i in range(k)]
    np.testing.assert_array_equal(Spectrum(k)([*X, "".join(alphabet)])[:-1, :-1], np.eye(k + 1))


def test_spectrum_with_gaps_in_long_betas():
    X = [x + y for x in random_strings("AC", [70, 3]) for y in random_strings("AC", [5, 70])]
    betas = [int(n in (3, 40, 41, 69)) for n in range(1, 101)]
    assert Spectrum(100, betas)(X).tolist() == [
        [oracle.spectrum(x, y, betas) for y in X] for x in X
    ]


@pytest.mark.parametrize("kernel", EACH, ids=repr)
def test_tokens_and_empty_strings(kernel):
    words = [["the", "cat", "sat"], ["cat", "sat", 3], [], ["the"]]
    np.testing.assert_array_equal(kernel(words), kernel(["tcs", "cs3", "", "t"]))
    assert kernel.normalized()(["", ""]).tolist() == [[0, 0], [0, 0]]
    assert kernel.pair("", "") == kernel.pair("", "ab") == 0


@pytest.mark.parametrize("kernel", [Spectrum(4, [0.1, 0.2, 0, 0.7]), Subsequence(3, 0.7)], ids=repr)
def test_a_block_has_the_bits_of_the_whole_matrix(kernel):
    X = random_strings("ACGT", range(150)) + random_strings("ACGNT", [30, 40])
    np.testing.assert_array_equal(kernel(X[3:9], X[5:60]), kernel(X)[3:9, 5:60])
    np.testing.assert_array_equal(kernel.diag(X), kernel(X).diagonal())


@pytest.mark.parametrize(
    "kernel",
    [Subsequence(4, 0.7, [1, 0, 2, 3]), ShiftedSubsequence(3, shifts={2: 0.3}, align="left")],
    ids=repr,
)
def test_the_two_methods_agree_on_many_strings_of_many_lengths(kernel):
    X = random_strings("ACGT", [*range(70), 30, 30]) + random_strings("ACGTN", [50]) * 2
    with mock.patch.multiple(subsequence_blocks, _NEGLIGIBLE=math.inf, _Recursion=None):
        listed = kernel(X)
    with by_recursion():
        np.testing.assert_allclose(kernel(X), listed, rtol=1e-12)
        np.testing.assert_array_equal(kernel(X[20:40], X[25:]), kernel(X)[20:40, 25:])


def test_large_alphabets_take_the_recursion():
    X = [list(range(400)), list(range(0, 400, 2))]
    assert Subsequence(9, 1.0)(X)[0, 1] == math.comb(200, 9)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (Spectrum(0), "k must be at least 1"),
        (Spectrum(2, [1]), "betas has 1 weights"),
        (Subsequence(2, -0.5), "decay must not be negative"),
        (ShiftedSubsequence(2, [1, -1]), "must not be negative"),
        (ShiftedSubsequence(2, align="right"), "align must be"),
    ],
)
def test_bad_parameters_are_refused_everywhere(kernel, message):
    for use in (
        lambda: kernel(["ab"]),
        lambda: kernel.pair("a", "b"),
        lambda: kernel.term(2, None),
    ):
        with pytest.raises(ValueError, match=message):
            use()


def test_unequal_lengths_name_the_record():
    with pytest.raises(ValueError, match=r"record 3 \(X\[2\]\) has length 2"):
        ShiftedSubsequence(2)(["abc", "abc", "ab"])


def test_the_guard_sees_every_numeric_use():
    kernel = ShiftedSubsequence(1, shifts={1: 5})
    for call in (kernel, kernel.diag, lambda X: kernel.pair(*X)):
        with pytest.raises(NotPSDError):
            call(["AC", "CA"])
    assert kernel.set_params(allow_indefinite=True).pair("AC", "CA") == 10


def test_one_long_pair_does_not_hold_up_short_ones():
    sizes = np.array([50] * 40 + [5000])
    groups = [sorted(group) for group in subsequence_blocks._groups(sizes, sizes, 5)]
    assert [40] in groups
    assert sorted(index for group in groups for index in group) == list(range(41))


def test_words_that_cannot_fit_are_refused_before_they_are_counted():
    with pytest.raises(MemoryError, match="use fewer lengths"):
        Spectrum(20_000, [1] * 20_000)(["ACGT" * 2_500_000])
