"""The kernels of mismatches against their literal formula, their definitions and their peers."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from psdverify import io, profiles
from psdverify.kernels import GappedKmer, Mismatch, Spectrum
from psdverify.kernels.strings.letters import encode
from psdverify.kernels.strings.mismatch_blocks import MismatchBlocks, mismatch_counts
from psdverify.kernels.strings.words import Words
from tests.oracles import substrings as oracle

signed = st.fractions(-3, 3, max_denominator=5)


def loose(*arguments, **options):
    return Mismatch(*arguments, allow_indefinite=True, **options)


def related(count, longest, letters="ACGT", seed=0):
    """Mutated pieces of one string, of unequal lengths."""
    rng = random.Random(seed)
    parent = rng.choices(letters, k=longest)
    pieces = (parent[rng.randrange(longest // 2) :][: rng.randrange(longest)] for _ in range(count))
    return [tuple(a if rng.random() < 0.9 else rng.choice(letters) for a in x) for x in pieces]


@given(st.data(), st.integers(1, 6), st.booleans(), st.sampled_from(["", "N", "Aa"]))
def test_values_are_the_literal_ones(data, length, both_strands, ignore):
    letters = data.draw(st.sampled_from(["A", "AC", "ACGT", "ACGTNac", "aé日🙂"]))
    X = data.draw(st.lists(st.text(letters, max_size=16), min_size=1, max_size=7))
    weights = data.draw(st.lists(signed, min_size=1, max_size=length + 1))
    kernel = loose(length, weights, both_strands, ignore=ignore)
    expected = [
        [oracle.mismatch(x, y, length, weights, both_strands, ignore) for y in X] for x in X
    ]
    np.testing.assert_allclose(kernel(X), np.array(expected, float), atol=1e-9)
    np.testing.assert_allclose(kernel.diag(X), np.diag(np.array(expected, float)), atol=1e-9)
    assert kernel.pair(X[0], X[-1]) == expected[0][-1]


@pytest.mark.parametrize(
    ("letters", "length", "kinds"),
    [("A", 3, 1), ("AC", 7, 2), ("ACGT", 11, 5), ("AC", 24, 21), (range(300), 4, 3)],
)
def test_every_way_to_count_agrees(letters, length, kinds):
    X = related(37, 70, letters)
    weights = [Fraction(3**m % 17) for m in range(kinds)]
    blocks, every = MismatchBlocks(Words(encode(X), length), weights), range(len(X))
    matrix = blocks.block(every, every)
    literal = [oracle.mismatch(X[3], y, length, weights) for y in X]
    assert matrix[3].tolist() == literal
    assert np.array_equal(matrix, matrix.T)
    assert np.array_equal(blocks.diag(every), matrix.diagonal())
    for rows, columns in ((range(2, 4), range(5, 8)), (range(37), range(9, 16))):
        assert np.array_equal(blocks.block(rows, columns), matrix[np.ix_(rows, columns)])
    if length < 10:
        assert np.array_equal(blocks.sums.by_masks().block(every, every), matrix)


@pytest.mark.parametrize("kinds", [1, 2, 3, 4, 6, 16, 17])
def test_crowded_tallies_do_not_carry(kinds):
    """Strings of nearly one letter give many close words at once, which fill a lane's byte."""
    rng = random.Random(kinds)
    X = ["".join(rng.choices("AC", [20, n % 16], k=60)) for n in range(64)]
    words, weights = Words(encode(X), 4 + kinds), [Fraction(3**m) for m in range(kinds)]
    counts = mismatch_counts(words, *np.indices((64, 64)).reshape(2, -1), kinds)
    expected = (counts @ 3 ** np.arange(kinds)).reshape(64, 64)
    assert np.array_equal(MismatchBlocks(words, weights).block(range(64), range(64)), expected)


def test_rows_in_several_batches_and_counts_past_32_bits():
    X = ["A" * 47_000, *("".join(x) for x in related(5, 9000))]
    words, weights = Words(encode(X), 3), [Fraction(5), Fraction(1)]
    blocks = MismatchBlocks(words, weights)
    matrix = blocks.block(range(6), range(6))
    assert matrix[0, 0] == 5 * 46_998**2
    assert np.array_equal(blocks.diag(range(6)), matrix.diagonal())
    assert np.array_equal(matrix, blocks.sums.by_masks().block(range(6), range(6)))


def test_a_long_string_among_short_ones():
    X = ["".join(x) for x in related(64, 30) + related(3, 2000, "ACGTN")]
    kernel = loose(7, [5, 3, 0.1], reverse_complement=True)
    blocks, every = (
        MismatchBlocks(kernel._checked()._words(X), kernel._checked().weights),
        range(len(X)),
    )
    matrix = blocks.block(every, every)
    assert np.array_equal(matrix, matrix.T)
    assert np.array_equal(blocks.diag(every), matrix.diagonal())
    expected = [oracle.mismatch(X[0], y, 7, kernel.weights, True) for y in X]
    np.testing.assert_allclose(matrix[0], expected)
    assert min(expected[-3:]) < max(expected[-3:])


def test_the_loop_without_avx2(tmp_path):
    X = ["".join(x) for x in related(9, 60)]
    code = f"from psdverify import kernels; print(kernels.GappedKmer(11, 7)({X}).tolist())"
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", code], env=os.environ | plain, capture_output=True)
    assert json.loads(run.stdout) == GappedKmer(11, 7)(X).tolist()


