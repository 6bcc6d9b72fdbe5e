"""The positions on which an SVM for splice sites relies. The junction follows position 30."""

from sklearn.svm import SVC

from paper_figures import publish
from psdverify import datasets, kernels, plot, profiles
from psdverify.sklearn import position_importance

splice = datasets.load_splice()
kernel = kernels.WeightedDegree(8, shifts=profiles.raetsch(3)).normalized()
model = SVC(kernel=kernel).fit(splice.sequences, splice.labels)
publish(plot.importance(position_importance(model, splice.sequences), site=30.5).figure, __file__)
