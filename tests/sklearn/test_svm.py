import pickle

import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV

from psdverify import kernels
from psdverify.sklearn import SVC, SVR, position_importance

KERNEL = kernels.WeightedDegree(4).normalized()


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"decision_function_shape": "ovo", "C": 3},
        {"break_ties": True, "class_weight": "balanced"},
    ],
)
def test_the_classifier_agrees_with_scikit_learn(train, held_out, classes, options):
    X = train[0]
    y = np.random.default_rng(0).choice(list("edcba")[:classes], len(X))  # Noise makes ties.
    ours, theirs = (kind(kernel=KERNEL, **options).fit(X, y) for kind in (SVC, svm.SVC))
    assert ours.decision_function(held_out) == pytest.approx(theirs.decision_function(held_out))
    assert (ours.predict(held_out) == theirs.predict(held_out)).all()
    assert (ours.support_ == theirs.support_).all()


@pytest.mark.parametrize("epsilon", [0.1, 100])
def test_the_regressor_agrees_with_scikit_learn(train, held_out, epsilon):
    X, y = train[0], [x.count("G") for x in train[0]]
    ours, theirs = (kind(kernel=KERNEL, epsilon=epsilon).fit(X, y) for kind in (SVR, svm.SVR))
    assert ours.predict(held_out) == pytest.approx(theirs.predict(held_out))
    assert ours.predict([]).shape == (0,)


@pytest.mark.parametrize("kind", [SVC, SVR])
def test_a_zero_weight_is_a_dropped_row(train, held_out, kind):
    X, y = train[0], np.equal(train[1], "N") * 1
    weighted = kind(KERNEL).fit(X, y, sample_weight=np.arange(len(X)) >= 3)
    dropped = kind(KERNEL).fit(X[3:], y[3:])
    assert weighted.predict(held_out) == pytest.approx(dropped.predict(held_out))
    assert (weighted.support_ == dropped.support_ + 3).all()


def test_a_class_of_weight_zero_is_dropped(train, held_out):
    X, y = map(np.array, train)
    weighted = SVC(KERNEL, class_weight={"EI": 0}).fit(X, y)
    dropped = SVC(KERNEL).fit(X[y != "EI"], y[y != "EI"])
    assert (weighted.predict(held_out) == dropped.predict(held_out)).all()


@pytest.mark.parametrize("weights", [[1, -1], [0, 0], [1, np.nan], [1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match=r"weight|inconsistent"):
        SVC(KERNEL).fit(["ACGT", "TTTT"], [0, 1], weights)


def test_values_past_single_precision_are_refused():
    with pytest.raises(ValueError, match="single precision"):
        SVC(1e50 * KERNEL).fit(["ACGT", "TTTT"], [0, 1])


def test_it_works_inside_scikit_learns_tools(train, held_out):
    search = GridSearchCV(SVC(KERNEL), {"kernel__kernel__degree": [1, 4]}, cv=2).fit(*train)
    assert (pickle.loads(pickle.dumps(search)).predict(held_out) == search.predict(held_out)).all()
    assert position_importance(search, train[0], samples=10).argmax() in range(27, 36)
    calibrated = CalibratedClassifierCV(SVC(KERNEL), cv=2).fit(*train)
    assert calibrated.predict_proba(held_out).sum(axis=1) == pytest.approx(1)
