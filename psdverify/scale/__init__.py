"""Gram matrices that do not fit in memory: lazy, matrix-free, or on disk."""

from psdverify._lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(
    __name__,
    {"disk": ["stream_gram"], "lazy": ["dask_gram", "gram_operator"]},
)
