from .gaussian_process import GaussianProcessKernel
from .importance import position_importance
from .svm import SVC, SVR
from .transformers import Gram, Nystroem

__all__ = ["SVC", "SVR", "GaussianProcessKernel", "Gram", "Nystroem", "position_importance"]
