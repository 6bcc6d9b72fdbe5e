import pickle

import numpy as np
import pytest
from sklearn import svm
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline

import psdverify as pv
from psdverify import kernels
from psdverify.sklearn import SVC, SVR, Gram, LearnedWeights, Nystroem, position_importance

KERNEL = kernels.WeightedDegree(4).normalized()


def test_it_is_the_two_steps_by_hand(train, held_out):
    sample_weight = np.arange(len(train[0])) % 3
    model = LearnedWeights(SVC(KERNEL, C=2), 3).fit(*train, sample_weight)
    weights = pv.learn_weights(KERNEL, *train, 3, sample_weight=sample_weight)
    kernel = kernels.WeightedDegree(4, positions=weights.positions, shifts=weights.shifts)
    by_hand = SVC(kernel.normalized(), C=2).fit(*train, sample_weight)
    assert model.weights_ == weights
    assert model.decision_function(held_out) == pytest.approx(by_hand.decision_function(held_out))
    assert list(pickle.loads(pickle.dumps(model)).predict(held_out)) == [*by_hand.predict(held_out)]
    importance = [position_importance(m, held_out, samples=5) for m in (model, by_hand)]
    assert importance[0] == pytest.approx(importance[1])
    assert KERNEL.kernel.positions is None


def test_each_fold_learns_from_its_own_rows(train):
    strings, y = train
    options = {"cv": 3, "return_estimator": True, "return_indices": True}
    folds = cross_validate(LearnedWeights(SVC(KERNEL)), strings, y, **options)
    for model, rows in zip(folds["estimator"], folds["indices"]["train"], strict=True):
        assert model.weights_ == pv.learn_weights(KERNEL, [strings[i] for i in rows], y[rows])
    plain = cross_validate(SVC(KERNEL), strings, y, cv=3)
    assert folds["test_score"].mean() > plain["test_score"].mean()


def test_a_search_reaches_every_level(train):
    grid = {"max_shift": [0, 2], "estimator__C": [3], "estimator__kernel__kernel__degree": [2]}
    search = GridSearchCV(LearnedWeights(SVC(KERNEL)), grid, cv=2, scoring="roc_auc")
    best = search.fit(train[0], train[1] == "N").best_estimator_
    assert search.best_score_ > 0.9
    assert (best.estimator_.C, best.kernel_.kernel.degree) == (3, 2)
    assert len(best.weights_.shifts) == best.max_shift
    with pytest.raises(NotFittedError):
        clone(best).predict(train[0])


def test_transformers_in_pipelines(train, held_out):
    whole = LearnedWeights(SVC(KERNEL)).fit(*train)
    steps = make_pipeline(LearnedWeights(Gram(KERNEL)), svm.SVC(kernel="precomputed"))
    assert list(clone(steps).fit(*train).predict(held_out)) == list(whole.predict(held_out))
    linear = make_pipeline(LearnedWeights(Nystroem(KERNEL, random_state=0)), RidgeClassifier())
    linear.fit(*train, learnedweights__sample_weight=np.ones(len(train[1])))
    assert linear.score(*train) > 0.9
    assert len(linear[0].get_feature_names_out()) == 100


def test_a_regressor_takes_whole_numbers_as_measurements(train):
    y = [x[10:16].count("A") for x in train[0]]
    model = LearnedWeights(SVR(KERNEL)).fit(train[0], y)
    assert model.weights_ == pv.learn_weights(KERNEL, train[0], y, task="regression")
    assert is_regressor(model)
    assert is_classifier(LearnedWeights(SVC(KERNEL)))
    assert not hasattr(model, "decision_function")


def test_an_estimator_without_our_kernel_is_refused(train):
    with pytest.raises(TypeError, match="wrap the step"):
        LearnedWeights(make_pipeline(Gram(KERNEL), svm.SVC(kernel="precomputed"))).fit(*train)


@pytest.mark.parametrize("normalize", [False, True])
def test_new_strings_may_be_longer_than_all_training_strings(train, held_out, normalize):
    kernel = kernels.WeightedDegree(4, align="left")
    strings = [x[: len(x) - n % 5] for n, x in enumerate(train[0])]
    model = LearnedWeights(SVC(kernel.normalized() if normalize else kernel)).fit(strings, train[1])
    model = pickle.loads(pickle.dumps(model))
    longer = model.decision_function([x + "ACGT" for x in held_out])
    assert longer == pytest.approx(model.decision_function(held_out))
    assert kernel.positions is None
    assert pv.verify(model.kernel_).status == "psd"
