"""Verdicts by expansion, held to exact enumeration and to the kernel classes."""

import math
import tempfile
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import domains, kernels
from psdverify.functions import expansion
from psdverify.search.libraries import name_of
from tests.functions import kernels as written
from tests.oracles import strings as literal


def by_expansion(function, domain, negative_type=False):
    """The verdict, once it has replayed and the function itself has confirmed its witness."""
    verdict = expansion.by_expansion(function, domain, negative_type)
    with tempfile.TemporaryDirectory() as folder:
        verdict.save(path := Path(folder, "proof.json"))
        replayed = pv.replay(path)
    assert replayed.status == verdict.status and "trace is" in replayed.covers
    if (witness := verdict.witness) is not None and len(witness.inputs) < 300:
        assert all(x in domain for x in witness.inputs)
        terms = list(zip(witness.inputs, witness.coefficients, strict=False))
        form = sum(a * b * Fraction(1 * function(x, y)) for (x, a), (y, b) in product(terms, terms))
        if not terms:
            form = -abs(function(*witness.inputs) - function(*witness.inputs[::-1]))
        elif negative_type:
            assert sum(witness.coefficients) == 0
            form = -form
        assert form < 0 and math.isclose(form, witness.value, rel_tol=1e-4)
    return verdict


def enumerated(function, domain, negative_type=False):
    """The status from the eigenvalues of the whole Gram matrix, whose entries are small."""
    points = list(domain.every())
    gram = np.array([[function(x, y) for y in points] for x in points], dtype=float)
    is_symmetric = np.allclose(gram, gram.T, rtol=0, atol=1e-12)
    if negative_type:
        centre = np.eye(len(gram)) - 1 / len(gram)
        gram = -centre @ gram @ centre
    return "psd" if is_symmetric and np.linalg.eigvalsh(gram)[0] > -1e-9 else "not_psd"


@pytest.mark.parametrize("function", written.PSD + written.NOT_PSD, ids=name_of)
def test_kernels_as_people_write_them(function):
    small = domains.strings("ACGT", 3, 3)
    status = "psd" if function in written.PSD else "not_psd"
    assert by_expansion(function, small).status == enumerated(function, small) == status
    if function not in (written.subsequences, written.any_match, written.numpy_dot_of_truths):
        assert by_expansion(function, domains.strings("ACGT", 20, 20)).status == status


@st.composite
def polynomials(draw):
    """A domain, and a kernel that is near the boundary between PSD and not."""
    letters = "ACGT"[: draw(st.integers(2, 4))]
    longest = draw(st.integers(1, 7 - len(letters)))
    shortest = draw(st.sampled_from([longest, longest, max(longest - 2, 0)]))
    place = st.integers(0, longest - 1)
    operands = [st.tuples(st.just(0), place), st.tuples(st.just(1), place)]
    if draw(st.booleans()):
        operands = [st.one_of(*operands), st.one_of(*operands, st.sampled_from(letters))]
    monomial = st.lists(st.tuples(*operands), max_size=3)
    terms = draw(st.lists(st.tuples(st.integers(-2, 3), monomial), min_size=1, max_size=4))
    ridge, power = draw(st.integers(0, 6)), draw(st.integers(1, 2))
    is_symmetric = draw(st.integers(0, 9))

    def half(*strings):
        def letter(operand):
            if isinstance(operand, str):
                return operand
            return strings[operand[0]][operand[1] : operand[1] + 1]

        return sum(c * math.prod(letter(a) == letter(b) for a, b in pairs) for c, pairs in terms)

    def kernel(x, y):
        diagonal = math.prod(1 + (a == b) for a, b in zip(x, y, strict=False)) * Fraction(ridge, 2)
        return (diagonal + half(x, y) + (half(y, x) if is_symmetric else 0)) ** power

    return domains.strings(letters, shortest, longest), kernel


@settings(max_examples=60, deadline=None, derandomize=True, phases=[Phase.generate])
@given(polynomials(), st.booleans())
def test_random_polynomials_get_the_verdict_of_enumeration(case, negative_type):
    domain, kernel = case
    function = (lambda x, y: 3 - kernel(x, y)) if negative_type else kernel
    verdict = by_expansion(function, domain, negative_type=negative_type)
    assert verdict.status == enumerated(function, domain, negative_type)


weights = st.integers(0, 12).map(lambda n: Fraction(n, 12))


