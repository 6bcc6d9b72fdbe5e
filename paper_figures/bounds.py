"""b^(s) against Corollary 1, over length, shift and position profile."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import plot, profiles

figure = Figure(figsize=(7, 2.4), layout="constrained")
by_length, by_shift, by_profile = figure.subplots(1, 3)
plot.bounds([pv.shift_bound(profiles.flat(length), 3) for length in range(4, 41)], by_length)
plot.bounds([pv.shift_bound(profiles.peak(60, 30, 5), s) for s in range(1, 21)], by_shift)
shapes = {
    "flat": profiles.flat(60),
    "ramp": profiles.ramp(60),
    "peak": profiles.peak(60, 30, 5),
    "taper": profiles.taper(60, 10),
}
plot.bounds({name: pv.shift_bound(w, 3) for name, w in shapes.items()}, by_profile)
titles = ["(a) flat, $s = 3$", "(b) peak, $L = 60$", "(c) $L = 60$, $s = 3$"]
for ax, title in zip(figure.axes, titles, strict=True):
    ax.set_title(title, fontsize=9, pad=20)
publish(figure, __file__)
