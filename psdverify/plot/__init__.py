"""Figures. Each function draws on ``ax=``, or on a new figure, and returns the axes."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "shift_bounds": ["bounds"],
        "codon": ["counterexample"],
        "coefficient_plots": ["coefficients", "pivots", "weights"],
        "samples": ["importance", "spectrum"],
        "regions": ["region"],
        "style": ["save"],
    },
)
