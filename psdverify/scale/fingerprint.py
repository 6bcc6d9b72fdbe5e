"""Tells whether an interrupted run was of the very same job."""

from __future__ import annotations

import hashlib
import pickle
import sys
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from psdverify import kernels
from psdverify.scale.job import Job

_LIBRARIES = {"psdverify", "numpy", "scipy", "sklearn", "networkx", "nltk", "Bio", "hmmlearn"}


def fingerprint(job: Job) -> str | None:
    """A hash of the kernel and its code, the inputs and the blocks, if that identifies the job."""
    digest = hashlib.sha256()
    for source in sorted(Path(kernels.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    pickler = _DataPickler(SimpleNamespace(write=digest.update), protocol=5)
    layout = job.shape, job.symmetric, job.block_size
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
