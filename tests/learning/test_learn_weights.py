"""The scores against the kernel itself, and the weights against signals that were planted."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import psdverify as pv
from psdverify import kernels, plot, profiles
from psdverify.learning import learn
from psdverify.learning.estimate import estimate
from psdverify.learning.scores import alignment_scores

KERNEL = kernels.WeightedDegree(4)
TABLE = {(a, b): 2 * (a == b) + ((a in "AG") == (b in "AG")) for a in "ACGT" for b in "ACGT"}


def noise(count, length, seed=0, letters="ACGT"):
    rows = np.random.default_rng(seed).choice(list(letters), (count, length))
    return ["".join(row) for row in rows]


def planted(places, word="GATC", length=80):
    """Random strings, each with the word at its place unless that is None."""
    pairs = zip(noise(len(places), length), places, strict=True)
    return [x if i is None else x[:i] + word + x[i + len(word) :] for x, i in pairs]


def peak(weights):
    return weights.float_positions().argmax()


@pytest.fixture(scope="module")
def sites():
    return planted([20, None] * 100), np.array([1, 0] * 100)


@pytest.mark.parametrize(
    ("kernel", "strings"),
    [
        (kernels.WeightedDegree(3), noise(5, 7, letters="AC")),
        (kernels.WeightedDegree(3, [0, 2, 1], ignore="N"), noise(5, 7, letters="AACN")),
        (kernels.WeightedDegree(2, align="left"), ["ACAACCA", "ACA", "", "CACAC", "AACAACC"]),
        (kernels.WeightedDegree(30), [x + "A" * 30 for x in noise(5, 4)]),
        (kernels.Shifted(), noise(5, 7)),
        (kernels.Shifted(TABLE, ignore="N"), noise(5, 7, letters="ACGTN")),
    ],
)
def test_scores_give_the_alignment_of_any_weights_less_its_mean_over_shuffles(kernel, strings):
    t, length = np.array([3.0, -1, 0.5, -2, -0.5]), max(map(len, strings))
    scores, _ = alignment_scores(kernel._checked(), strings, np.arange(5), t[:, None], 2)
    random = np.random.default_rng(1)
    w, rows = random.random(length), {s: random.random(length - s) for s in (1, 2)}
    options = kernel.get_params() | {"positions": w, "shifts": rows, "allow_indefinite": True}
    gram = type(kernel)(**options)(strings)
    by_chance = np.mean([u @ gram @ u for u in map(np.array, permutations(t))])
    ours = w @ scores[0] + sum(2 * (w[:-s] * row) @ scores[s, :-s] for s, row in rows.items())
    assert ours == pytest.approx((t @ gram @ t - by_chance) / (t @ t))


@pytest.mark.parametrize("seed", range(5))
def test_the_estimate_is_psd_before_any_repair(seed):
    random = np.random.default_rng(seed)
    scores = random.standard_cauchy((6, 30)) * 100
    band = estimate(scores, random.normal(size=(4, 6, 30)), learn._default_band(6, 30))
    lower = sum(np.diag(row[: 30 - s], -s) for s, row in enumerate(band))
    assert np.ptp(band[0]) > 0.1
    assert np.linalg.eigvalsh(lower)[0] > 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 12), st.integers(1, 15), st.integers(0, 20), st.booleans(), st.integers(0, 9))
def test_weights_are_proved_psd(count, length, max_shift, by_position, seed):
    strings, y = noise(count, length, seed, "AC"), np.arange(count) % 3
    weights = pv.learn_weights(KERNEL, strings, y, max_shift, by_position=by_position)
    assert pv.verify(weights).status == "psd"
    assert list(weights.shifts) == list(range(1, min(max_shift, length - 1) + 1))
    assert weights.float_positions().mean() == pytest.approx(1, abs=1e-3)


def test_an_estimate_that_is_not_psd_does_not_get_out(sites, monkeypatch):
    monkeypatch.setattr(learn, "estimate", lambda scores, *_: np.ones_like(scores))
    assert pv.verify(pv.learn_weights(KERNEL, *sites, 1, by_position=False)).status == "psd"


def test_a_fixed_word_gets_weight_and_a_wandering_one_gets_shifts(sites):
    fixed = pv.learn_weights(KERNEL, *sites)
    places = [place for i in range(100) for place in (17 + i % 7, None)]
    wandering = pv.learn_weights(KERNEL, planted(places), sites[1])
    assert 19 <= peak(fixed) <= 23
    assert fixed.positions[21] > 4 * fixed.positions[60]
    assert wandering.shifts[1][20] > 0.5 > 0.1 > fixed.shifts[1][20]


def test_each_of_several_classes_counts():
    weights = pv.learn_weights(KERNEL, planted([10, 40, 70] * 60), ["a", "b", "c"] * 60)
    w = weights.float_positions()
    assert w[[11, 41, 71]].min() > 3 * w[[26, 56]].max()


def test_regression_finds_the_letters_that_make_the_number():
    strings = noise(300, 80)
    counts = np.array([x[50:56].count("A") for x in strings])
    weights = pv.learn_weights(KERNEL, strings, counts, task="regression")
    assert 50 <= peak(weights) <= 55
    assert pv.learn_weights(KERNEL, strings, counts / 8 + 100) == weights


def test_labels_without_signal_leave_the_default():
    default = pv.Weights([1] * 80, profiles.raetsch(5))
    found = [pv.learn_weights(KERNEL, noise(100, 80, s), [0, 1] * 50) for s in range(10)]
    found.append(pv.learn_weights(KERNEL, ["ACGT" * 20] * 10, [0, 1] * 5))
    matrices = [pv.coefficient_matrix(weights).to_numpy() for weights in (default, *found)]
    is_default = [np.abs(matrix - matrices[0]).max() < 1e-4 for matrix in matrices[1:]]
    assert is_default[-1]
    assert sum(is_default) >= 8


def test_neither_the_order_of_rows_nor_the_names_of_classes_matter(sites):
    strings, y = sites
    renamed = np.array(["no", "yes"])[y[::-1]]
    assert pv.learn_weights(KERNEL, strings[::-1], renamed) == pv.learn_weights(KERNEL, *sites)


def test_sample_weights_choose_between_two_signals():
    strings, y = planted([10, None] * 50 + [60, None] * 50), [1, 0] * 100
    alone = pv.learn_weights(KERNEL, strings[:100], y[:100])
    assert pv.learn_weights(KERNEL, strings, y, sample_weight=[3] * 100 + [0] * 100) == alone
    assert peak(pv.learn_weights(KERNEL, strings, y, sample_weight=[1] * 100 + [4] * 100)) >= 59
    assert peak(pv.learn_weights(KERNEL, strings, y, sample_weight=[4] * 100 + [1] * 100)) <= 13


def test_a_position_is_not_marked_down_because_few_strings_reach_it():
    strings = [x[:10] + x[60:64] + x[14:] for x in planted([60, None] * 150)]
    strings[100:] = [x[:40] for x in strings[100:]]
    w = pv.learn_weights(kernels.WeightedDegree(4, align="left"), strings, [1, 0] * 150).positions
    assert w[61] / w[11] == pytest.approx(1, abs=0.2)


def test_the_kernel_may_be_wrapped(sites):
    plain = pv.learn_weights(KERNEL, *sites)
    assert pv.learn_weights(2 * KERNEL.normalized() + kernels.Spectrum(2), *sites) == plain
    assert pv.learn_weights(kernels.WeightedDegree(4, shifts={1: 9}), *sites) == plain
    padded = ["TT" + x for x in sites[0]]
    assert pv.learn_weights(KERNEL.on(lambda x: x[2:]), padded, sites[1]) == plain


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel": kernels.Spectrum(2)}, "exactly one WeightedDegree"),
        ({"kernel": KERNEL + KERNEL}, "holds 2"),
        ({"kernel": "rbf"}, "psdverify kernel"),
        ({"X": ["ACGT"] * 29 + ["AC"]}, "record 30 .* has length 2"),
        ({"X": [""] * 30}, "empty"),
        ({"X": [], "y": []}, "nothing to learn"),
        ({"y": [0, 1]}, "each of the 30"),
        ({"y": [1] * 30}, "two different labels"),
        ({"y": [0.5] * 29 + [np.nan]}, r"y\[29\] is nan"),
        ({"y": ["a"] * 29 + [None]}, r"y\[29\] is None"),
        ({"y": range(30)}, "classes or measurements"),
        ({"y": ["a", "b"] * 15, "task": "regression"}, "must hold numbers"),
        ({"task": "ranking"}, "task must be"),
        ({"sample_weight": [-1] * 30}, "sample_weight"),
        ({"sample_weight": [1, 0] * 15}, "two different labels"),
        ({"max_shift": -1}, "at least 0"),
        ({"max_shift": 101}, "limit is 100"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"kernel": KERNEL, "X": noise(30, 4), "y": [0, 1] * 15} | change
    with pytest.raises((TypeError, ValueError), match=message):
        pv.learn_weights(**arguments)


@pytest.mark.parametrize("by_position", [True, False])
def test_the_plotted_region_ends_where_the_verdict_changes(sites, by_position):
    weights = pv.learn_weights(KERNEL, *sites, 3, by_position=by_position)
    along, _, plane = plot.learned(weights)
    assert along.lines[0].get_ydata()[::2] == pytest.approx(weights.float_positions())
    assert plane.get_legend().get_texts()[1].get_text() == "Learned: PSD"
    for corner in plane.patches[0].get_xy()[::9]:
        for factor, status in (0.99, "psd"), (1.01, "not_psd"):
            scales = dict(zip((1, 2, 3), factor * corner[[0, 1, 1]], strict=True))
            rows = {s: (np.array(w, float) * scales[s]).tolist() for s, w in weights.shifts.items()}
            assert pv.verify(weights.with_shifts(rows)).status == status
    pyplot.close(plane.figure)


def test_one_shift_is_plotted_as_an_interval():
    plane = plot.learned(pv.Weights([1, 1], {1: "1/4"}))[2]
    assert plane.lines[1].get_xdata() == pytest.approx([-4, 4])
    pyplot.close(plane.figure)
    with pytest.raises(ValueError, match="no shifts"):
        plot.learned(pv.Weights([1, 1]))


def test_strings_of_unequal_lengths_get_one_weight_for_each_shift(sites):
    strings, y = sites
    kernel = kernels.WeightedDegree(3, align="left")
    assert pv.learn_weights(kernel, strings, y, 2).by_position
    assert not pv.learn_weights(kernel, [strings[0][:-1], *strings[1:]], y, 2).by_position
