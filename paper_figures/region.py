"""The admissible weights of shifts 1 and 2 beside the paper's conditions, with one repair."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import plot, profiles
from psdverify.plot import style

figure = Figure(figsize=(style.PAGE_WIDTH, 3.8), layout="constrained")
left, right = figure.subplots(1, 2, sharex=True, sharey=True)

plot.region(pv.region(profiles.flat(12), (1, 2)), profiles.raetsch(2), left)
left.set_title("Flat position weights", fontsize=style.LABEL_SIZE)

weights = pv.Weights(profiles.peak(60, site=30, width=2), {1: "0.7", 2: "0.5"})
plot.region(pv.region(weights.positions, (1, 2)), weights, right)
right.set_title("A peak at position 30", fontsize=style.LABEL_SIZE)
given, nearest = ([float(w) for w in one.shifts.values()] for one in (weights, pv.repair(weights)))
arrow = {"arrowstyle": "-|>", "color": style.BLACK, "linewidth": 0.8, "shrinkA": 4, "shrinkB": 0}
right.annotate("", nearest, given, arrowprops=arrow)
beside = {"xytext": (-7, -2), "textcoords": "offset points", "ha": "right", "va": "top"}
right.annotate("repair", given, fontsize=style.SMALL_SIZE, **beside)
right.set(xlim=(-0.82, 0.82), ylim=(-0.62, 0.62))
right.tick_params(labelleft=True)
publish(figure, __file__)
