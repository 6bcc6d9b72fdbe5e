from . import datasets, domains, io, kernels, plot, profiles, scale, sklearn, testing
from .dispatch import verify
from .formulas.admissible import admissible
from .kernels.errors import NotPSDError
from .learning.learn import learn_weights
from .linalg.nearest import nearest_psd
from .paper.counterexample import counterexample
from .search.falsify import falsify
from .theory.coefficients import coefficient_matrix
from .theory.conditions import corollary1, corollary2, theorem1, theorem2
from .theory.families import geometric_bound
from .theory.margins import OfMargin, margin, shift_bound
from .theory.periodic import PeriodicWeights
from .theory.recurrences import beta, gamma, recurrence
from .theory.region import region
from .theory.repair import repair
from .theory.weights import Weights
from .verdict import Verdict, Witness, replay

__all__ = [
    "NotPSDError",
    "OfMargin",
    "PeriodicWeights",
    "Verdict",
    "Weights",
    "Witness",
    "admissible",
    "beta",
    "coefficient_matrix",
    "corollary1",
    "corollary2",
    "counterexample",
    "datasets",
    "domains",
    "falsify",
    "gamma",
    "geometric_bound",
    "io",
    "kernels",
    "learn_weights",
    "margin",
    "nearest_psd",
    "plot",
    "profiles",
    "recurrence",
    "region",
    "repair",
    "replay",
    "scale",
    "shift_bound",
    "sklearn",
    "testing",
    "theorem1",
    "theorem2",
    "verify",
]
