"""Timestamps and years: expanded distances cancel there, and real defects must still show."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel

import psdverify as pv
from psdverify import domains

EPOCH = 1.7e9


def stamps(step):
    return EPOCH + step * np.arange(100.0)[:, None]


def expanded_single(X, Y):
    X, Y = np.asarray(X, "f4"), np.asarray(Y, "f4")
    return np.exp(-np.maximum((X * X).sum(1)[:, None] + (Y * Y).sum(1) - 2 * X @ Y.T, 0) / 2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (lambda X, Y: rbf_kernel(X, Y, gamma=1 / (2 * 3600**2)), stamps(600)),
        (rbf_kernel, stamps(1)),
        (lambda X, Y: rbf_kernel(X, Y, gamma=1 / 7200), stamps(7)),
        (lambda X, Y: rbf_kernel(X, Y, gamma=1 / 7200), stamps(7).astype(int).tolist()),
        (expanded_single, domains.vectors(1, 2000, 2010)),
        (expanded_single, np.linspace(2000, 2010, 121)[:, None]),
        (expanded_single, np.arange(5000, 5100)[:, None]),
    ],
)
def test_cancellation_is_not_a_defect(kernel, domain, seed):
    verdict = pv.falsify(kernel, domain, seed=seed, budget=20_000, seconds=None)
    assert verdict.details["finding"] == "numerically_unstable"


@pytest.mark.parametrize("domain", [stamps(1), domains.vectors(1, EPOCH, EPOCH + 100)])
@pytest.mark.parametrize(
    "kernel",
    [
        lambda X, Y: np.tanh((X - EPOCH) @ (Y - EPOCH).T / 2500),
        lambda X, Y: np.exp(-((cdist(X, Y) / 3) ** 2.5)),
        lambda X, Y: 1.0 * (cdist(X, Y) <= 3),
    ],
)
def test_real_defects_are_still_found(kernel, domain):
    assert pv.falsify(kernel, domain, budget=20_000, seconds=None).status == "not_psd"
