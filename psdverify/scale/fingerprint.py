"""Tells whether an interrupted run was of the very same job."""

from __future__ import annotations

import hashlib
import pickle
import sys
import sysconfig
from functools import cache, partial
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import psdverify
from psdverify.scale.job import Job

_LIBRARIES = {"psdverify", "numpy", "scipy", "sklearn", "networkx", "nltk", "Bio", "hmmlearn"}


def fingerprint(job: Job) -> str | None:
    """A hash of the kernel and its code, the inputs and the blocks, if that identifies the job."""
    if any(isinstance(value, FunctionType | partial) for value in job.kernel.get_params().values()):
        return None  # Even a library's function may read a file that has changed.
    digest = hashlib.sha256()
    for source in sorted(Path(psdverify.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    pickler = _DataPickler(SimpleNamespace(write=digest.update), protocol=5)
    layout = job.shape, job.symmetric, job.block_size
    try:
        for item in (layout, job.kernel, *job.inputs):
            pickler.dump(item)
            pickler.clear_memo()  # Equal inputs hash alike, whether or not they are one object.
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
        return None
    return digest.hexdigest()[:32]


class _DataPickler(pickle.Pickler):
    """Refuses the user's own code, which pickle knows only by name, though it may have changed."""

    def reducer_override(self, obj: Any) -> Any:
        # Wrappers such as functools.cache take on the module of the function that they wrap.
        if not _is_library(getattr(obj, "__module__", None) or type(obj).__module__):
            raise pickle.PicklingError
        return NotImplemented


@cache
def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    if package not in sys.stdlib_module_names:
        return package in _LIBRARIES
    # A user's file may have the name of a standard module, such as code.py.
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is None or Path(file).is_relative_to(sysconfig.get_path("stdlib"))
