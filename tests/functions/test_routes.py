"""Enumeration, the choice of route, and our own kernels' open cases."""

import json
import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import psdverify as pv
from psdverify import domains, kernels
from psdverify.terms.codon import Codon
from psdverify.terms.literal import write_codon
from tests.functions.kernels import matches
from tests.oracles import strings as literal


def jaccard(a, b):
    return Fraction(len(a & b), len(a | b))


def overlap(a, b):
    return len(a & b) / min(len(a), len(b))


def form(function, witness):
    terms = list(zip(witness.inputs, witness.coefficients, strict=True))
    return sum(a * b * function(x, y) for x, a in terms for y, b in terms)


def replayed(verdict, tmp_path):
    verdict.save(tmp_path / "proof.json")
    again = pv.replay(tmp_path / "proof.json")
    assert again.status == verdict.status and again.explain()
    return again


def test_exact_values_get_an_exact_verdict(tmp_path):
    verdict = pv.verify(jaccard, domains.sets(4))
    assert (verdict.status, verdict.details["route"]) == ("psd", "enumeration")
    assert verdict.covers.endswith("exactly")
    assert "jaccard on sets(4" in replayed(verdict, tmp_path).covers


@pytest.mark.parametrize(
    ("number", "is_exact"),
    [(np.int64, True), (lambda n: n * 2**70, True), (lambda n: n and n / 3, False)],
)
def test_values_of_mixed_types_and_sizes_are_kept_as_they_are(number, is_exact):
    verdict = pv.verify(lambda a, b: number(a * b), range(5))
    assert verdict.status == "psd" and verdict.covers.endswith("exactly") == is_exact


def test_an_integer_too_long_for_a_float_is_not_rounded():
    verdict = pv.verify(lambda a, b: 2**53 + (a != b), range(2))
    assert verdict.status == "not_psd"


def test_floats_get_a_stated_tolerance(tmp_path):
    verdict = pv.verify(min, [0.1, 0.25, 0.25, 3.0])
    assert verdict.status == "psd" and "to tolerance" in verdict.covers
    replayed(verdict, tmp_path)


def test_a_refutation_holds_points_of_the_domain(tmp_path):
    verdict = pv.verify(overlap, domains.sets(7))
    assert verdict.status == "not_psd" and form(overlap, verdict.witness) < 0
    replayed(verdict, tmp_path)


def test_one_asymmetric_pair_among_many_is_found():
    verdict = pv.verify(lambda a, b: 9 * (a == b) + ((a, b) == (57, 91)), range(100))
    assert verdict.status == "not_psd" and sorted(verdict.witness.inputs) == [57, 91]


@pytest.mark.parametrize(("power", "status"), [(2, "psd"), (3, "not_psd")])
def test_distances(power, status, tmp_path):
    verdict = pv.verify(lambda a, b: abs(a - b) ** power, range(9), negative_type=True)
    assert (verdict.status, verdict.details["route"]) == (status, "enumeration")
    replayed(verdict, tmp_path)


def test_cancellation_inside_a_function_refutes_nothing():
    def gaussian(a, b):
        return np.exp(-(a * a + b * b - 2 * a * b))

    assert pv.verify(gaussian, list(1000 + np.linspace(0, 1, 40)), budget=9000).status != "not_psd"


def test_a_random_function_is_an_error():
    with pytest.raises(ValueError, match="random"):
        pv.verify(lambda a, b: random.random(), range(5))


def test_a_budget_sends_a_finite_domain_to_the_search():
    verdict = pv.verify(jaccard, domains.sets(7), budget=1000)
    assert (verdict.status, verdict.details["route"]) == ("undecided", "search")
    assert "1,000 values" in verdict.details["passed_over"]["enumeration"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a domain"),
        ({"length": 3}, "needs a domain"),
        ({"domain": ["A"], "length": 1}, "not both"),
        ({"domain": ["A"], "tolerance": 0.1}, "noise"),
        ({"domain": ["A"], "secnds": 1}, "no option 'secnds'"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(TypeError, match=message):
        pv.verify(matches, **options)


@pytest.mark.parametrize("confined", [False, True])
def test_the_codon_kernel_is_written_out_as_it_is_defined(confined):
    own = (Fraction(3), Fraction(1, 2), Fraction(1)), Fraction(2, 7), 2, 3, confined
    piece, rng = write_codon(Codon(*own), 11), random.Random(0)
    for _ in range(20):
        x, y = (tuple(rng.choices(range(2), k=11)) for _ in "xy")
        assert piece.value(x, y) == literal.codon_improved(x, y, *own)


SUBSEQUENCES = partial(kernels.ShiftedSubsequence, 2, [1, 1], allow_indefinite=True)
CODON = partial(kernels.CodonImproved, allow_indefinite=True)
#: Minus a PSD table, which gives a PSD kernel if C is minus a PSD matrix too.
NEGATED = partial(
    kernels.Shifted, {"A": {"A": -2, "C": -1}, "C": {"A": -1, "C": -3}}, allow_indefinite=True
)


@pytest.mark.parametrize(
    ("kernel", "length", "letters", "status"),
    [
        (CODON([3, 2, 1], "1/100", 2, 1), 30, "AC", "not_psd"),
        (CODON([1, 1], "3/5", 1, 2), 12, "ACGT", "not_psd"),
        (CODON([1, 1], "3/5", 1, 2), 12, None, "not_psd"),
        (SUBSEQUENCES(shifts={1: "0.575"}), 6, "AC", "psd"),
        (SUBSEQUENCES(shifts={1: "0.575"}), 6, "ACGT", "not_psd"),
        (SUBSEQUENCES(shifts={1: "0.56"}), 6, None, "undecided"),
        (NEGATED([-2, -2], {1: "1/4"}), 2, "AC", "psd"),
        (NEGATED([-2, -2], {1: 2}), 2, "AC", "not_psd"),
    ],
)
def test_open_cases_of_our_own_kernels(kernel, length, letters, status, tmp_path):
    verdict = pv.verify(kernel, length=length, alphabet=letters)
    assert replayed(verdict, tmp_path).status == status
    if status == "not_psd":
        assert form(kernel.pair, verdict.witness) == verdict.witness.value < 0
    if status == "psd":
        points = list(domains.strings(letters, length, length).every())
        gram = np.array([[kernel.pair(x, y) for x in points] for y in points], dtype=float)
        assert np.linalg.eigvalsh(gram)[0] > -1e-9


def test_the_command_line(run, tmp_path):
    (source := tmp_path / "mine.py").write_text(
        "print('loading')\ndef hamming(x, y):\n    return sum(a != b for a, b in zip(x, y))\n"
    )
    asked = "check", f"{source}:hamming", "--length", "30", "--alphabet", "dna"
    code, output, _ = run(*asked, "--json", "--witness", str(tmp_path / "witness.fasta"))
    assert (code, json.loads(output)["route"]) == (1, "expansion")
    assert (tmp_path / "witness.fasta").read_text().startswith(">witness_1")
    code, output, _ = run(
        *asked, "--negative-type", "--explain", "--save", str(tmp_path / "p.json")
    )
    assert code == 0 and "Schoenberg" in output
    assert run("replay", str(tmp_path / "p.json"), "--explain")[0] == 0
    assert run("check", f"{source}:hamming", "--strings", "AC", "--max-size", "3")[0] == 1
    assert run("check", str(source))[0] == run(*asked, "--save", str(source))[0] == 2
    assert source.read_text().startswith("print")
