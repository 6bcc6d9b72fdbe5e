import math
import time

import numpy as np
import pytest

import psdverify as pv
from psdverify import domains, kernels
from psdverify.testing import assert_psd
from tests.cases.zoo import ZOO, dot, edit_exp

LINE = domains.vectors(1, -3, 3)


def tanh(x, y):
    return math.tanh(dot(x, y))


@pytest.mark.parametrize(
    ("kernel", "where"),
    [
        (tanh, {"domain": LINE}),
        (kernels.Shifted(shifts={1: "0.7"}), {"domain": domains.strings("AC", 9, 9)}),
        (kernels.WeightedDegree(2, shifts={1: 1}), {"length": 6, "alphabet": "ACGT"}),
        (kernels.Shifted(shifts={1: 1}, align="left"), {"domain": domains.strings("AC", 1, 6)}),
    ],
)
def test_a_failure_prints_a_snippet_that_reproduces_it(kernel, where):
    with pytest.raises(AssertionError, match="Not PSD") as caught:
        assert_psd(kernel, **where)
    printed = []
    exec(str(caught.value).split("`kernel`:")[1], {"kernel": kernel, "print": printed.append})
    assert printed[0] < 0


def test_a_proof_is_used_where_there_is_one():
    assert assert_psd(kernels.Spectrum(3)).status == "psd"
    assert assert_psd(kernels.SubsetTree(), domains.trees()).status == "psd"
    assert (
        assert_psd(kernels.Shifted(shifts={1: "0.55"}), domains.strings("AC", 4, 4)).status == "psd"
    )
    assert assert_psd(pv.Weights([1, 1], {1: 1})).status == "psd"
    with pytest.raises(AssertionError, match="Coefficients"):
        assert_psd([[1, 2], [2, 1]])


def test_a_refutation_outside_the_domain_does_not_count():
    kernel = kernels.Shifted(shifts={1: "0.55"}, align="left")
    assert pv.verify(kernel).status == "not_psd"
    assert assert_psd(kernel, domains.strings("AC", 1, 4), budget=2000).status != "not_psd"


def test_without_a_proof_a_domain_is_needed():
    kernel = kernels.Convolution(list, lambda a, b: a == b)
    with pytest.raises(AssertionError, match="give a domain"):
        assert_psd(kernel)
    assert assert_psd(kernel, domains.strings(), budget=1000).status == "undecided"
    with pytest.raises(TypeError, match="needs a domain"):
        assert_psd(dot)


def test_instability_fails_on_request():
    assert_psd(ZOO["rbf_float32"].k, LINE, budget=5000)
    with pytest.raises(AssertionError, match="numerically unstable"):
        assert_psd(ZOO["rbf_float32"].k, LINE, budget=5000, stable=True)


def test_an_unconfirmed_form_fails_and_its_cure_works():
    def offset(x, y):
        return 1e6 + edit_exp(0.5)(x, y)

    domain = domains.strings("AC", 1, 4)
    with pytest.raises(AssertionError, match=r"eigenvalues down to -.*noise=") as caught:
        assert_psd(offset, domain)
    assert caught.value.verdict.details["finding"] == "unconfirmed"
    with pytest.raises(AssertionError, match="Not PSD"):
        assert_psd(offset, domain, noise=0)


def test_a_search_that_saw_nothing_does_not_pass():
    with pytest.raises(AssertionError, match="raise seconds"):
        assert_psd(lambda x, y: time.sleep(0.002) or tanh(x, y), LINE, seconds=0.001)


@pytest.mark.parametrize("wrap", [lambda k: k, lambda k: k.normalized(), lambda k: 2 * k + k])
def test_the_length_of_strings_does_not_bound_a_lifts_positions(wrap):
    lift = kernels.Lift(list, lambda c: "ACGT".index(c) + 1, key=len, shifts={1: "9/10"})
    assert lift.pair("AG", "CT") ** 2 > lift.pair("AG", "AG") * lift.pair("CT", "CT")
    with pytest.raises(AssertionError, match="Not PSD"):
        assert_psd(wrap(lift), domains.strings("ACGT", 2, 2))


