from .gaussian_process import GaussianProcessKernel
from .importance import position_importance
from .transformers import Gram, Nystroem

__all__ = ["GaussianProcessKernel", "Gram", "Nystroem", "position_importance"]
