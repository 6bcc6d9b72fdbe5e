"""Valid formulas whose values hide their errors, and invalid ones that look like them."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import strategies as st

import psdverify as pv
from psdverify import domains
from psdverify.search.chopping import chopping
from tests.cases.zoo import dot
from tests.search.radial_zoo import radial
from tests.search.second_zoo import dot32, embedding, jaccard, rbf, spectrum_cosine

LINE, WORDS = domains.vectors(1), domains.strings("ACGT", 2, 9)
RNG = np.random.default_rng(0)


def counts(text):
    return np.array([text.count(letter) for letter in "ACGT"])


def naive_covariance(x, y):
    a, b = counts(x) / 3 + 1e7, counts(y) / 3 + 1e7
    return float(np.mean(a * b) - a.mean() * b.mean())


def cosine_or_zero(x, y):
    norms = math.sqrt(dot(x, x) * dot(y, y))
    return dot(x, y) / norms if norms else 0.0


ROUNDED = {
    "fraction of a float": (lambda x, y: Fraction(rbf(x, y)) / 3 + 1, LINE),
    "fraction on strings": (lambda x, y: 1 + Fraction(spectrum_cosine(x, y)) / 3, WORDS),
    "fraction of a decimal": (lambda x, y: Fraction(str(spectrum_cosine(x, y))), WORDS),
    "fraction of a cosine": (lambda x, y: Fraction(math.cos(x - y)), [0, 1, 2, 3]),
    "integer of a float": (lambda x, y: int(1e15 * spectrum_cosine(x, y)), WORDS),
    "fixed point": (lambda x, y: int(1000 * rbf(x, y)), LINE),
    "cancellation on strings": (lambda x, y: (spectrum_cosine(x, y) + 1e12) - 1e12, WORDS),
    "single precision inside": (lambda x, y: dot32(embedding(x), embedding(y)) / 3, WORDS),
    "a float overflows": (
        lambda x, y: math.exp(dot(x, y)) / math.sqrt(math.exp(dot(x, x)) * math.exp(dot(y, y))),
        domains.vectors(1, -22, 22),
    ),
    "underflow": (cosine_or_zero, st.tuples(st.floats(-3, 3), st.floats(-3, 3))),
}
RUINED = {
    "int64 wraps": (lambda x, y: (1 + counts(x) @ counts(y)) ** 12, WORDS),
    "int64 wraps unseen": (lambda x, y: float((1 + counts(x) @ counts(y)) ** 12), WORDS),
    "uint8 wraps": (lambda x, y: float(x @ y), RNG.integers(0, 2, (60, 600)).astype("u1")),
    "a Gram function wraps": (lambda X, Y: (X @ Y.T + 1) ** 9, RNG.integers(0, 20, (60, 3))),
    "all digits cancel": (lambda x, y: (rbf(x, y) + 1e15) - 1e15, LINE),
    "all digits cancel on strings": (naive_covariance, WORDS),
    "close inputs cancel": (
        radial(lambda r: 2 * (1 - math.cos(r)) / r**2),
        domains.vectors(1, 0, 1e-4),
    ),
    "cached single precision": (cache(lambda x, y: dot32(embedding(x), embedding(y)) / 3), WORDS),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [*ROUNDED, *RUINED])
def test_a_valid_formula_is_not_accused(name, seed):
    verdict = pv.falsify(*(ROUNDED | RUINED)[name], seed=seed, budget=30_000, seconds=None)
    assert verdict.status == "undecided"
    assert name in RUINED or verdict.details["finding"] != "unconfirmed"


@pytest.mark.parametrize("name", [name for name in RUINED if "wraps" in name])
def test_wrapped_integers_do_not_pass_either(name):
    with pytest.raises(AssertionError, match="overflow"):
        pv.testing.assert_psd(*RUINED[name], budget=30_000)


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (lambda x, y: float(jaccard(x, y) >= 0.2), domains.sets(8, 1, 5)),
        (lambda x, y: Fraction(math.tanh(dot(x, y))), LINE),
        (lambda x, y: math.tanh(dot(x, y)) / (1 + np.exp(-900 * x[0] * y[0])), LINE),
        (lambda x, y: math.exp(-(abs(round(x[0]) - round(y[0])) ** 3) / 20), LINE),
        (lambda x, y: 10**30 + max(len(x), len(y)), WORDS),
    ],
)
def test_ties_steps_and_harmless_overflow_hide_no_defect(kernel, domain):
    assert pv.falsify(kernel, domain, budget=30_000, seconds=None).status == "not_psd"


def test_the_rounding_is_restored_after_an_error():
    one = float("1")
    with pytest.raises(KeyError), chopping():
        assert one / 10 < 0.1
        raise KeyError
    assert one / 10 == 0.1


def test_a_pool_that_grows_meanwhile_keeps_the_usual_rounding():
    with ThreadPoolExecutor(1) as pool:
        with chopping():
            pool.submit(int).result()
        assert pool.submit(lambda: float("1") / 10).result() == 0.1
    assert threading.getprofile() is None
