from .gaussian_process import GaussianProcessKernel
from .importance import position_importance
from .learned import LearnedWeights
from .svm import SVC, SVR
from .transformers import Gram, Nystroem

__all__ = [
    "SVC",
    "SVR",
    "GaussianProcessKernel",
    "Gram",
    "LearnedWeights",
    "Nystroem",
    "position_importance",
]
