"""The string kernels against Gram matrices that other libraries computed."""

import json
from pathlib import Path

import numpy as np
import pytest

from psdverify import kernels

PEERS = json.loads((Path(__file__).parents[1] / "cases" / "peers.json").read_text("utf-8"))
CASES = [case for case in PEERS if case["kernel"] in {"WeightedDegree", "Spectrum", "Subsequence"}]


def assert_matches(case):
    kernel = getattr(kernels, case["kernel"])(**case["params"])
    if case["normalized"]:
        kernel = kernel.normalized()
    X, expected, rtol = case["inputs"], np.array(case["gram"]), case["rtol"]
    np.testing.assert_allclose(kernel(X), expected, rtol=rtol, err_msg=str(kernel))
    np.testing.assert_allclose(kernel(X[:2], X[1:]), expected[:2, 1:], rtol=rtol)
    assert float(kernel.pair(X[0], X[1])) == pytest.approx(expected[0, 1], rel=rtol)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['peer']} {case['kernel']}")
def test_peer(case):
    assert_matches(case)


def test_shogun(real_data):
    cases = json.loads((real_data / "shogun.json").read_text("utf-8"))
    assert cases
    for case in cases:
        assert_matches(case)
