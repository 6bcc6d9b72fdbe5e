"""Hyperparameters."""

import math

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, WhiteKernel

import psdverify as pv
from psdverify import domains, kernels
from psdverify.search.settings import settings
from psdverify.testing import assert_psd
from tests.cases.zoo import power_exp

PLANE = domains.vectors(2)


def test_ends_are_included_and_wide_ranges_are_logarithmic():
    found = settings({"scale": (1e-3, 1e3), "power": (0, 2), "order": [1, 2, 5]}, seed=0)
    scales, powers, orders = zip(*(setting.values() for setting in found), strict=True)
    assert {(s, p) for s in (1e-3, 1e3) for p in (0, 2)} <= set(zip(scales, powers, strict=True))
    assert {math.floor(math.log10(scale)) for scale in scales} == set(range(-3, 4))
    assert all(0 <= power <= 2 for power in powers) and any(power % 1 for power in powers)
    assert set(orders) == {1, 2, 5}


def with_keyword(x, y, power=1):
    return power_exp(power)(x, y)


@pytest.mark.parametrize("kernel", [power_exp, with_keyword])
def test_a_failure_names_the_kernel_and_the_values(kernel):
    assert (
        assert_psd(kernel, PLANE, params={"power": (0.5, 2)}, budget=20_000).status == "undecided"
    )
    with pytest.raises(AssertionError, match=f"{kernel.__name__} with power=2.2:") as caught:
        assert_psd(kernel, PLANE, params={"power": (0.5, 2.2)})
    details, printed = caught.value.verdict.details, []
    assert details["params"] == {"power": 2.2}
    exec(details["snippet"], {"kernel": kernel, "print": printed.append})
    assert printed[0] < 0


def test_a_fault_between_the_ends_is_found():
    def build(share):
        return power_exp(1 + 6 * share * (1 - share))

    assert pv.falsify(build, PLANE, params={"share": (0, 1)}, budget=40_000).status == "not_psd"


def test_an_object_is_copied_and_its_parts_are_set():
    kernel = 2 * RBF(1.0) * ExpSineSquared(1.0, 1e5)
    verdict = pv.falsify(kernel, PLANE, params={"periodicity": (1, 1e5)})
    assert verdict.details["params"] == {"periodicity": 1}
    assert kernel.k2.periodicity == 1e5


def test_our_kernels_are_proved_or_refuted_for_each_setting():
    shifts = {"shifts": [{1: "1/4"}, {1: "3/4"}]}
    with pytest.raises(AssertionError, match=r"Shifted with shifts=.1: '3/4'"):
        assert_psd(kernels.Shifted(), domains.strings("AC", 40, 40), params=shifts)


def test_the_budget_is_shared():
    verdict = pv.falsify(RBF, PLANE, params={"length_scale": (0.1, 10)}, budget=30_000)
    assert 20_000 < verdict.details["evaluations"] <= 30_000


@pytest.mark.parametrize(
    ("kernel", "params", "message"),
    [
        (power_exp, {"exponent": (1, 2)}, "exponent"),
        (RBF(), {"scale": (1, 2)}, "scale"),
        (power_exp, {"power": (2, 1)}, "low ≤ high"),
        (power_exp, {"power": (1, math.inf)}, "finite"),
        (power_exp, {"power": 2}, "list of values"),
        (power_exp, {"power": []}, "list of values"),
        (power_exp, ["power"], "must be a dict"),
        (power_exp, {"power": (-1, 1)}, "The parameters were power=-1"),
    ],
)
def test_bad_params(kernel, params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pv.falsify(kernel, PLANE, params=params)


def test_settings_that_are_all_proved_pass():
    verdict = assert_psd(lambda x, y, p: len(x & y) ** p, domains.sets(4), params={"p": [1, 2]})
    assert verdict.status == "undecided"


def test_white_noise_counts_as_it_does_in_a_gaussian_process():
    kernel = ExpSineSquared() + WhiteKernel(2)
    data = np.random.default_rng(0).uniform(-3, 3, (12, 2))
    assert np.linalg.eigvalsh(kernel(data, data))[0] < 0 < np.linalg.eigvalsh(kernel(data))[0]
    assert_psd(kernel, data)
    witness = pv.falsify(kernel, PLANE, seconds=None).witness
    c = np.array(witness.coefficients, dtype=float)
    assert c @ kernel(np.array(witness.inputs)) @ c == pytest.approx(witness.value)
