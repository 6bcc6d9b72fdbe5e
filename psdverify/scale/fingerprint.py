"""Tells whether an interrupted run was of the very same job."""

from __future__ import annotations

import hashlib
import pickle
import sys
from importlib.metadata import version
from types import FunctionType, SimpleNamespace
from typing import Any

from psdverify.scale.job import Job

_LIBRARIES = {"psdverify", "numpy", "scipy", "sklearn", "networkx", "nltk", "Bio", "hmmlearn"}


def fingerprint(job: Job) -> str | None:
    """A hash of the kernel, the inputs and the blocks, or None if that cannot identify the job."""
    digest = hashlib.sha256()
    pickler = _DataPickler(SimpleNamespace(write=digest.update), protocol=5)
    layout = version("psdverify"), job.shape, job.symmetric, job.block_size
    try:
        for item in (layout, job.kernel, *job.inputs):
            pickler.dump(item)
            pickler.clear_memo()  # Equal inputs hash alike, whether or not they are one object.
    except (pickle.PicklingError, TypeError, RecursionError):
        return None
    return digest.hexdigest()[:32]


class _DataPickler(pickle.Pickler):
    """Refuses the user's own code, which pickle knows only by name, though it may have changed."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, FunctionType | type):
            package = str(obj.__module__).partition(".")[0]
            if package not in _LIBRARIES and package not in sys.stdlib_module_names:
                raise pickle.PicklingError
        return NotImplemented
