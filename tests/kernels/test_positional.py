"""The position-aware kernels against their literal formulas."""

import operator
import random
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pytest
import sympy
from Bio.Align import substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

from psdverify import NotPSDError, verify
from psdverify.kernels import (
    BigramScores,
    CodonImproved,
    LocalityImproved,
    ScoredLocality,
    Shifted,
    WeightedDegree,
)
from tests.cases import zoo
from tests.oracles import strings as oracle

signed = st.fractions(-2, 2, max_denominator=7)
unsigned = st.fractions(0, 2, max_denominator=7)
shift_weights = st.dictionaries(st.integers(1, 14), signed, max_size=3)
windows = st.lists(unsigned, min_size=1, max_size=7)
LOOSE = {"allow_indefinite": True, "align": "left"}


@st.composite
def samples(draw, letters=None):
    """A few strings, often of one length, and perhaps weights for their positions."""
    letters = letters or draw(st.sampled_from(["A", "AC", "ACGT", "ACGTN", "aé日🙂"]))
    length = draw(st.integers(1, 14))
    least = draw(st.sampled_from([0, length]))
    X = draw(st.lists(st.text(letters, min_size=least, max_size=length), min_size=1, max_size=4))
    return X, draw(st.none() | st.lists(signed, min_size=length, max_size=length))


def assert_equals_oracle(kernel, literal, X):
    expected = [[literal(x, y) for y in X] for x in X]
    rounded = np.array(expected, dtype=float)
    scale = max(1, np.abs(rounded).max())
    np.testing.assert_allclose(kernel(X), rounded, rtol=1e-12, atol=1e-12 * scale)
    np.testing.assert_array_equal(kernel.diag(X), np.diag(kernel(X)))
    value = kernel.pair(X[0], X[-1])
    assert isinstance(value, int | Fraction)
    assert value == expected[0][-1]


def relatives(count, length, letters="ACGT", rate=0.3, seed=0):
    """Mutated copies of one string, some of them moved by a few positions."""
    rng = random.Random(seed)
    parent = rng.choices(letters, k=length + 70)
    starts = rng.choices([0, 0, 1, 3, 64, 70], k=count)
    copies = [parent[start : start + length] for start in starts]
    return [[rng.choice(letters) if rng.random() < rate else c for c in x] for x in copies]


@given(samples(), st.lists(unsigned, min_size=1, max_size=6), shift_weights)
def test_weighted_degree(sample, betas, shifts):
    X, positions = sample
    kernel = WeightedDegree(len(betas), betas, positions, shifts, **LOOSE)
    literal = partial(oracle.weighted_degree, betas=betas, positions=positions, shifts=shifts)
    assert_equals_oracle(kernel, literal, X)


@given(samples(), shift_weights)
def test_shifted_with_delta(sample, shifts):
    X, positions = sample
    literal = partial(oracle.shifted, positions=positions, shifts=shifts)
    assert_equals_oracle(Shifted(None, positions, shifts, **LOOSE), literal, X)


@given(samples("ACG"), shift_weights, st.lists(signed, min_size=6, max_size=6))
def test_shifted_with_a_table(sample, shifts, values):
    X, positions = sample
    triangle = dict(zip(combinations_with_replacement("ACG", 2), values, strict=True))

    def function(a, b):
        return triangle[min(a, b), max(a, b)]

    nested = {a: {b: function(a, b) for b in "GCA"} for a in "GCA"}
    literal = partial(oracle.shifted, positions=positions, shifts=shifts, base=function)
    for base in (triangle, nested, function):
        assert_equals_oracle(Shifted(base, positions, shifts, **LOOSE), literal, X)


@given(samples(), windows, st.integers(1, 7), st.integers(1, 3))
def test_locality_improved(sample, window, d1, d2):
    literal = partial(oracle.locality_improved, window=window, d1=d1, d2=d2)
    assert_equals_oracle(LocalityImproved(window, d1, d2, align="left"), literal, sample[0])


@pytest.mark.parametrize("confined", [False, True])
@given(samples(), windows, signed, st.integers(1, 4), st.integers(1, 2))
def test_codon_improved(confined, sample, window, weight, d1, d2):
    parameters = window, weight, d1, d2, confined
    kernel = CodonImproved(*parameters, **LOOSE)
    assert_equals_oracle(kernel, lambda x, y: oracle.codon_improved(x, y, *parameters), sample[0])


@given(st.lists(st.lists(signed, max_size=12), min_size=1, max_size=3), windows, st.integers(1, 3))
def test_scored_locality(X, window, d1):
    literal = partial(oracle.locality_improved, window=window, d1=d1, d2=2, base=operator.mul)
    assert_equals_oracle(ScoredLocality(window, d1, 2, align="left"), literal, X)


