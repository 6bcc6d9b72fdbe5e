"""Products that sum the coefficients by word, against the matrix itself."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

from psdverify import NotPSDError, kernels, profiles, scale
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.strings import (
    mismatch_blocks,
    mismatch_sums,
    run_blocks,
    run_products,
    word_counts,
)
from psdverify.kernels.strings.letters import encode
from psdverify.kernels.strings.words import Words
from tests.kernels.test_mismatch import related

LOOSE = {"allow_indefinite": True, "align": "left"}
BY_POSITION = {1: 0.3, 3: np.linspace(-1, 1, 37), 39: 2}
DEGREE = kernels.WeightedDegree(
    9, [1, 0, 2, 3, 1, 1, 0, 1, 5], np.linspace(0, 2, 40), BY_POSITION, **LOOSE
)
GAPPED = kernels.GappedKmer(5, 3)
SHORTCUTS = [
    DEGREE,
    kernels.WeightedDegree(60, align="left", ignore=["C", 1]),
    kernels.Shifted(shifts={2: "1/3"}, align="left"),
    kernels.Spectrum(3, [1, 0, 2]),
    kernels.Spectrum(12, ignore=["C", 1]),
    kernels.Spectrum(4, reverse_complement=True),
    GAPPED,
    kernels.Mismatch(6, profiles.lsgkm(6, 4, 1), True, allow_indefinite=True),
    (0.5 * GAPPED.normalized() + kernels.Spectrum(2) + 1).normalized().on(tuple),
]


@pytest.fixture
def no_blocks(monkeypatch):
    """Makes blocks seem endlessly slow, and fails the test if one is computed all the same."""

    def forbid():
        monkeypatch.setattr(run_blocks, "product_cost", lambda *_: 0)
        monkeypatch.setattr(run_products, "_MOST_WORDS", 1)  # Cuts the rows into pieces.
        monkeypatch.setattr(mismatch_blocks, "pair_total", lambda *_: np.inf)
        for kind in (run_blocks.RunBlocks, mismatch_blocks.MismatchBlocks, word_counts.WordCounts):
            monkeypatch.setattr(kind, "block", None)

    return forbid


@pytest.mark.parametrize(
    "letters", ["A", "ACGT", "ACGTN", [*"ACGT", *range(36)], [*"ACGT" * 20, *range(300)]]
)
@pytest.mark.parametrize("kernel", SHORTCUTS, ids=range(len(SHORTCUTS)))
def test_products_need_no_blocks(kernel, letters, no_blocks):
    X, Y = related(14, 40, letters)[:9], related(30, 40, letters)
    block, square = kernel(X, Y), kernel(Y)
    vectors = np.random.default_rng(0).normal(size=(30, 18))
    no_blocks()
    operator = scale.gram_operator(kernel, X, Y)
    for ours, expected in [
        (operator @ vectors[:, 0], block @ vectors[:, 0]),
        (operator @ vectors, block @ vectors),
        (operator.T @ (1j * vectors[:9, :2]), 1j * block.T @ vectors[:9, :2]),
        (scale.gram_operator(kernel, Y) @ vectors[:, :1], square @ vectors[:, :1]),
    ]:
        assert ours.shape == expected.shape
        np.testing.assert_allclose(ours, expected, atol=1e-12 * max(1, abs(square).max()))


@pytest.mark.parametrize(("letters", "length"), [("AC", 9), ("ACGT", 7), (range(20), 3)])
def test_the_table_of_all_words(letters, length, monkeypatch):
    monkeypatch.setattr(mismatch_sums.MaskSums, "_listing_cost", lambda _: np.inf)
    words, every = Words(encode(related(20, 40, letters)), length), range(20)
    blocks = mismatch_blocks.MismatchBlocks(words, [Fraction(7), Fraction(-1, 3), Fraction(2)])
    vectors = np.random.default_rng(0).normal(size=(20, 2))
    expected = blocks.block(every, every) @ vectors
    np.testing.assert_allclose(
        blocks.sums.product(every, every, vectors, 1e99), expected, atol=1e-9
    )


@pytest.mark.parametrize(
    "kernel", [kernels.WeightedDegree(20, shifts={1: 0.2}), kernels.GappedKmer(11, 7)]
)
def test_the_faster_way_is_chosen(kernel):
    codes = np.random.default_rng(0).integers(4, size=(6000, 60))
    X = [row.tobytes().decode() for row in np.frombuffer(b"ACGT", np.uint8)[codes]]
    blocks, ones = kernel._blocks(Inputs(X, 3000)), np.ones((3000, 1))
    assert blocks.product(range(1), range(3000, 6000), ones) is None
    assert blocks.product(range(6000), range(6000), np.ones((6000, 1))) is not None


def test_a_sum_with_a_kernel_that_has_no_shortcut():
    X = related(150, 40)
    kernel = (
        GAPPED + kernels.Spectrum(2) ** 2 + kernels.LocalityImproved([2, 1], 2, 1, align="left")
    )
    vector = np.arange(150.0)
    np.testing.assert_allclose(scale.gram_operator(kernel, X) @ vector, kernel(X) @ vector)
    np.testing.assert_allclose(
        scale.gram_operator(kernel, X[:70], X) @ vector, kernel(X)[:70] @ vector
    )


def test_a_subclass_keeps_its_own_values():
    @dataclass(eq=False)
    class Doubled(kernels.Spectrum):
        def __call__(self, X, Y=None):
            return 2 * kernels.Spectrum(self.k)(X, Y)

    assert (scale.gram_operator(Doubled(1), ["AA"], ["A"]) @ np.ones(1)).tolist() == [4]


def test_errors_are_those_of_the_matrix():
    with pytest.raises(NotPSDError):
        scale.gram_operator(kernels.Mismatch(1, [1, 2]), ["A"], ["C"])
    with pytest.raises(ValueError, match=r"X\[1\].*overflows"):
        scale.gram_operator(kernels.Spectrum(1, [1e307]), ["C", "A" * 99]) @ np.ones(2)
    assert (scale.gram_operator(GAPPED, [], ["ACGT"]) @ np.ones((1, 2))).shape == (0, 2)
    assert (scale.gram_operator(GAPPED, ["ACGT"], []) @ np.ones(0)).tolist() == [0]
