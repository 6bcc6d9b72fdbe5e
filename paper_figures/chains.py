"""C for the shift 3, and the same matrix permuted into its three chains."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import plot, profiles

weights = pv.Weights(profiles.taper(11, 4), {3: "0.4"})
figure = Figure(figsize=(7, 2.8), layout="constrained")
left, right = figure.subplots(1, 2)
plot.coefficients(weights, left)
plot.coefficients(weights, right, by_chain=True)
publish(figure, __file__)