@pytest.mark.parametrize("length", [63, 64, 65, 128, 200])
@pytest.mark.parametrize("degree", [3, 64, 65, 140])
def test_matches_and_shifts_that_cross_words(length, degree):
    X = relatives(3, length, rate=0.004, seed=length + degree)
    betas, shifts = list(range(degree, 0, -1)), {1: 2, 63: 3, 64: 5, 70: 7}
    for positions in (None, [3] * 64 + list(range(length))):
        positions = positions and positions[:length]
        kernel = WeightedDegree(degree, betas, positions, shifts, allow_indefinite=True)
        expected = [oracle.weighted_degree(X[0], y, betas, positions, shifts) for y in X]
        assert kernel(X)[0].tolist() == expected


@pytest.mark.parametrize("letters", [255, 256, 257, 600])
def test_large_alphabets(letters):
    X = [list(range(letters)), [*range(3, letters), 0, 1, 2], [letters - 1] * (letters - 5)]
    literal = partial(oracle.weighted_degree, betas=[1, 2], shifts={3: 1})
    assert_equals_oracle(WeightedDegree(2, [1, 2], shifts={3: 1}, **LOOSE), literal, X)
    literal = partial(oracle.codon_improved, window=[2, 1], shift_weight=1, d1=2, d2=1)
    assert_equals_oracle(CodonImproved([2, 1], 1, 2, 1, **LOOSE), literal, X)


PEAK = np.exp(-(((np.arange(90) - 40) / 30) ** 2))


@pytest.mark.parametrize(
    "kernel",
    [
        WeightedDegree(9, shifts={1: 0.3, 2: 0.1}, **LOOSE),
        WeightedDegree(9, positions=PEAK, shifts={1: 0.3, 3: 0.1}, **LOOSE),
        WeightedDegree(4, positions=[0.3] * 80 + [0.7] * 10, **LOOSE),
        Shifted(lambda a, b: 0.1 + 0.7 * (a == b), PEAK, {1: 0.3, 3: 0.1}, **LOOSE),
        LocalityImproved([0.7, 0.3, 0.1], 3, 2, align="left"),
        CodonImproved([0.7, 0.3, 0.1], 0.3, 2, 1, confined=True, **LOOSE),
        WeightedDegree(5, align="left").normalized(),
    ],
    ids=lambda kernel: type(kernel).__name__,
)
def test_no_bit_depends_on_batch_order_or_threads(kernel, monkeypatch):
    X = ["".join(x)[: 50 + i % 41] for i, x in enumerate(relatives(300, 90))]
    X[299] = "N" + X[299][1:]
    monkeypatch.setenv("PSDVERIFY_THREADS", "3")
    whole = kernel(X)
    monkeypatch.setenv("PSDVERIFY_THREADS", "1")
    np.testing.assert_array_equal(kernel(X[::-1])[::-1, ::-1], whole)
    np.testing.assert_array_equal(kernel(X[5:42], X[30:170]), whole[5:42, 30:170])
    np.testing.assert_array_equal(kernel(X[:9]), whole[:9, :9])
    np.testing.assert_array_equal(kernel.diag(X), np.diag(whole))
    assert kernel.pair(X[3], X[200]) == pytest.approx(whole[3, 200], rel=1e-14)


def test_default_betas():
    literal = partial(oracle.weighted_degree, betas=oracle.default_betas(5))
    assert_equals_oracle(WeightedDegree(5), literal, relatives(3, 20))


def test_long_runs_do_not_overflow():
    assert WeightedDegree(3, [1, 1, 1])(["A" * 100_000])[0, 0] == 299_997


def test_published_codon_kernel_equals_the_zoo():
    x, y = map("".join, relatives(2, 30))
    kernel = CodonImproved([1] * 4, 0.75, 2, 1, allow_indefinite=True)
    assert kernel.pair(x, y) == zoo.codon_improved(x, y)


@pytest.mark.parametrize("q", [1, 2, 5])
def test_the_papers_determinant(q):
    w = sympy.Symbol("w")
    kernel = CodonImproved([1] * (3 * q + 1), w, 1, 1)
    X = ["ATGCGT" * q + "A", "CTGAGT" * q + "C"]
    determinant = sympy.Matrix([[kernel.pair(x, y) for y in X] for x in X]).det()
    assert (determinant - (1 - 2 * (2 * w - 1) * q) * (1 + 2 * (2 * w + 5) * q)).expand() == 0


def test_symbols_work_in_pair_but_not_in_a_matrix():
    a, b, c, *positions = sympy.symbols("a b c w1:6")
    x, y = "ACACG", "CACCG"
    kernel = WeightedDegree(2, [a, b], positions, {1: c})
    assert (kernel.pair(x, y) - oracle.weighted_degree(x, y, [a, b], positions, {1: c})).equals(0)
    assert Shifted(lambda p, q: a if p == q else b).pair(x, y) == 2 * a + 3 * b
    for symbolic in (kernel, Shifted(shifts={1: sympy.sqrt(2)})):
        with pytest.raises(TypeError, match="symbols work in pair"):
            symbolic([x, y])


def test_float_parameters_give_a_float():
    for kernel in (Shifted(shifts={1: 0.25}), Shifted(lambda a, b: 1.0), WeightedDegree(1, [1.0])):
        assert type(kernel.pair("ACG", "CGA")) is float
    assert Shifted(shifts={1: "1/4"}).pair("ACG", "CGA") == Fraction(1, 2)


