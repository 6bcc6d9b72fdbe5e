"""Known answers. The benchmark runs the whole budget on five seeds; valid kernels get less here."""

from fractions import Fraction

import pytest

import psdverify as pv
from tests.cases.zoo import ZOO
from tests.search import second_zoo
from tests.search.second_zoo import TAKEN_FOR_EXACT, domain_of

CASES = ZOO | second_zoo.ZOO
INVALID = [name for name, case in CASES.items() if not case.psd]
VALID = [name for name, case in CASES.items() if case.psd and name not in TAKEN_FOR_EXACT]


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_kernel_is_refuted_inside_its_domain(name):
    k, domain = CASES[name].k, domain_of(CASES[name])
    verdict = pv.falsify(k, domain, seconds=None)
    assert verdict.status == "not_psd"
    inputs, coefficients = verdict.witness.inputs, verdict.witness.coefficients
    if "lattice" in verdict.details:  # test_waves.py checks the forms of such witnesses.
        assert inputs[0] in domain and inputs[-1] in domain
        return
    for x in inputs:
        assert any(x is y for y in domain) if isinstance(domain, list) else x in domain
    if verdict.details["finding"] == "asymmetric":
        assert k(*inputs) != k(*inputs[::-1])
        return
    terms = list(zip(inputs, coefficients, strict=True))
    form = sum(a * b * Fraction(k(x, y)) for x, a in terms for y, b in terms)
    assert form < 0
    assert form == pytest.approx(verdict.witness.value, rel=1e-12, abs=0)


@pytest.mark.parametrize("name", VALID)
def test_a_valid_kernel_is_not_accused(name):
    verdict = pv.falsify(CASES[name].k, domain_of(CASES[name]), budget=25_000, seconds=None)
    assert verdict.status == "undecided"


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("rbf_float32", "numerically_unstable"),
        ("rbf_expanded", "numerically_unstable"),
        ("hamming_3_decimals", "numerically_unstable"),
        ("embedding_float32", "numerically_unstable"),
        ("linear_large", "nothing"),
        ("exp_dot", "nothing"),
    ],
)
def test_instability_is_its_own_finding(name, finding):
    verdict = pv.falsify(CASES[name].k, domain_of(CASES[name]), budget=20_000, seconds=None)
    assert (verdict.status, verdict.details["finding"]) == ("undecided", finding)


def test_stated_noise_replaces_the_estimate():
    coarse, fine = CASES["spectrum_percent"], CASES["hamming_3_decimals"]
    assert pv.falsify(coarse.k, domain_of(coarse), budget=20_000, noise=0.01).status == "undecided"
    assert pv.falsify(fine.k, domain_of(fine), noise=0).status == "not_psd"


@pytest.mark.parametrize(("name", "most"), [("tanh", 2), ("overlap", 3), ("codon_improved", 2)])
def test_witnesses_are_small_and_simple(name, most):
    witness = pv.falsify(ZOO[name].k, domain_of(ZOO[name])).witness
    assert len(witness.inputs) <= most
    assert all(len(repr(x)) <= 26 for x in witness.inputs)
    assert all(type(c) is int and abs(c) < 20 for c in witness.coefficients)
