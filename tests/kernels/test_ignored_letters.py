"""``ignore=`` and shift weights by position on every string kernel, against literal formulas."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from psdverify import kernels, profiles
from psdverify.kernels.strings import subsequence_blocks
from tests.kernels.test_positional import relatives
from tests.oracles import strings, substrings

HALF, BETAS, SHIFTS = Fraction(1, 2), [1, 0, 2, 3], {1: Fraction(1, 3), 2: Fraction(-1, 2)}
LOOSE = {"allow_indefinite": True, "align": "left"}
TABLE = {(a, b): 2 if a == b else -1 for a in "ACGT" for b in "ACGT"}
CASES = [
    (kernels.Spectrum(4, BETAS), lambda x, y: substrings.spectrum(x, y, BETAS)),
    (
        kernels.Subsequence(3, HALF, [1, 2, 3]),
        lambda x, y: substrings.subsequence(x, y, [1, 2, 3], HALF),
    ),
    (
        kernels.ShiftedSubsequence(2, [1, 2], shifts=SHIFTS, **LOOSE),
        lambda x, y: substrings.shifted_subsequence(x, y, [1, 2], None, SHIFTS),
    ),
    (
        kernels.WeightedDegree(4, BETAS, range(1, 11), SHIFTS, **LOOSE),
        lambda x, y: strings.weighted_degree(x, y, BETAS, range(1, 11), SHIFTS),
    ),
    (
        kernels.Shifted(None, None, SHIFTS, **LOOSE),
        lambda x, y: strings.shifted(x, y, None, SHIFTS),
    ),
    (
        kernels.Shifted(TABLE, None, SHIFTS, **LOOSE),
        lambda x, y: strings.shifted(x, y, None, SHIFTS, lambda *pair: TABLE.get(pair, 0)),
    ),
    (
        kernels.LocalityImproved([2, 1], 2, 2, align="left"),
        lambda x, y: strings.locality_improved(x, y, [2, 1], 2, 2),
    ),
    (
        kernels.CodonImproved([2, 1], HALF, 2, 1, **LOOSE),
        lambda x, y: strings.codon_improved(x, y, [2, 1], HALF, 2, 1),
    ),
]


@pytest.fixture(params=["by lists", "by recursion"], scope="module")
def subsequences(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "by recursion":
            patch.setattr(subsequence_blocks, "_sizes_if_listing_pays", lambda *_: None)
        yield


@pytest.mark.parametrize(("plain", "literal"), CASES, ids=lambda case: type(case).__name__)
@given(
    st.sampled_from(["N", "AN", "ACGTN"]).flatmap(
        lambda letters: st.lists(st.text(letters, max_size=10), min_size=1, max_size=4)
    )
)
def test_an_ignored_letter_matches_nothing(subsequences, plain, literal, X):
    kernel = type(plain)(**plain.get_params() | {"ignore": "N"})
    expected = [[literal(x.replace("N", "<"), y.replace("N", ">")) for y in X] for x in X]
    np.testing.assert_allclose(kernel(X), np.array(expected, float), atol=1e-9)
    np.testing.assert_allclose(kernel.diag(X), np.diag(np.array(expected, float)), atol=1e-9)
    assert kernel.pair(X[0], X[-1]) == expected[0][-1]


def test_padding_no_longer_makes_strings_alike():
    X = ["".join(x) + "N" * 30 for x in relatives(2, 30, rate=1)]
    assert kernels.Spectrum(5).normalized()(X)[0, 1] > 0.9
    assert kernels.Spectrum(5, ignore="N").normalized()(X)[0, 1] < 0.2


@pytest.mark.parametrize("ignore", [["<pad>"], {"<pad>", 7}])
def test_tokens_can_be_ignored(ignore):
    X = [("a", "<pad>", "p"), ("a", "<pad>", "p")]
    assert kernels.WeightedDegree(1, ignore=ignore)(X)[0, 1] == 2


def test_a_token_is_not_taken_for_its_letters():
    with pytest.raises(ValueError, match=r"give a list such as \['and'\]"):
        kernels.Spectrum(1, ignore="and").pair(["a", "cat"], ["a", "dog"])


@pytest.mark.parametrize("count", [255, 256, 257])
def test_a_blank_fits_beside_the_greatest_code(count):
    X = [tuple(range(count + 1))] * 6
    for kernel in (kernels.WeightedDegree(1), kernels.Spectrum(1), kernels.GappedKmer(1, 1)):
        assert (kernel.set_params(ignore=[count])(X) == count).all()


@pytest.mark.parametrize("ignore", [True, 7, b"N", [["N"]]])
def test_ignore_must_list_letters(ignore):
    with pytest.raises(TypeError, match="ignore must be letters"):
        kernels.Spectrum(2, ignore=ignore)(["ACGT"])


def coefficient_matrix(positions, shifts):
    matrix = np.diag(np.array(positions, object))
    for shift, weights in shifts.items():
        for i in range(len(positions) - shift):
            weight = weights[i] if isinstance(weights, list | tuple) else weights
            matrix[i, i + shift] = matrix[i + shift, i] = weight * positions[i]
    return matrix


def lift(matrix, compare, x, y):
    places = zip(*np.nonzero(matrix[: len(x), : len(y)]), strict=True)
    return sum(matrix[i, j] * compare(x[i:], y[j:]) for i, j in places)


def same_words(betas):
    return lambda u, v: sum(b for n, b in enumerate(betas, 1) if len(u) >= n and u[:n] == v[:n])


def same_pairs(u, v):
    return (u[0] == v[0]) * sum(a == b for a in u[1:] for b in v[1:])


@pytest.mark.parametrize("length", [9, 64, 330])
@pytest.mark.parametrize("flat", [False, True])
def test_a_shift_weight_for_each_position(subsequences, length, flat):
    rng = np.random.default_rng(length)
    X = [x[: length - n] for n, x in enumerate(relatives(5, length, rate=0.02))]
    positions = [1] * length if flat else rng.integers(0, 5, length).tolist()
    shifts = {
        1: [Fraction(n, 3) for n in rng.integers(-2, 4, length - 1).tolist()],
        2: HALF,
        3: [HALF * n for n in rng.integers(0, 2, length - 3).tolist()],
    }
    matrix, long = coefficient_matrix(positions, shifts), [1, 0, 2] + [1] * 140
    cases = [
        (kernels.WeightedDegree(4, BETAS, positions, shifts, **LOOSE), same_words(BETAS)),
        (kernels.WeightedDegree(143, long, positions, shifts, **LOOSE), same_words(long)),
        (kernels.Shifted(TABLE, positions, shifts, **LOOSE), lambda u, v: TABLE[u[0], v[0]]),
        (kernels.ShiftedSubsequence(2, None, positions, shifts, **LOOSE), same_pairs),
    ]
    for kernel, compare in cases[: 4 if length < 100 else 3]:
        values = kernel(X)
        for i, j in [(0, 0), *combinations(range(3), 2)]:
            expected = lift(matrix, compare, X[i], X[j])
            assert values[i, j] == pytest.approx(float(expected), rel=1e-12, abs=1e-9)
        assert kernel.pair(X[1], X[2]) == expected


def test_shoguns_shift_vectors(real_data):
    compared = 0
    for case in json.loads((real_data / "shogun_shifts.json").read_text()):
        X, theirs = case["inputs"], np.array(case["gram"])
        if not np.allclose(theirs, theirs.T):  # Uneven positions with shifts: no kernel at all.
            continue
        reach = np.broadcast_to(case["reach"], len(X[0]))
        shifts = profiles.limited(profiles.shogun(10), reach)
        kernel = kernels.WeightedDegree(case["degree"], None, case["positions"], shifts)
        np.testing.assert_allclose(kernel(X), theirs, rtol=1e-12)
        compared += 1
    assert compared == 4
