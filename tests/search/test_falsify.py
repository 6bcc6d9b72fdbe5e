import math
import random
import time
from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import psdverify as pv
from psdverify import domains, kernels
from psdverify.search import falsify as module
from tests.cases.zoo import common_substring, dot, edit_distance, edit_exp, power_exp

LINE, PLANE = domains.vectors(1, -3, 3), domains.vectors(2, -3, 3)
quick = partial(pv.falsify, budget=12_000, seconds=None)


def printed_by(verdict, kernel):
    lines = []
    exec(verdict.details["snippet"], {"kernel": kernel, "print": lines.append})
    return lines[0]


def test_the_periodic_kernel_of_scikit_learn_fails_in_the_plane_only():
    kernel = gp.ExpSineSquared()
    corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)]
    assert np.linalg.eigvalsh(kernel(np.array(corners)))[0] == pytest.approx(-0.338, abs=1e-3)
    assert sorted(quick(kernel, corners).witness.inputs) == sorted(corners)
    assert len(quick(kernel, PLANE).witness.inputs) == 3
    assert quick(kernel, LINE).status == "undecided"


def test_tanh_fails_on_two_points_of_the_line():
    assert sorted(quick(lambda x, y: math.tanh(x * y), [1, 2]).witness.inputs) == [1, 2]
    assert len(quick(lambda x, y: math.tanh(x * y), LINE).witness.inputs) == 2


def test_a_gaussian_on_twelve_even_points_is_not_accused():
    verdict = quick(gp.RBF(1), np.linspace(0, 1, 12)[:, None])
    assert (verdict.status, verdict.details["finding"]) == ("undecided", "nothing")


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda x, y: 1 / 0, "raised ZeroDivisionError"),
        (lambda x, y: None, "returned None"),
        (lambda x, y: "1", "must return a number"),
        (lambda x, y: math.nan, "returned nan"),
        (lambda x, y: math.inf if x == y == "BB" else 1.0, "returned inf on 'BB' and 'BB'"),
        (lambda x, y: 1j, "must be real"),
        (lambda x, y: 10**400, "finite as floats"),
        (lambda x, y: random.random(), "is random"),
    ],
)
def test_a_broken_kernel_is_named_with_its_inputs(kernel, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        quick(kernel, domains.strings("AB", 2, 6))
    assert caught.match(r"'[AB]+' and '[AB]+'")


def test_a_gram_function_that_raises_is_traced_to_one_input():
    def gram(X, Y):
        lengths = np.array([1 / (len(x) - 7) for x in X]), np.array([1 / (len(y) - 7) for y in Y])
        return np.outer(*lengths)

    with pytest.raises(ValueError, match=r"ZeroDivisionError.* on 'A{7}'$"):
        quick(gram, ["A" * n for n in range(200)], budget=200_000)


@pytest.mark.parametrize(
    "kernel",
    [
        lambda x, y: np.exp(-np.sum((x - y) ** 2)),
        lambda x, y: x @ y,
        lambda x, y: np.dot(x + y, x + y) - np.dot(x, x) - np.dot(y, y) + 1,
        lambda x, y: np.dot(x, y) / np.linalg.norm(x) / np.linalg.norm(y),
        lambda x, y: Decimal(str(dot(x, y))),
        lambda x, y: Fraction(x[0]) * Fraction(y[0]),
        lambda X: X @ X.T,
        pairwise.rbf_kernel,
        lambda X, Y: pairwise.rbf_kernel(np.float32(X), np.float32(Y)),
        gp.Matern(nu=0.5) + gp.WhiteKernel(),
    ],
)
def test_valid_kernels_in_every_calling_style(kernel):
    assert quick(kernel, PLANE, budget=5000).status == "undecided"


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (lambda x, y: np.exp(-np.sum((x - y) ** 4)), PLANE),
        (lambda x, y: np.dot(x, x) + np.dot(y, y) - np.dot(x + y, x + y), PLANE),
        (lambda x, y: np.tanh(x * y), LINE),
        (lambda x, y: abs(x[0] - y[0]) < 1, LINE),
        (lambda X: np.tanh(X @ X.T), PLANE),
        (pairwise.sigmoid_kernel, PLANE),
        (pairwise.sigmoid_kernel, np.random.default_rng(0).normal(size=(50, 3))),
        (
            lambda X, Y: [[common_substring(x, y) for y in Y] for x in X],
            domains.strings("AB", 3, 6),
        ),
        (lambda x, y: len(x) - len(y) + 9, domains.sets(5)),
        (lambda g, h: max(g.size(), h.size()), domains.graphs(2, 5, labels="CN")),
        (lambda s, t: max(len(s), len(t)), domains.trees("AB", 2, 5)),
        (edit_exp(0.1), st.text("AB", max_size=6)),
        (power_exp(2.5), st.tuples(st.floats(-2, 2))),
        (kernels.Shifted(shifts={1: "0.6"}), domains.strings("AB", 20, 20)),
        (kernels.Shifted(shifts={1: 0.6}).normalized(), domains.strings("AB", 20, 20)),
    ],
)
def test_the_snippet_reproduces_a_refutation(kernel, domain):
    verdict = quick(kernel, domain)
    assert verdict.status == "not_psd"
    assert abs(printed_by(verdict, kernel)) == pytest.approx(-verdict.witness.value)


