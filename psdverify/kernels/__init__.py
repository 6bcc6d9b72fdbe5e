"""The kernels: a formula a class."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "algebra": ["Mapped", "Normalized", "Power", "Product", "Scaled", "Sum"],
        "base": ["Kernel"],
        "convolution": ["Convolution", "Matching"],
        "criteria": ["is_complete", "is_correct"],
        "diffusion": ["Diffusion"],
        "fisher": ["Fisher"],
        "lift": ["Lift"],
        "random_walk": ["RandomWalk"],
        "position_scores": ["BigramScores"],
        "shifted": ["Shifted"],
        "shifted_subsequence": ["ShiftedSubsequence"],
        "shifted_subtree": ["ShiftedSubtree"],
        "spectrum": ["Spectrum"],
        "subsequence": ["Subsequence"],
        "subset_tree": ["SubsetTree"],
        "trees": ["tree_tag"],
        "weighted_degree": ["WeightedDegree"],
        "windowed": ["CodonImproved", "LocalityImproved", "ScoredLocality"],
    },
)
