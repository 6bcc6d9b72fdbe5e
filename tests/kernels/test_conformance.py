"""Every shipped kernel against its oracle, the conformance suite and scikit-learn's SVC."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import dist, sqrt
from typing import Any

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVC

import psdverify as pv
from psdverify import domains, kernels, testing
from psdverify.datasets import load_splice
from psdverify.kernels.parameterized import declarations
from psdverify.kernels.parameters import UNREAD
from tests.oracles import graphs, strings, substrings, trees

HALF, WINDOW, BETAS = Fraction(1, 2), [3, 2, 1], [1, 0, 2]
SHIFTS = {1: Fraction(1, 4), 3: Fraction(1, 8)}
CLUB = nx.path_graph(7)
CLUB.add_edges_from([(0, 3), (2, 6)])


def lists_from(domain):
    return st.lists(st.randoms(use_true_random=True).map(domain.draw), min_size=2, max_size=5)


ALIGNED = testing.string_lists("ACGT", 1, 9)
RAGGED = testing.string_lists("ACG", 0, 8, equal_lengths=False)
TREES = lists_from(domains.trees("AB", 1, 7))
GRAPHS = lists_from(domains.graphs(0, 4, labels="CN"))
SCORES = lists_from(domains.vectors(7, -2, 2))
VERTICES = st.lists(st.sampled_from(list(CLUB)), min_size=2, max_size=6)


@dataclass
class Case:
    kernel: Any
    oracle: Any
    inputs: Any
    #: How many letters of a real sequence the oracle can afford.
    letters: int = 60


def letter_parts(text):
    return list(enumerate(text, 1))


def first(part):
    return part[0]


def second(part):
    return part[1]


def cuts(text):
    return [(text[:i], text[i:]) for i in range(len(text) + 1)]


def counts(text):
    return [text.count(letter) for letter in "AC"]


def two(x, y):
    return substrings.spectrum(x, y, [0, 1])


def one(x, y):
    return substrings.spectrum(x, y, [1])


def cosine(x, y):
    return two(x, y) and two(x, y) / sqrt(two(x, x) * two(y, y))


@cache
def heat():
    return graphs.exponential(graphs.negative_laplacian(CLUB) * HALF, terms=50)


CASES = [
    Case(kernels.Shifted(shifts=SHIFTS), lambda x, y: strings.shifted(x, y, None, SHIFTS), ALIGNED),
    Case(
        kernels.WeightedDegree(4, shifts=SHIFTS),
        lambda x, y: strings.weighted_degree(x, y, strings.default_betas(4), None, SHIFTS),
        ALIGNED,
    ),
    Case(
        kernels.LocalityImproved(WINDOW, 2, 2),
        lambda x, y: strings.locality_improved(x, y, WINDOW, 2, 2),
        testing.string_lists("ACGT", 5, 10),
    ),
    Case(
        kernels.CodonImproved(WINDOW, HALF / 2, 2, 1, confined=True),
        lambda x, y: strings.codon_improved(x, y, WINDOW, HALF / 2, 2, 1, confined=True),
        testing.string_lists("ACGT", 5, 10),
    ),
    Case(
        kernels.ScoredLocality(WINDOW, 2, 1),
        lambda x, y: strings.locality_improved(x, y, WINDOW, 2, 1, base=float.__mul__),
        SCORES,
        0,
    ),
    Case(kernels.Spectrum(3, BETAS), lambda x, y: substrings.spectrum(x, y, BETAS), RAGGED),
    Case(
        kernels.Subsequence(3, HALF, BETAS),
        lambda x, y: substrings.subsequence(x, y, BETAS, HALF),
        RAGGED,
        7,
    ),
    Case(
        kernels.ShiftedSubsequence(2, [1, 2], shifts=SHIFTS),
        lambda x, y: substrings.shifted_subsequence(x, y, [1, 2], None, SHIFTS),
        ALIGNED,
        9,
    ),
    Case(
        kernels.Lift(letter_parts, first, shifts=SHIFTS, key=second),
        lambda x, y: strings.shifted(x, y, None, SHIFTS),
        RAGGED,
    ),
    Case(
        kernels.Convolution(cuts, [kernels.Spectrum(1), None]),
        lambda x, y: trees.convolution(x, y, cuts, [one, strings.delta]),
        RAGGED,
        8,
    ),
    Case(kernels.Constant(HALF), lambda x, y: HALF, RAGGED),
    Case(
        kernels.GappedKmer(4, 2, True),
        lambda x, y: substrings.mismatch(x, y, 4, [6, 3, 1], True),
        RAGGED,
    ),
    Case(kernels.Mismatch(3, [4, 1]), lambda x, y: substrings.mismatch(x, y, 3, [4, 1]), RAGGED),
    Case(kernels.Matching(), strings.delta, RAGGED),
    Case(
        kernels.Fisher(counts, [[2, 1], [1, 1]]),
        lambda x, y: np.array(counts(x)) @ [[1, -1], [-1, 2]] @ counts(y),
        RAGGED,
    ),
    Case(kernels.SubsetTree(HALF), lambda x, y: trees.shared_fragments(x, y, HALF), TREES, 0),
    Case(
        kernels.ShiftedSubtree(shifts=SHIFTS),
        lambda x, y: trees.shifted_subtree(x, y, "depth", None, SHIFTS),
        TREES,
        0,
    ),
    Case(
        kernels.RandomWalk(Fraction(1, 20), label="label"),
        lambda g, h: graphs.geometric_walks(g, h, Fraction(1, 20), label="label"),
        GRAPHS,
        0,
    ),
    Case(kernels.Diffusion(CLUB, HALF), lambda u, v: heat()[u, v], VERTICES, 0),
    Case(kernels.Symbolic("1/(1 + r**2)"), lambda x, y: 1 / (1 + dist(x, y) ** 2), SCORES, 0),
    Case(kernels.Spectrum(1) + kernels.Spectrum(2), lambda x, y: one(x, y) + two(x, y), RAGGED),
    Case(kernels.Spectrum(1) * kernels.Spectrum(2), lambda x, y: one(x, y) * two(x, y), RAGGED),
    Case(HALF * kernels.Spectrum(2), lambda x, y: two(x, y) / 2, RAGGED),
    Case(kernels.Spectrum(2) ** 3, lambda x, y: two(x, y) ** 3, RAGGED),
    Case(kernels.Spectrum(2).normalized(), cosine, RAGGED, 30),
    Case(kernels.Spectrum(2).on(sorted), lambda x, y: two(sorted(x), sorted(y)), RAGGED),
]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: type(case.kernel).__name__)


def test_every_public_kernel_is_covered():
    public = [getattr(kernels, name) for name in dir(kernels)]
    classes = {c for c in public if isinstance(c, type) and issubclass(c, kernels.Kernel)}
    assert classes - {kernels.Kernel} == {type(case.kernel) for case in CASES}


@each(CASES)
@settings(max_examples=8)
@given(data=st.data())
def test_conformance(case, data):
    quick = [check for check in testing.CHECKS if check != "threads"]
    testing.check_kernel(case.kernel, data.draw(case.inputs), case.oracle, checks=quick)


@each(CASES)
@settings(max_examples=2)
@given(data=st.data())
def test_any_thread_count(case, data):
    testing.check_kernel(case.kernel, data.draw(case.inputs), checks=["threads"])


@each(CASES)
@settings(max_examples=3)
@given(data=st.data())
def test_svc_learns_what_it_learns_from_the_matrix(case, data):
    inputs = data.draw(case.inputs) * 2
    labels, gram = np.arange(len(inputs)) < 3, case.kernel(inputs)
    model = SVC(kernel=case.kernel, C=1e-3).fit(inputs, labels)
    reference = SVC(kernel="precomputed", C=1e-3).fit(gram, labels)
    expected = reference.decision_function(gram[:2])
    assert_allclose(model.decision_function(inputs[:2]), expected, rtol=1e-6, atol=1e-6)


@each([case for case in CASES if case.letters])
def test_real_sequences(case):
    sequences = load_splice().sequences
    ambiguous = next(x for x in sequences if "N" in x)
    sample = [ambiguous, *sequences[::900]]
    testing.check_kernel(
        case.kernel, sample, checks=["symmetry", "diag", "blocks", "batches", "psd"]
    )
    short = [x[: case.letters] for x in sample[:3]]
    testing.check_kernel(case.kernel, short, case.oracle, checks=["oracle", "pair"])


@each([case for case in CASES if not hasattr(case.kernel, "allow_indefinite")])
def test_a_kernel_that_the_guard_skips_has_no_signed_weights(case):
    kinds = [declaration.kind for declaration in declarations(type(case.kernel)).values()]
    assert not any(kind.signed or kind is UNREAD for kind in kinds)


@each(CASES)
def test_each_kernel_has_a_proof(case):
    assert testing.assert_psd(case.kernel).status == "psd"


@settings(max_examples=20)
@given(testing.admissible_weights(), testing.character_kernels("ACGT"), st.data())
def test_admissible_weights_suit_every_character_kernel(weights, table, data):
    parameters = weights.positions, weights.shifts
    testing.check_kernel(
        kernels.Shifted(table, *parameters),
        data.draw(testing.string_lists("ACGT", weights.length, weights.length)),
        lambda x, y: strings.shifted(x, y, *parameters, base=lambda a, b: table[a, b]),
        checks=["oracle", "psd"],
    )


@settings(max_examples=20)
@given(testing.inadmissible_weights())
def test_the_search_finds_what_the_theory_predicts(weights):
    kernel = kernels.Shifted(None, weights.positions, weights.shifts)
    domain = domains.strings("ACGT", weights.length, weights.length)
    assert pv.falsify(kernel, domain, seconds=None).status == "not_psd"