def test_a_slight_defect_on_float_data_is_confirmed():
    assert pv.falsify(pairwise.sigmoid_kernel, load_iris().data, seconds=None).status == "not_psd"


def test_a_refutation_of_coarse_values_mentions_noise():
    def eighths(x, y):
        return int(8 * power_exp(2)(x, y))

    assert "noise=" in quick(eighths, LINE).reason
    assert quick(eighths, LINE, noise=1 / 8).status == "undecided"
    assert "noise=" not in quick(power_exp(3), LINE).reason


def test_a_gram_function_that_refuses_the_domain_is_quoted_on_that():
    with pytest.raises(ValueError, match=r"^the kernel raised ValueError\('X contains negative"):
        quick(pairwise.chi2_kernel, PLANE)


def test_strkernels_objects():
    strkernels = pytest.importorskip("strkernels")
    kernel = strkernels.SpectrumStringKernel(order=2)
    assert quick(kernel, domains.strings("ACGT", 8, 8), budget=3000).status == "undecided"


def test_extreme_floats_from_a_strategy_raise_no_alarm():
    def brownian(x, y):
        return abs(x) + abs(y) - abs(x - y)

    assert quick(brownian, st.floats(-1e6, 1e6)).status == "undecided"


@settings(max_examples=1)
@given(st.integers(3, 9))
def test_a_strategy_works_inside_a_hypothesis_test(top):
    assert quick(max, st.integers(0, top)).status == "not_psd"


def test_our_kernel_keeps_its_guard():
    kernel = kernels.Shifted(shifts={1: 1})
    assert quick(kernel, domains.strings("AB", 5, 5)).status == "not_psd"
    assert not kernel.allow_indefinite


def test_symmetry_and_the_diagonal_are_findings():
    lopsided = quick(lambda x, y: math.exp(-abs(x[0] - 1.01 * y[0])), LINE)
    assert lopsided.details["finding"] == "asymmetric"
    negative = quick(lambda x, y: dot(x, y) - 1, PLANE)
    assert negative.details["finding"] == "negative_diagonal"
    assert negative.witness.inputs == [(0.0, 0.0)]


def test_exact_values_show_a_defect_far_below_rounding():
    verdict = quick(lambda x, y: 1 + Fraction(x != y, 10**40), ["a", "b", "c"])
    assert verdict.details["exact"]
    assert len(verdict.witness.inputs) == 2
    assert verdict.witness.value < 0


@pytest.mark.parametrize("budget", [100, 1000, 20_000])
@pytest.mark.parametrize("power", [2, 3])
def test_the_budget_is_never_passed(budget, power):
    calls = []
    verdict = quick(lambda *xy: calls.append(xy) or power_exp(power)(*xy), PLANE, budget=budget)
    assert len(calls) <= verdict.details["evaluations"] <= budget
    assert all(x in PLANE and y in PLANE for x, y in calls)


