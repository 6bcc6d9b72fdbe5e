import pickle
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.svm import SVC

from psdverify.kernels import Fisher
from tests.oracles.graphs import markov_log_likelihood

START, TRANSITIONS = [0.3, 0.7], [[0.9, 0.1], [0.4, 0.6]]
CHAIN = Fisher.markov_chain(START, TRANSITIONS, "ab")
seeds = st.integers(0, 10**6)
strings = st.lists(st.integers(0, 2), min_size=1, max_size=12)


def gradient(function, logits, step=1e-5):
    moves = step * np.eye(len(logits))
    return [(function(logits + move) - function(logits - move)) / (2 * step) for move in moves]


def hmm(start, transitions, emissions):
    model = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(len(start))
    model.n_features = len(emissions[0])
    model.startprob_, model.transmat_ = np.array(start), np.array(transitions)
    model.emissionprob_ = np.array(emissions)
    return model


def hmm_of(logits):
    return hmm(
        softmax(logits[:2]),
        softmax(logits[2:6].reshape(2, 2), 1),
        softmax(logits[6:].reshape(2, 3), 1),
    )


@given(seeds, strings)
def test_markov_scores_are_gradients(seed, string):
    def chain(logits):
        return softmax(logits[:3]), softmax(logits[3:].reshape(3, 3), 1)

    logits = np.random.default_rng(seed).normal(size=12)
    expected = gradient(lambda moved: markov_log_likelihood(*chain(moved), string), logits)
    assert_allclose(Fisher.markov_chain(*chain(logits)).score(string), expected, atol=1e-8)


@given(seeds, strings)
def test_hmm_scores_are_gradients_of_hmmlearns_likelihood(seed, string):
    logits, column = np.random.default_rng(seed).normal(size=12), np.array(string)[:, None]
    expected = gradient(lambda moved: hmm_of(moved).score(column), logits)
    for given_as in (column, string):
        assert_allclose(Fisher.hmm(hmm_of(logits)).score(given_as), expected, atol=1e-8)


def test_a_state_whose_probability_underflows_can_still_win():
    logits = np.array([0, 0, 0, -np.inf, -np.inf, 0, 3, 0, 0, 0, 3, 0])
    column = np.repeat([0, 1], [400, 500])[:, None]
    expected = gradient(lambda moved: hmm_of(moved).score(column), logits, step=1e-4)
    assert_allclose(Fisher.hmm(hmm_of(logits)).score(column), expected, atol=1e-5)


@pytest.mark.parametrize("length", [1, 2, 4, 7])
def test_markov_information_is_the_expectation_over_all_strings(length):
    every = list(product(range(2), repeat=length))
    chances = np.exp([markov_log_likelihood(START, TRANSITIONS, x) for x in every])
    kernel = Fisher.markov_chain(START, TRANSITIONS, length=length)
    scores = kernel.scores(every)
    assert_allclose(kernel.information, scores.T * chances @ scores, atol=1e-14)
    # The expectation of UᵀI⁺U is the number of free parameters.
    assert chances @ kernel.diag(every) == pytest.approx(3 if length > 1 else 1)


@given(seeds, st.integers(0, 5))
def test_equals_the_formula_with_the_pseudo_inverse(seed, rank):
    random = np.random.default_rng(seed)
    scores, factor = random.normal(size=(6, 5)), random.integers(-3, 4, (5, rank))
    information = factor @ factor.T
    expected = scores @ np.linalg.pinv(information, rtol=1e-12) @ scores.T
    assert_allclose(Fisher(np.asarray, information)(scores), expected, rtol=1e-8, atol=1e-10)
    assert_allclose(Fisher(np.asarray)(scores), scores @ scores.T, atol=1e-13)


@pytest.mark.parametrize("p", [0.3, 1e-6])
def test_two_class_softmax_has_a_singular_information(p):
    chances = np.array([p, 1 - p])
    kernel = Fisher(lambda x: np.eye(2)[x] - chances, np.diag(chances) - np.outer(chances, chances))
    assert_allclose(kernel([0, 1]), [[(1 - p) / p, -1], [-1, p / (1 - p)]], rtol=1e-8)


def test_the_units_of_a_parameter_do_not_matter():
    kernel = Fisher(lambda x: [1e-12 * x, x * x], np.diag([1e-24, 1]))
    assert kernel.pair(1, 2) == pytest.approx(6)


def test_values_do_not_depend_on_the_batch():
    random = np.random.default_rng(0)
    inputs = ["".join(random.choice(list("abc"), n % 30)) for n in range(300)]
    model = hmm_of(random.normal(size=12))
    kernel = Fisher.hmm(model, "abc").with_information(inputs[:50])
    gram = kernel(inputs)
    model.transmat_[:] = 0.5
    assert_array_equal(kernel(inputs[200:203], inputs[5:280]), gram[200:203, 5:280])
    assert_array_equal(kernel.diag(inputs), gram.diagonal())
    assert kernel.pair(inputs[9], inputs[4]) == gram[4, 9]
    assert not gram[0].any()


