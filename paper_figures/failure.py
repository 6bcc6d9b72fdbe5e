"""Peaked position weights whose falling flank fails: the witness, and the pivots of each chain."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import plot, profiles

weights = pv.Weights(profiles.peak(60, 30, 5), {3: "0.45"})
figure = Figure(figsize=(7, 2.5), layout="constrained")
left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
plot.weights(weights, left)
plot.pivots(weights, right)
publish(figure, __file__)
