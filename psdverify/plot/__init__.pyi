from .codon import counterexample
from .coefficient_plots import coefficients, pivots, weights
from .formulas import admissible
from .learning import learned
from .regions import region
from .samples import importance, spectrum
from .shift_bounds import bounds
from .style import save

__all__ = [
    "admissible",
    "bounds",
    "coefficients",
    "counterexample",
    "importance",
    "learned",
    "pivots",
    "region",
    "save",
    "spectrum",
    "weights",
]
