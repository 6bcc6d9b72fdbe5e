"""Verdicts on kernels of mismatches and on kernels that ignore letters, against enumeration."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import kernels, profiles
from psdverify.kernels import GappedKmer, Mismatch
from tests.oracles import substrings as oracle

LOOSE = {"allow_indefinite": True}
small = st.fractions(-1, 1, max_denominator=6)


def enumerated(kernel, alphabet, lengths):
    """The status on all these strings. Weights are short fractions, so no eigenvalue is tiny."""
    X = ["".join(word) for length in lengths for word in product(alphabet, repeat=length)]
    values = np.linalg.eigvalsh(kernel(X))
    return "psd" if values[0] >= -1e-11 * max(1, abs(values).max()) else "not_psd"


def assert_sound(verdict, kernel, alphabet, length, folder):
    """A witness lies in the domain and has its value, and the proof replays and reads."""
    if verdict.status == "not_psd":
        witness = verdict.witness
        assert all(len(x) == length and set(x) <= set(alphabet) for x in witness.inputs)
        vector = np.array(witness.coefficients, float)
        assert witness.value < 0
        assert vector @ kernel(witness.inputs) @ vector == pytest.approx(float(witness.value))
    if verdict.status != "undecided":
        verdict.save(folder / "proof.json")
        assert pv.replay(folder / "proof.json").status == verdict.status
        assert "Step 1" in verdict.explain()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("proofs")


@settings(max_examples=150)
@given(
    st.integers(1, 3),
    st.integers(-1, 1),
    st.tuples(st.integers(0, 3), small, small, small),
    st.sampled_from(["A", "AC", "AT", "ACG", "ACGT", "ACGTN", "AcgT", "N"]),
    st.booleans(),
    st.sampled_from([None, "N", "C"]),
)
@example(2, 1, (1, -1, 0, 0), "ACGT", True, None)
@example(3, 1, (2, 0, 0, -1), "ACGTN", True, "N")
def test_the_criterion_agrees_with_enumeration(
    folder, word, extra, weights, alphabet, both, ignore
):
    kernel = Mismatch(word, weights[: word + 1], both, ignore=ignore, **LOOSE)
    length = max(word + extra, 1)
    verdict = pv.verify(kernel, length=length, alphabet=alphabet)
    if verdict.status == "undecided":
        assert both
        assert not set("ACGT") <= set(alphabet.upper()) - {ignore}
    else:
        assert verdict.status == enumerated(kernel, alphabet, [length])
    assert_sound(verdict, kernel, alphabet, length, folder)


@given(
    st.integers(1, 3), st.tuples(small, small, small, small), st.sampled_from(["A", "AC", "ACGT"])
)
def test_eigenvalues_and_the_repair(word, weights, alphabet):
    kernel = Mismatch(word, weights[: word + 1])
    words = ["".join(letters) for letters in product(alphabet, repeat=word)]
    matrix = [[float(oracle.mismatch(u, v, word, weights)) for v in words] for u in words]
    distances = abs(
        np.linalg.eigvalsh(matrix)[:, None] - np.array(kernel.eigenvalues(alphabet), float)
    )
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-9
    repaired = kernel.repaired(alphabet)
    assert pv.verify(repaired, alphabet=alphabet).status == "psd"
    assert repaired.weights[1:] == list(weights[1 : word + 1])
    assert min(repaired.eigenvalues(alphabet)) == max(min(kernel.eigenvalues(alphabet)), 0)


@pytest.mark.parametrize("both", [False, True])
def test_the_default_of_lsgkm_is_refuted_and_refused(folder, both):
    kernel = Mismatch(11, profiles.lsgkm(), both)
    assert float(kernel.eigenvalues()[11]) == pytest.approx(-0.004815, abs=5e-7)
    with pytest.raises(pv.NotPSDError, match=r"eigenvalue -0\.00481.*repaired"):
        kernel(["ACGTACGTACGTAC"])
    assert kernel(["ACGT"]) == 0
    assert kernel.repaired()(["ACGTACGTACGTAC"]) > 0
    verdict = pv.verify(kernel, length=14, alphabet="dna")
    assert verdict.status == pv.verify(kernel).status == "not_psd"
    assert_sound(verdict, kernel.set_params(**LOOSE), "ACGT", 14, folder)


@pytest.mark.parametrize("kind", [0, 1, 2])
def test_without_the_cut_lsgkm_is_psd(kind):
    assert pv.verify(Mismatch(11, profiles.lsgkm(11, 7, 11, kind)), alphabet="dna").status == "psd"


def test_the_answer_can_depend_on_the_alphabet():
    assert pv.verify(GappedKmer(11, 7, ignore="N").normalized().on(str.upper)).status == "psd"
    kernel = Mismatch(1, [3, -1])
    assert "give alphabet=" in pv.verify(kernel).reason
    assert kernel(["ACGT"]) == 0
    with pytest.raises(pv.NotPSDError):
        kernel(["ACGTN"])
    assert kernel.set_params(ignore="N")(["ACGTN"]) == 0


def test_weights_that_fail_only_by_rounding_still_compute():
    kernel = Mismatch(6, [1.5, 0.5, 0.1 - 1e-17], ignore="N")
    X = ["ACGTACGTN", "ACCTACGGT"]
    assert "as much as floats round" in pv.verify(kernel, alphabet="ACGTN").reason
    np.testing.assert_allclose(kernel(X), GappedKmer(6, 4, ignore="N")(X) / 10)
    with pytest.raises(pv.NotPSDError):
        kernel.set_params(weights=[1.5, 0.50001, 0.1])(X)


def test_a_witness_that_would_be_too_large_is_left_out():
    verdict = pv.verify(Mismatch(60, [1, Fraction(1, 59)]), alphabet="AC")
    assert (verdict.status, verdict.witness) == ("not_psd", None)


@st.composite
def aligned_kernels(draw):
    shifts = draw(st.dictionaries(st.integers(1, 3), small.map(lambda w: 3 * w / 2), max_size=2))
    options = {"ignore": "N", "align": draw(st.sampled_from([None, "left"])), **LOOSE}
    betas = draw(st.lists(st.integers(0, 2), min_size=2, max_size=2))
    table = {"AA": 2, "CC": 1, "AC": draw(st.integers(-2, 2))}
    codon = draw(st.sampled_from([[1], [1, 1], [1, 1, 1]])), draw(small), draw(st.integers(1, 2)), 1
    choices = [
        kernels.WeightedDegree(2, betas, None, shifts, **options),
        kernels.ShiftedSubsequence(2, betas, None, shifts, **options),
        kernels.Shifted(table, None, shifts, **options),
        kernels.CodonImproved(*codon, draw(st.booleans()), **options),
    ]
    return draw(st.sampled_from(choices))


@settings(max_examples=200)
@given(aligned_kernels(), st.integers(1, 5), st.sampled_from(["N", "AN", "AC", "ACN"]))
def test_verdicts_with_an_ignored_letter_agree_with_enumeration(folder, kernel, length, alphabet):
    verdict = pv.verify(kernel, length=length, alphabet=alphabet)
    lengths = range(1, length + 1) if kernel.align else [length]
    assert verdict.status in ("undecided", enumerated(kernel, alphabet, lengths))
    if isinstance(kernel, kernels.WeightedDegree) and "N" in alphabet:
        assert verdict.status != "undecided"
    if verdict.status != "not_psd" or verdict.witness:
        assert_sound(verdict, kernel, alphabet, length, folder)


def test_a_proof_that_needs_every_letter_does_not_survive_an_ignored_one(folder):
    kernel = kernels.WeightedDegree(3, [1, 1, 4], shifts={1: "0.62"}, **LOOSE)
    assert pv.verify(kernel, length=5, alphabet="ACN").status == "psd"
    verdict = pv.verify(kernel.set_params(ignore="N"), length=5, alphabet="ACN")
    assert verdict.status == "not_psd"
    assert_sound(verdict, kernel, "ACN", 5, folder)


@pytest.mark.parametrize("alphabet", ["AN", "ACN"])
def test_weights_for_every_length_get_a_witness(folder, alphabet):
    kernel = kernels.WeightedDegree(2, shifts={1: "0.6"}, ignore="N", **LOOSE)
    verdict = pv.verify(kernel, alphabet=alphabet)
    assert verdict.status == "not_psd"
    assert_sound(verdict, kernel, alphabet, len(verdict.witness.inputs[0]), folder)


def test_a_refutation_that_needs_the_ignored_letter_does_not_survive():
    kernel = kernels.Shifted({"AA": 1, "NN": 1, "AN": 2})
    assert pv.verify(kernel, length=3).status == "not_psd"
    assert pv.verify(kernel.set_params(ignore="N"), length=3).status == "psd"
    assert kernel(["ANA"]) == 2