def gram_of(features):
    return [[sum(a[key] * b[key] for key in a) for b in features] for a in features]


@pytest.mark.parametrize(("length", "kept"), [(1, 1), (4, 4), (5, 2), (6, 4)])
def test_gapped_kmers_by_their_definition(length, kept):
    X = related(6, 25, "ACGTN")
    masks = list(combinations(range(length), kept))
    features = [
        Counter((m, *(x[i + at] for at in m)) for m in masks for i in range(len(x) - length + 1))
        for x in X
    ]
    assert GappedKmer(length, kept)(X).tolist() == gram_of(features)


@pytest.mark.parametrize(
    ("length", "most", "letters"), [(3, 1, "ACGT"), (4, 2, "ACG"), (2, 0, "AC")]
)
def test_leslies_weights_by_their_definition(length, most, letters):
    X = related(6, 20, letters)
    features = [
        Counter(
            word
            for word in product(letters, repeat=length)
            for i in range(len(x) - length + 1)
            if sum(map(str.__ne__, word, x[i:])) <= most
        )
        for x in X
    ]
    weights = profiles.leslie(length, most, len(letters))
    assert Mismatch(length, weights)(X).tolist() == gram_of(features)


def test_peers_matrices_and_weights(real_data):
    for case in json.loads((real_data / "gapped_kmers.json").read_text()):
        options, both = case["peer_params"], case["reverse_complement"]
        if case["peer"] == "FastSK":
            kernel = GappedKmer(options["g"], options["g"] - options["m"], both)
        else:
            weights = profiles.lsgkm(options["l"], options["k"], options["d"], options["t"])
            assert weights == list(map(Fraction, case["weights"]))
            kernel = loose(case["length"], weights, both)
        ours = kernel.normalized()(case["inputs"])
        np.testing.assert_allclose(ours, case["normalized_gram"], atol=1e-12)


def test_the_score_on_ctcf(real_data):
    train, test = (io.read_fasta(real_data / f"CTCF.{part}.fasta") for part in ("train", "test"))
    kernel = GappedKmer(11, 7, reverse_complement=True).normalized()
    model = SVC(C=1, kernel="precomputed").fit(kernel(train.sequences), train.headers)
    scores = model.decision_function(kernel(test.sequences, train.sequences))
    assert round(roc_auc_score(test.headers, scores), 4) == 0.9764


@given(st.lists(st.text("ACGTNacg", max_size=12), min_size=1, max_size=4), st.integers(1, 4))
def test_the_spectrum_on_both_strands(X, k):
    def literal(x, y):
        return sum(n * oracle.mismatch(x, y, n, [1], True) for n in range(1, k + 1))

    kernel = Spectrum(k, range(1, k + 1), reverse_complement=True)
    assert kernel(X).tolist() == [[literal(x, y) for y in X] for x in X]
    assert kernel.diag(X).tolist() == [literal(x, x) for x in X]
    assert kernel.pair(X[0], X[-1]) == literal(X[0], X[-1])


@pytest.mark.parametrize(
    ("x", "message"),
    [("acguacgu", "write T for U"), ("MKVLAAGIVELPQ", "proteins"), ((0, 1, 2), "no letters")],
)
def test_other_sequences_are_not_silently_left_out(x, message):
    with pytest.raises(ValueError, match=message):
        GappedKmer(3, 2, reverse_complement=True)([x])
    assert GappedKmer(3, 2, reverse_complement=True, ignore=list(x))([x]) == 0


def test_rna_is_refused_beside_dna_but_a_stray_u_is_left_out():
    kernel = GappedKmer(3, 2, reverse_complement=True)
    with pytest.raises(ValueError, match="write T for U"):
        kernel(["", "ACGUACGU"], ["ACGTACGT"])
    assert np.array_equal(kernel(["ACGUACGT", "", "ACG"]), kernel(["ACGNACGT", "", "ACG"]))


@pytest.mark.parametrize("length", [10, 12])
@pytest.mark.parametrize("weights", [profiles.lsgkm(), profiles.leslie(11, 1)])
def test_named_weights_are_refused_at_another_length(length, weights):
    Mismatch(length, list(weights)).eigenvalues()  # Equal numbers, of which nothing is known.
    with pytest.raises(ValueError, match="for words of length 11"):
        Mismatch(length, weights).eigenvalues()


def test_symbolic_weights():
    c = sympy.Symbol("c")
    assert Mismatch(2, [1, c]).pair("ACG", "ACT") == 1 + c
    with pytest.raises(TypeError, match="symbols work in pair"):
        Mismatch(2, [1, c])(["ACG"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mismatch(2, [1, 1, 1, 1])(["AC"]), "give at most 3"),
        (lambda: Mismatch(101, [1])(["AC"]), "the limit is 100"),
        (lambda: Mismatch(2, [])(["AC"]), "weights is empty"),
        (lambda: GappedKmer(3, 4)(["AC"]), "kept must be at most length"),
        (partial(profiles.lsgkm, kind=3), "kind must be at most 2"),
        (partial(profiles.lsgkm, 6), "kept must be at most 6"),
        (partial(profiles.leslie, 5, 1, 1), "letters must be at least 2"),
    ],
)
def test_bad_parameters(make, message):
    with pytest.raises(ValueError, match=message):
        make()
