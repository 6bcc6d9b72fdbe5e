from .disk import stream_gram
from .lazy import dask_gram, gram_operator

__all__ = ["dask_gram", "gram_operator", "stream_gram"]