def test_the_time_limit_ends_a_slow_kernel():
    verdict = pv.falsify(lambda x, y: time.sleep(0.001) or dot(x, y), PLANE, seconds=0.05)
    assert verdict.details["timed_out"]
    assert verdict.details["evaluations"] < 100


def test_a_seed_fixes_the_result():
    first, again, other = (quick(power_exp(2.1), PLANE, seed=seed).details for seed in (1, 1, 2))
    assert first == again
    assert first["inputs"] != other["inputs"]


def test_a_small_domain_ends_early():
    assert pv.falsify(lambda x, y: x == y, ["a", "b", "c"]).details["evaluations"] < 200


def test_progress_goes_to_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(module, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    quick(dot, PLANE, progress=True)
    output = capsys.readouterr()
    assert "Searching" in output.err
    assert not output.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kernel": np.eye(2)}, "kernel must be"),
        ({"kernel": gp.RBF}, "make an instance"),
        ({"domain": "ACGT"}, "domain must"),
        ({"domain": []}, "domain is empty"),
        ({"domain": st.nothing()}, "generates nothing"),
        ({"budget": 5}, "budget must"),
        ({"seed": 0.5}, "seed must"),
        ({"seconds": math.nan}, "seconds must"),
        ({"noise": -1}, "noise must"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pv.falsify(**{"kernel": dot, "domain": PLANE} | arguments)


@pytest.mark.parametrize("dim", [1, 2, 3, 4])
def test_a_function_of_two_vectors_is_not_taken_for_a_gram_function(dim):
    box = domains.vectors(dim)
    assert quick(lambda x, y: x @ y, box, budget=2000).status == "undecided"
    # On two equal arrays of points this gives a PSD matrix, which is not what it means.
    assert quick(lambda x, y: (x @ y.T) * (1 + np.linalg.norm(x - y)), box).status == "not_psd"


@pytest.mark.parametrize(
    ("calling", "kinds"),
    [
        ("pairs", (tuple, tuple)),
        ("arrays", (np.ndarray, np.ndarray)),
        ("numbers", (float, float)),
        ("blocks", (np.ndarray, np.ndarray)),
        ("gram", (np.ndarray,)),
    ],
)
def test_a_stated_convention_is_the_only_one_used(calling, kinds):
    seen = set()

    def kernel(*inputs):
        seen.add(tuple(map(type, inputs)))
        is_batched = calling in ("blocks", "gram")
        return np.ones((len(inputs[0]), len(inputs[-1]))) if is_batched else 1.0

    assert quick(kernel, LINE, calling=calling).status == "undecided"
    assert seen == {kinds}


def test_a_convention_must_be_known_and_suit_the_inputs():
    with pytest.raises(ValueError, match='"arrays" for'):
        quick(dot, PLANE, calling="vectors")
    with pytest.raises(ValueError, match="does not suit"):
        quick(dot, PLANE, calling="numbers")


@pytest.mark.parametrize(
    ("distance", "domain"),
    [
        (lambda x, y: math.dist(x, y) ** 2.05, PLANE),
        (lambda X, Y: pairwise.pairwise_distances(X, Y, "chebyshev"), domains.vectors(3)),
        (edit_distance, domains.strings("AB", 1, 6)),
    ],
)
def test_a_distance_that_lacks_negative_type(distance, domain):
    verdict = quick(distance, domain, negative_type=True)
    assert "negative type" in verdict.covers
    assert sum(verdict.witness.coefficients) == 0
    assert printed_by(verdict, distance) == pytest.approx(verdict.witness.value)


@pytest.mark.parametrize(
    "distance",
    [
        math.dist,
        lambda x, y: 1e6 + math.dist(x, y) ** 2,
        lambda x, y: round(math.dist(x, y) ** 2, 2),
        lambda x, y: np.float32(math.dist(x, y) ** 2),
        lambda x, y: x[0] + y[0] - dot(x, y),
    ],
)
def test_negative_type_is_not_accused(distance):
    finding = quick(distance, PLANE, negative_type=True).details["finding"]
    assert finding in ("nothing", "numerically_unstable")
