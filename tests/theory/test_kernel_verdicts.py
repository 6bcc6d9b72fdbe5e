from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import kernels
from tests.oracles import strings, substrings, trees
from tests.oracles.weights import form, is_psd
from tests.proof.documents import replayed
from tests.theory import strategies as some

betas = st.lists(st.integers(0, 4), min_size=1, max_size=3).filter(any)


def checked(kernel, oracle, length, alphabet, enumerate_up_to=32):
    """The status, after holding the verdict to the literal formula and to replay."""
    verdict = pv.verify(kernel, length=length, alphabet=alphabet)
    if verdict.status == "undecided":
        return verdict.status
    again = replayed(verdict)
    if verdict.status == "not_psd":
        assert form(verdict.witness, oracle) == verdict.witness.value < 0
        assert again.witness == verdict.witness
        if alphabet:
            assert all(len(x) == length and set(x) <= set(alphabet) for x in again.witness.inputs)
    elif alphabet and len(alphabet) ** length <= enumerate_up_to:
        everything = ["".join(x) for x in product(alphabet, repeat=length)]
        assert is_psd([[oracle(x, y) for y in everything] for x in everything])
    return verdict.status


def check_degree(betas, positions, shifts, letters):
    kernel = kernels.WeightedDegree(len(betas), betas, positions, shifts)
    oracle = partial(strings.weighted_degree, betas=betas, positions=positions, shifts=shifts)
    return checked(kernel, oracle, len(positions), "ACGT"[:letters])


@pytest.mark.parametrize("case", some.cases("wds"), ids=lambda case: case["note"][:30])
def test_recorded_weighted_degree_case(case):
    shifts = {int(s): Fraction(weight) for s, weight in case["shift_weights"].items()}
    numbers = [list(map(Fraction, case[key])) for key in ("beta", "w")]
    status = check_degree(*numbers, shifts, case["alphabet_size"])
    assert status == ("psd" if case["psd"] else "not_psd")


@settings(max_examples=120)
@given(betas, some.positions(4, least=-1), some.shifts(3), st.integers(1, 3))
def test_weighted_degree_is_always_decided(betas, positions, shifts, letters):
    assert check_degree(betas, positions, shifts, letters) != "undecided"


def test_an_answer_that_depends_on_the_alphabet_needs_one():
    kernel = kernels.WeightedDegree(2, [1, 1], shifts={1: "1.1"})
    assert "alphabet=" in pv.verify(kernel, length=2).reason
    verdict = replayed(pv.verify(kernel.set_params(shifts={1: "7/5"}), length=2))
    assert (verdict.status, verdict.covers[-4:]) == ("not_psd", "ACGT")


@pytest.mark.parametrize("weight", [Fraction(1, 2), Fraction(3, 5)])
def test_without_a_length_flat_weights_are_decided_for_every_length(weight):
    verdict = pv.verify(kernels.WeightedDegree(3, [1, 1, 1], shifts={1: weight}))
    assert replayed(verdict).status == ("psd" if weight == 0.5 else "not_psd")
    if verdict.witness:
        oracle = partial(strings.weighted_degree, betas=[1, 1, 1], shifts={1: weight})
        assert form(verdict.witness, oracle) == verdict.witness.value < 0


@given(betas, some.positions(4), some.shifts(3))
def test_shifted_subsequence(betas, positions, shifts):
    kernel = kernels.ShiftedSubsequence(len(betas), betas, positions, shifts)
    oracle = partial(
        substrings.shifted_subsequence, betas=betas, positions=positions, shifts=shifts
    )
    status = checked(kernel, oracle, len(positions), "AC")
    assert status != "undecided" or sum(map(bool, betas)) > 1


@settings(max_examples=100)
@given(some.positions(3), some.shifts(2), st.lists(st.integers(-1, 3), min_size=6, max_size=6))
def test_shifted_with_a_table(positions, shifts, values):
    table = dict(zip(["AA", "CC", "GG", "AC", "AG", "CG"], values, strict=True))
    table = {(a, b): value for pair, value in table.items() for a, b in (pair, pair[::-1])}
    oracle = partial(
        strings.shifted, positions=positions, shifts=shifts, base=lambda *ab: table[ab]
    )
    checked(kernels.Shifted(table, positions, shifts), oracle, len(positions), "ACG")


@settings(max_examples=250)
@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=4).filter(any),
    some.fractions(-1, 1, 4),
    st.integers(1, 3),
    st.integers(1, 2),
    st.booleans(),
    st.integers(1, 17),
    st.sampled_from(["AC", "ACG"]),
)
def test_codon_improved(window, weight, d1, d2, confined, length, alphabet):
    parameters = {
        "window": window,
        "shift_weight": weight,
        "d1": d1,
        "d2": d2,
        "confined": confined,
    }
    oracle = partial(strings.codon_improved, **parameters)
    checked(kernels.CodonImproved(**parameters), oracle, length, alphabet)


