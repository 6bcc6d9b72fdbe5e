from .algebra import Constant, Kernel, Mapped, Normalized, Power, Product, Scaled, Sum
from .graphs.diffusion import Diffusion
from .graphs.random_walk import RandomWalk
from .models.fisher import Fisher
from .parts.convolution import Convolution
from .parts.lift import Lift
from .parts.matching import Matching
from .sample.criteria import is_complete, is_correct
from .strings.mismatch import GappedKmer, Mismatch
from .strings.position_scores import BigramScores
from .strings.shifted import Shifted
from .strings.shifted_subsequence import ShiftedSubsequence
from .strings.spectrum import Spectrum
from .strings.subsequence import Subsequence
from .strings.weighted_degree import WeightedDegree
from .strings.windowed import CodonImproved, LocalityImproved, ScoredLocality
from .trees.forest import tree_tag
from .trees.shifted_subtree import ShiftedSubtree
from .trees.subset_tree import SubsetTree
from .vectors.symbolic import Symbolic

__all__ = [
    "BigramScores",
    "CodonImproved",
    "Constant",
    "Convolution",
    "Diffusion",
    "Fisher",
    "GappedKmer",
    "Kernel",
    "Lift",
    "LocalityImproved",
    "Mapped",
    "Matching",
    "Mismatch",
    "Normalized",
    "Power",
    "Product",
    "RandomWalk",
    "Scaled",
    "ScoredLocality",
    "Shifted",
    "ShiftedSubsequence",
    "ShiftedSubtree",
    "Spectrum",
    "Subsequence",
    "SubsetTree",
    "Sum",
    "Symbolic",
    "WeightedDegree",
    "is_complete",
    "is_correct",
    "tree_tag",
]
