"""Adapters for scikit-learn. ``SVC`` and ``SVR`` need none: they take a kernel as it is."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "gaussian_process": ["GaussianProcessKernel"],
        "importance": ["position_importance"],
        "transformers": ["Gram", "Nystroem"],
    },
)