def test_biopython_matrix():
    blosum = substitution_matrices.load("BLOSUM62")
    X = ["MKVLAW", "KVLAWX", "MRILGF"]
    kernel = Shifted(blosum, shifts={1: 0.25}, allow_indefinite=True)
    literal = partial(oracle.shifted, shifts={1: 0.25}, base=lambda a, b: blosum[a, b])
    assert kernel(X).tolist() == [[literal(x, y) for y in X] for x in X]
    assert kernel.term().term.base.letters == tuple(blosum.alphabet)


def test_bigram_scores():
    scores = BigramScores(["AC", "AC", "AA", "CA"])
    np.testing.assert_allclose(np.exp(scores("AC")), [4 / 6, 3 / 5])
    np.testing.assert_allclose(np.exp(scores("NC")), [1 / 6, 1 / 2])
    odds = BigramScores(["AC", "AC", "AA", "CA"], background=["CC"])
    np.testing.assert_allclose(np.exp(odds("AC")), [2, 6 / 5])
    value = ScoredLocality([1], 1, 1).on(scores)(["AC"], ["CA"])
    np.testing.assert_allclose(value, scores("AC") @ scores("CA"))


@pytest.mark.parametrize(
    "kernel",
    [
        WeightedDegree(1, shifts={1: "0.8"}),
        Shifted(shifts={1: "0.8"}),
        CodonImproved([1, 1], "0.1", 2, 1),
    ],
    ids=lambda kernel: type(kernel).__name__,
)
def test_indefinite_weights_are_refused_on_every_path(kernel):
    X = ["ACACGTAC", "CACAGTCA"]
    for call in (kernel, kernel.diag, lambda X: kernel.pair(*X), kernel.normalized()):
        with pytest.raises(NotPSDError):
            call(X)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (WeightedDegree(0), "degree must be at least 1"),
        (WeightedDegree(10**9), "the limit is"),
        (WeightedDegree(2, [1]), "betas has 1 weights, but degree is 2"),
        (WeightedDegree(2, [1, -1]), r"betas\[1\] must not be negative"),
        (WeightedDegree(2, positions=[1, 1]), "length 4, but positions has 2"),
        (WeightedDegree(2, positions=iter([1] * 4)), "positions must be a list"),
        (WeightedDegree(2, align="right"), "align must be"),
        (WeightedDegree(2, allow_indefinite="no", shifts={1: 5}), "allow_indefinite must be"),
        (Shifted({"AC": 1, "CA": 2}), "not symmetric"),
        (Shifted(lambda a, b: a < b), "not symmetric"),
        (Shifted({"AA": 1}), "no entries for 'C'"),
        (Shifted({"AA": 1, "CC": 1}), r"no entry for the pair \('A', 'C'\)"),
        (Shifted({"AA": float("nan")}), "must be finite"),
        (Shifted(np.eye(4)), "base must be None, a table"),
        (LocalityImproved(3, 1, 1), "window must be a list"),
        (LocalityImproved([], 1, 1), "window is empty"),
        (LocalityImproved([1], 1.5, 1), "d1 must be an integer"),
        (LocalityImproved([9.0], 200, 2), "overflows"),
        (CodonImproved([1], 0, 1, 1, confined="no"), "confined must be"),
        (ScoredLocality([1], 1, 1), "must be a list of scores"),
    ],
)
def test_bad_parameters(kernel, message):
    for call in (kernel, kernel.diag, lambda X: kernel.pair(*X)):
        with pytest.raises((ValueError, TypeError), match=message):
            call(["ACAC", "CACC"])


def test_a_proof_for_one_length_is_not_claimed_for_shorter_strings():
    kernel = WeightedDegree(2, [1, 1], [1, 1], {1: "7/5"})
    assert verify(kernel, alphabet="AB").status == "psd"
    kernel.set_params(align="left")
    with pytest.raises(NotPSDError, match="indefinite beyond rounding"):
        kernel(["A", "B", "AA", "AB", "BA", "BB"])
    assert verify(kernel, alphabet="AB").status == "undecided"


@pytest.mark.parametrize(
    ("kernel", "status"),
    [
        (WeightedDegree(3, shifts={1: "1/2"}), "psd"),
        (WeightedDegree(3, shifts={1: 2}), "not_psd"),
        (Shifted({"AA": 2, "AB": 1, "BB": 2}, shifts={1: "1/2"}), "psd"),
        (LocalityImproved([2, 1], 2, 2), "psd"),
        (CodonImproved([1, 1, 1], "1/4", 2, 1, confined=True), "psd"),
        (CodonImproved([1, 1], "1/4", 1, 1), "undecided"),
    ],
)
def test_verdicts_under_left_alignment(kernel, status):
    assert verify(kernel.set_params(align="left"), length=7, alphabet="AB").status == status


def test_an_infinite_score_names_its_record():
    with pytest.raises(ValueError, match=r"Y\[1\]\) has the score -inf"):
        ScoredLocality([1], 1, 1)([[0.5]], [[0.5], [-np.inf]])
