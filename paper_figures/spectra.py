"""How samples of splice sites mislead: a valid kernel looks indefinite, an invalid one definite."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import datasets, kernels, plot, profiles

sequences = datasets.load_splice().sequences
flat = pv.Weights(profiles.flat(60), profiles.raetsch(10))
too_large = flat.scaled(2 * pv.margin(flat).value).shifts
invalid = kernels.WeightedDegree(8, shifts=too_large, allow_indefinite=True)

figure = Figure(figsize=(7, 2.6), layout="constrained")
left, right = figure.subplots(1, 2)
plot.spectrum(kernels.WeightedDegree(1, shifts=flat.shifts)(sequences[::8]), left)
plot.spectrum(invalid(sequences[::32]), right)
left.set_title("(a) degree 1, proved PSD", fontsize=9, pad=20)
right.set_title("(b) degree 8, proved not PSD", fontsize=9, pad=20)
publish(figure, __file__)
