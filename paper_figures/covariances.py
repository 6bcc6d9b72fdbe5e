"""The valid exponents of Askey's function, by dimension, and of the generalised Cauchy model."""

from matplotlib.figure import Figure

import psdverify as pv
from paper_figures import publish
from psdverify import domains, plot
from psdverify.plot import style

DIMENSIONS = range(1, 5)

figure = Figure(figsize=(style.PAGE_WIDTH, 3.0), layout="constrained")
axes = figure.subplot_mosaic([[d, "cauchy"] for d in DIMENSIONS])

for d in DIMENSIONS:
    ax = plot.admissible(pv.admissible("Max(0, 1 - r)**a", domains.space(d), a=("1/2", 3)), axes[d])
    ax.set_ylabel(f"$d = {d}$", rotation=0, ha="right", va="center")
    if d > DIMENSIONS[0]:
        ax.get_legend().remove()
    if d < DIMENSIONS[-1]:
        ax.set(xlabel="", xticks=[])

found = pv.admissible("(1 + r**a)**(-b)", domains.space(None), a=("1/2", 3), b=("1/2", 3))
plot.admissible(found, axes["cauchy"])

heading = {"fontsize": style.LABEL_SIZE, "pad": 20}
axes[1].set_title(r"$(1 - r)_+^a$ in $\mathbb{R}^d$", **heading)
axes["cauchy"].set_title(r"$(1 + r^a)^{-b}$ in every dimension", **heading)
publish(figure, __file__)
