"""Gram matrices whose blocks are computed when they are needed, and never kept."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.base import Kernel
from psdverify.scale.job import Job, compute_block


def dask_gram(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    block_size: int | None = None,
) -> Any:
    """``kernel(X, Y)`` as a lazy Dask array, for the local scheduler or a cluster alike."""
    import dask.array as da
    from dask.task_spec import DataNode, Task, TaskRef

    job = Job(kernel, X, Y, block_size)
    if 0 in job.shape:
        return da.empty(job.shape)
    name = f"gram-{uuid4().hex}"
    # As data nodes, the inputs travel once, and Dask does not search them for tasks.
    data: dict[Any, Any] = {f"kernel-{name}": job.kernel}
    data |= {(f"{p.argument}-{name}", p.start): p for p in (*job.down, *job.across)}
    graph: dict[Any, Any] = {key: DataNode(key, value) for key, value in data.items()}
    for i, down in enumerate(job.down):
        for j, across in enumerate(job.across):
            pieces = [TaskRef((f"{p.argument}-{name}", p.start)) for p in (down, across)]
            key = name, i, j
            graph[key] = Task(key, compute_block, TaskRef(f"kernel-{name}"), *pieces)
    chunks = tuple(tuple(len(p.inputs) for p in side) for side in (job.down, job.across))
    return da.Array(graph, name, chunks, meta=np.empty((0, 0)))


def gram_operator(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    block_size: int | None = None,
) -> Any:
    """``kernel(X, Y)`` as a SciPy ``LinearOperator``. Each product computes every block anew."""
    from scipy.sparse.linalg import LinearOperator

    job = Job(kernel, X, Y, block_size)

    def product(vectors: NDArray[Any], transposed: bool = False) -> NDArray[Any]:
        vectors = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors)
        length = job.shape[1] if transposed else job.shape[0]
        result = np.zeros((length, *vectors.shape[1:]), np.result_type(vectors, np.float64))
        for down, across in job.blocks():
            values = compute_block(job.kernel, down, across)
            mirrored = job.is_mirrored(down, across)
            if mirrored or not transposed:
                result[down.span] += values @ vectors[across.span]
            if mirrored or transposed:
                result[across.span] += values.T @ vectors[down.span]
        return result

    def transposed_product(vectors: NDArray[Any]) -> NDArray[Any]:
        return product(vectors, transposed=True)

    return LinearOperator(
        job.shape, product, transposed_product, product, np.float64, transposed_product
    )