@pytest.mark.parametrize(
    ("window", "weight", "d2", "length", "size"),
    [
        ([1, 1], "1e-9", 1, 5, 5),
        ([1, 1, 1], 1, 1, 7, 5),
        ([2, 1, 0], 1, 1, 9, 5),
        ([2, 1], 1, 2, 12, 17),
    ],
)
def test_any_shift_weight_breaks_the_squared_codon_kernel(window, weight, d2, length, size):
    kernel = kernels.CodonImproved(window, weight, 2, d2)
    oracle = partial(
        strings.codon_improved, window=window, shift_weight=Fraction(weight), d1=2, d2=d2
    )
    assert checked(kernel, oracle, length, "ACGT") == "not_psd"
    assert len(pv.verify(kernel, length=length).witness.inputs) == size
    assert replayed(pv.verify(kernel)).status == "not_psd"


def test_the_confined_codon_kernel_is_proved_at_every_length():
    kernel = kernels.CodonImproved([4, 3, 2, 1], "1/4", 3, 2, confined=True)
    assert replayed(pv.verify(kernel)).status == "psd"


@given(some.positions(4), some.shifts(3))
def test_subtrees_need_c_by_depth_but_are_open_by_preorder(positions, shifts):
    expected = pv.verify(pv.Weights(positions, shifts)).status
    oracle = partial(trees.shifted_subtree, positions=positions, shifts=shifts)
    assert (
        checked(kernels.ShiftedSubtree("depth", positions, shifts), oracle, None, None) == expected
    )
    by_preorder = pv.verify(kernels.ShiftedSubtree("preorder", positions, shifts)).status
    assert by_preorder == ("psd" if expected == "psd" else "undecided")


def test_proofs_carry_through_the_algebra_and_refutations_do_not():
    good, bad = (kernels.WeightedDegree(3, shifts={1: weight}) for weight in ("1/2", 2))
    whole = ((good + 0.5 * kernels.Spectrum(4)) * kernels.Subsequence(2, 0.5) ** 2).normalized()
    assert replayed(pv.verify(whole, length=20, alphabet="ACGT")).status == "psd"
    assert replayed(pv.verify(good.on(str.upper))).status == "psd"
    assert pv.verify(good + bad, length=20).status == "undecided"


def test_a_lift_is_proved_by_c_and_its_part_kernel_only():
    def lift(base, weight):
        return kernels.Lift(enumerate, lambda part: part[0] + 1, base, shifts={1: weight})

    assert replayed(pv.verify(lift(None, "1/2"))).status == "psd"
    assert pv.verify(lift(None, 1)).status == "undecided"
    assert pv.verify(lift(lambda a, b: -1, "1/2")).status == "undecided"


def test_a_named_alphabet_is_not_its_spelling():
    kernel = kernels.WeightedDegree(2, [1, 1], shifts={1: "1.3"})
    assert pv.verify(kernel, length=2, alphabet="xyz").status == "psd"
    assert pv.verify(kernel, length=2, alphabet="dna").status == "not_psd"


def test_a_subclass_that_computes_otherwise_inherits_no_proof():
    class Negated(kernels.Spectrum):
        def __call__(self, X, Y=None):
            return -super().__call__(X, Y)

    assert pv.verify(Negated(2)).status == "undecided"


def test_what_cannot_be_verified_is_refused():
    with pytest.raises(TypeError, match="symbolic"):
        pv.verify(kernels.Spectrum(1, [sp.Symbol("x")]))
    with pytest.raises(ValueError, match="3 weights"):
        pv.verify(kernels.WeightedDegree(1, positions=[1, 1, 1]), length=2)
    with pytest.raises(TypeError, match="needs a domain"):
        pv.verify(min)


def test_a_refuted_kernel_raises_with_the_margin_and_the_cure():
    kernel = kernels.WeightedDegree(1, shifts={1: 0.5})
    kernel(["ACAC", "CACA"])
    with pytest.raises(pv.NotPSDError, match=r"0\.772542 times.*repair.*allow_indefinite"):
        kernel.set_params(shifts={1: 0.8})(["ACAC", "CACA"])
    matrix = kernel.set_params(allow_indefinite=True)(["ACAC", "CACA"])
    assert matrix == pytest.approx(np.array([[4, 4.8], [4.8, 4]]))


def test_a_singular_float_table_computes_but_an_indefinite_one_does_not():
    features = dict(zip("ACGT", np.random.default_rng(0).normal(size=(4, 2)), strict=True))
    kernels.Shifted(lambda a, b: features[a] @ features[b])(["ACGT"])
    with pytest.raises(pv.NotPSDError, match="character kernel"):
        kernels.Shifted(lambda a, b: features[a] @ features[b] - 1e-9 * (a == b))(["ACGT"])


def test_a_proved_kernel_never_quotes_a_margin_below_one():
    """The table cannot tell its letters apart, so C's margin of 1/√2 does not bind."""
    verdict = pv.verify(kernels.Shifted({"AA": 1, "AG": 1, "GG": 1}, shifts={1: 1}), length=3)
    assert (verdict.status, verdict.margin) == ("psd", None)