def test_a_table_that_is_indefinite_by_rounding_passes():
    kernel = kernels.Shifted(lambda a, b: math.cos("ACGT".index(a) - "ACGT".index(b)))
    assert "floats round" in pv.verify(kernel, length=3, alphabet="ACGT").reason
    assert assert_psd(kernel, domains.strings("ACGT", 1, 3)).status == "undecided"
    with pytest.raises(AssertionError, match="floats round"):
        assert_psd(kernel, domains.strings("ACGT", 3, 3), stable=True)
    with pytest.raises(AssertionError, match="weight 5 of shift 1"):
        assert_psd(kernel.set_params(shifts={1: 5}), domains.strings("ACGT", 3, 3))


def test_a_proof_for_another_length_does_not_pass():
    kernel = kernels.Shifted(positions=[1, 1])
    assert assert_psd(kernel, domains.strings("AC", 1, 9)).status == "psd"
    with pytest.raises(Exception, match="positions has 2 weights"):
        assert_psd(kernel, domains.strings("AC", 5, 9))


def test_a_range_of_lengths_is_refuted_at_its_longest():
    with pytest.raises(AssertionError, match="length 10"):
        assert_psd(kernels.Shifted(shifts={1: 2}), domains.strings("ACGT", 8, 10))


@pytest.mark.parametrize("options", [{}, {"params": {"scale": (1, 2)}}])
def test_a_search_that_the_clock_ends_does_not_pass(options):
    def slow(x, y, scale=1):
        time.sleep(1e-4)
        return scale * dot(x, y)

    with pytest.raises(AssertionError, match=r"raise seconds=.*lower budget="):
        assert_psd(slow, LINE, seconds=0.5, **options)


def test_a_later_sample_does_not_clear_an_unconfirmed_one():
    def offset(x, y):
        return 1e7 + edit_exp(0.5)(x, y)

    with pytest.raises(AssertionError, match="could not be told from noise"):
        assert_psd(offset, domains.strings("AC", 1, 14), budget=40_000)


def test_a_function_on_a_finite_domain_is_proved():
    assert assert_psd(lambda x, y: len(x & y), domains.sets(5)).status == "psd"
    assert assert_psd(lambda x, y: len(x ^ y), domains.sets(5), negative_type=True).status == "psd"
    with pytest.raises(AssertionError, match="c @ K @ c"):
        assert_psd(lambda x, y: len(x ^ y), domains.sets(5))


def test_a_matrix_that_is_indefinite_by_rounding_passes():
    x = np.random.default_rng(0).normal(size=(8, 30)).astype("f4")
    assert assert_psd((x.T @ x).astype(float)).status != "not_psd"


def test_a_formula_needs_a_proof():
    assert assert_psd("exp(-r) * cos(r)", domains.space(2)).status == "psd"
    with pytest.raises(AssertionError, match="Not PSD"):
        assert_psd("exp(-r) * cos(r)", domains.space(3))


def damped(x, y):
    return math.exp(-math.dist(x, y)) * math.cos(math.dist(x, y))


@pytest.mark.parametrize("code", [damped, lambda x, y: np.float32(damped(x, y))])
def test_code_that_computes_a_proved_formula_passes(code):
    verdict = assert_psd(code, domains.space(2), formula="exp(-r) * cos(r)")
    assert verdict.status == "psd"
    assert "tested on" in verdict.covers
    with pytest.raises(AssertionError, match="Not PSD"):
        assert_psd(code, domains.space(3), formula="exp(-r) * cos(r)")


@pytest.mark.parametrize(
    "code",
    [
        lambda x, y: 1.000001 * damped(x, y),
        lambda x, y: damped(x, y) * (math.dist(x, y) < 8),
        lambda x, y: damped(x, y) + 1e-6 * (x == y),
        lambda x, y: damped(x, y) * (x <= y),
    ],
)
def test_code_that_computes_something_else_fails(code):
    with pytest.raises(AssertionError, match="where the formula gives") as caught:
        assert_psd(code, domains.space(2), formula="exp(-r) * cos(r)")
    assert caught.value.verdict.details["finding"] == "mismatch"
