import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

from psdverify import kernels
from psdverify.sklearn import Gram, position_importance

LETTERS = np.random.default_rng(0).choice(list("ACGT"), (200, 10))
STRINGS = ["".join(row) for row in LETTERS]
PLANTED = np.isin(LETTERS[:, 6], ["A", "G"])


@pytest.mark.parametrize(
    "model",
    [
        SVC(kernel=kernels.WeightedDegree(3, shifts={1: "1/8"})),
        SVC(kernel=(kernels.WeightedDegree(2) + 0.1 * kernels.Spectrum(2)).normalized()),
        SVR(kernel=kernels.WeightedDegree(2) ** 2),
        make_pipeline(Gram(kernels.WeightedDegree(2)), SVC(kernel="precomputed")),
        GridSearchCV(SVC(kernel=kernels.WeightedDegree(2)), {"C": [1, 2]}, cv=2),
    ],
)
def test_a_planted_position_stands_out(model):
    importance = position_importance(model.fit(STRINGS, PLANTED * 1), STRINGS)
    assert importance.shape == (10,)
    assert importance[6] > 3 * np.delete(importance, 6).max()


def test_the_value_for_a_linear_model_follows_from_its_weights():
    X = STRINGS * 20
    svc = SVC(kernel=kernels.WeightedDegree(1)).fit(STRINGS, PLANTED)
    same = LETTERS[:, None] == LETTERS[svc.support_]
    contributions = np.einsum("nsp,s->np", same, svc.dual_coef_[0])
    expected = np.sqrt(2 * contributions.var(axis=0))
    np.testing.assert_allclose(position_importance(svc, X, samples=4000), expected, rtol=0.08)


def test_tokens_of_unequal_lengths_and_a_position_without_weight():
    kernel = kernels.WeightedDegree(1, positions=[0] + [1] * 9, align="left")
    X = [[ord(letter) for letter in x[: 8 + i % 3]] for i, x in enumerate(STRINGS)]
    importance = position_importance(SVC(kernel=kernel).fit(X, PLANTED), X)
    assert (len(importance), importance.argmax(), importance[0]) == (10, 6, 0)


def test_three_classes_show_the_two_splice_signals(train):
    svc = SVC(kernel=kernels.WeightedDegree(3).normalized()).fit(*train)
    pairs = position_importance(svc, train[0], per_output=True)
    assert svc.decision_function_shape == "ovr"
    assert pairs.shape == (3, 60)
    assert pairs[1].argmax() in (30, 31)  # EI against N: the donor's GT.
    assert pairs[2].argmax() in (28, 29)  # IE against N: the acceptor's AG.
    np.testing.assert_allclose(position_importance(svc, train[0]) ** 2, (pairs**2).mean(axis=0))


def test_mistakes_are_named():
    kernel = kernels.WeightedDegree(1)
    with pytest.raises(NotFittedError):
        position_importance(SVC(kernel=kernel), STRINGS)
    with pytest.raises(ValueError, match="cannot read sequences"):
        position_importance(SVC(kernel="precomputed").fit(kernel(STRINGS), PLANTED), STRINGS)
    with pytest.raises(ValueError, match="at least two"):
        position_importance(SVC(kernel=kernel).fit(STRINGS, PLANTED), STRINGS[:1])
