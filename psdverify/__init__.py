"""Prove or refute that a kernel is positive semidefinite."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "dispatch": ["verify"],
        "kernels.guard": ["NotPSDError"],
        "linalg.nearest": ["nearest_psd"],
        "paper.counterexample": ["counterexample"],
        "proof.replay": ["replay"],
        "proof.verdict": ["Verdict", "Witness"],
        "search.falsify": ["falsify"],
        "theory.coefficients": ["coefficient_matrix"],
        "theory.conditions": ["corollary1", "corollary2", "theorem1", "theorem2"],
        "theory.margins": ["OfMargin", "margin", "shift_bound"],
        "theory.recurrences": ["beta", "gamma", "recurrence"],
        "theory.region": ["region"],
        "theory.repair": ["repair"],
        "theory.weights": ["Weights"],
    },
    ["datasets", "domains", "io", "kernels", "plot", "profiles", "scale", "sklearn", "testing"],
)