@settings(max_examples=25, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    st.lists(st.integers(1, 4), min_size=4, max_size=12),
    st.dictionaries(st.integers(1, 3), weights, max_size=2),
    st.integers(1, 3),
    st.sampled_from(["AC", "ACG", "ACGT"]),
)
def test_literal_forms_get_the_verdicts_of_their_classes(positions, shifts, degree, letters):
    length, betas = len(positions), literal.default_betas(degree)
    own = {"positions": positions, "shifts": shifts}
    window = {"window": positions[:2], "d1": degree, "d2": 1}
    codon = {**window, "shift_weight": shifts.get(1, 0), "confined": 2 in shifts}
    for kernel, function in [
        (kernels.Shifted(**own), partial(literal.shifted, **own)),
        (
            kernels.WeightedDegree(degree, **own),
            partial(written.weighted_degree, betas=betas, **own),
        ),
        (kernels.LocalityImproved(**window), partial(literal.locality_improved, **window)),
        (kernels.CodonImproved(**codon), partial(literal.codon_improved, **codon)),
    ]:
        found = by_expansion(function, domains.strings(letters, length, length))
        assert found.status == pv.verify(kernel, length=length, alphabet=letters).status


def test_a_power_of_a_psd_part_is_not_multiplied_out():
    kernel = partial(literal.codon_improved, window=[3, 3, 2, 1], confined=True, d1=6, d2=4)
    verdict = by_expansion(partial(kernel, shift_weight=0.1), domains.strings("ACGT", 30, 30))
    assert verdict.status == "psd" and "PSD parts" in verdict.reason


def test_long_words_are_not_expanded():
    kernel = partial(written.weighted_degree, betas=[1] * 20, shifts={1: 0.25})
    verdict = by_expansion(kernel, domains.strings("ACGT", 30, 30))
    assert verdict.status == "psd" and "compares words" in verdict.reason


def test_a_polynomial_that_is_too_large_is_refuted_on_a_few_letters():
    kernel = partial(literal.codon_improved, window=[4, 3, 2, 1], shift_weight=0.1, d1=4, d2=2)
    verdict = by_expansion(kernel, domains.strings("ACGT", 60, 60))
    assert verdict.status == "not_psd" and len(verdict.witness.inputs) < 20


def test_the_verdict_states_the_polynomial():
    verdict = pv.verify(written.smoothed, length=60, alphabet="ACGT")
    assert "length 60 over ACGT" in verdict.covers and "2·[x0 = y0] + [x1 = y0]" in verdict.covers
    assert "Lemma 1" in verdict.explain() and "computes its trace" in verdict.explain()


def test_lengths_can_fail_together_and_not_alone():
    def kernel(x, y):
        return written.matches(x, y) / max(len(x), len(y)) + (len(x) != len(y))

    assert by_expansion(kernel, domains.strings("ACGT", 12, 12)).status == "psd"
    assert by_expansion(kernel, domains.strings("ACGT", 1, 12)).status == "not_psd"
    assert by_expansion(written.spectrum, domains.strings("ACGT")).status == "psd"


def test_distances():
    def hamming(x, y):
        return sum(a != b for a, b in zip(x, y, strict=True))

    domain = domains.strings("ACGT", 40, 40)
    assert by_expansion(hamming, domain, negative_type=True).status == "psd"
    squared = by_expansion(lambda x, y: hamming(x, y) ** 2, domain, negative_type=True)
    assert squared.status == "not_psd" and "negative type" in squared.covers


def test_an_exponent_that_fails_refutes_nothing():
    def kernel(x, y):
        return math.exp(3.0 * written.matches(x, y) - 2 * (x == y))

    domain = domains.strings("ACG", 2, 2)
    verdict = pv.verify(kernel, domain)
    assert verdict.status == enumerated(kernel, domain) == "psd"
    assert "refutes nothing" in verdict.details["passed_over"]["expansion"]


def test_rounded_constants_refute_nothing():
    verdict = by_expansion(written.rank_one_floats, domains.strings("ACGT", 20, 20))
    assert verdict.status == "psd" and "to tolerance 1e-12" in verdict.covers


def test_exact_constants_are_decided_at_the_boundary():
    def kernel(weight):
        return partial(literal.shifted, positions=[1, 1], shifts={1: weight})

    domain = domains.strings("ACGT", 2, 2)
    assert by_expansion(kernel(1), domain).status == "psd"
    assert by_expansion(kernel(1 + Fraction(1, 10**40)), domain).status == "not_psd"


def test_tokens():
    domain = domains.strings(["the", "cat", 3], 9, 9)
    assert by_expansion(written.spectrum, domain).status == "psd"
    assert by_expansion(written.smoothed, domain).status == "not_psd"