def test_a_score_function_may_reuse_its_array():
    shared = np.empty(1)
    assert_array_equal(Fisher(lambda x: np.add(x, 0, out=shared))([1, 2]), [[1, 2], [2, 4]])


@pytest.mark.parametrize(
    "information", [[[1, 2], [2, 1]], [[0, 1e-9], [1e-9, 1]], [[1, 0], [0, -1e-30]], -np.eye(2)]
)
def test_an_indefinite_information_is_refused(information):
    kernel = Fisher(np.asarray, information)
    for use in (lambda: kernel([[1, 2]]), lambda: kernel.term(None, None)):
        with pytest.raises(ValueError, match="not positive semidefinite"):
            use()


STUCK = SimpleNamespace(startprob_=[1, 0], transmat_=np.eye(2), emissionprob_=np.eye(2))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: Fisher(3)([1]), "score must be a function"),
        (lambda: Fisher(np.ones)([1, 2]), r"X\[1\]\) has 2 entries"),
        (lambda: Fisher(float)([1], ["nan"]), r"Y\[0\]\) is not finite"),
        (lambda: Fisher(str)([1]), "real numbers"),
        (lambda: Fisher(np.ones, np.eye(3))([2]), "information has 3 rows"),
        (lambda: Fisher(np.ones, [[1, 0], [1, 1]])([2]), "symmetric"),
        (lambda: CHAIN(["ab"], ["", "abN"]), r"Y\[1\]\) has 'N' at position 3"),
        (lambda: Fisher.hmm(STUCK)([np.array([0, 2])]), "has 2 at position 2"),
        (lambda: CHAIN.with_information([]), "sample is empty"),
        (
            lambda: Fisher.markov_chain(START, np.eye(2))([[0], [0, 1]]),
            r"X\[1\]\) has probability 0",
        ),
        (lambda: Fisher.hmm(STUCK)([[0]] * 200 + [[0, 1]]), r"X\[200\]\) has probability 0"),
        (lambda: Fisher.markov_chain(START, [[1, 0], [1, 1]]), "row 1 of transitions"),
        (lambda: Fisher.markov_chain([1], TRANSITIONS), "for each state"),
        (lambda: Fisher.markov_chain(START, TRANSITIONS, "aa"), "each once"),
        (lambda: Fisher.hmm(object()), "fitted hmmlearn CategoricalHMM"),
    ],
)
def test_bad_input_is_named(use, message):
    with pytest.raises((TypeError, ValueError), match=message):
        use()


def test_in_scikit_learn():
    inputs = ["aaaaab", "aaabbb", "bbbaaa", "ababab", "babab", "abaab"]
    kernel = CHAIN.with_information(inputs)
    model = SVC(kernel=kernel).fit(inputs, [0, 0, 0, 1, 1, 1])
    assert list(model.predict(["aaaabb", "bababa"])) == [0, 1]
    for copy in (clone(kernel), pickle.loads(pickle.dumps(kernel))):
        assert_array_equal(copy(inputs), kernel(inputs))


@pytest.mark.parametrize("rare", [1e-3, 1e-9, 1e-14, 1e-40])
def test_probabilities_close_to_zero_add_no_noise(rare):
    """Over the sample that gave I, the mean of UᵀI⁺U is the number of free parameters."""
    sample = list(np.random.default_rng(0).integers(3, size=(200, 12)))
    emissions = [[0.6, 0.4 - rare, rare], [0.2, 0.3, 0.5]]
    model = hmm([0.5, 0.5], [[0.6, 0.4], [1 - rare, rare]], emissions)
    assert Fisher.hmm(model).with_information(sample).diag(sample).mean() == pytest.approx(7)


def test_states_that_emit_alike_leave_only_the_emissions():
    sample = list(np.random.default_rng(0).integers(2, size=(100, 12)))
    model = hmm([0.3, 0.7], [[0.6, 0.4], [0.1, 0.9]], [[0.3, 0.7]] * 2)
    assert Fisher.hmm(model).with_information(sample).diag(sample).mean() == pytest.approx(2)


def test_an_alphabet_by_its_name():
    model = [0.1, 0.2, 0.3, 0.4], [[0.4, 0.3, 0.2, 0.1]] * 4
    named, listed = (Fisher.markov_chain(*model, alphabet) for alphabet in ("DNA", "ACGT"))
    assert_array_equal(named(["ACG", "TTA"]), listed(["ACG", "TTA"]))


def test_a_score_in_the_null_space_normalises_to_zero():
    direction = np.array([0.1, 0.7, 0.3])
    kernel = Fisher(np.array, np.outer(direction, direction)).normalized()
    values = kernel([[7, -1, 0], [3, 0, -1], [1, 1, 1]])
    assert values.tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
