"""Gram matrices whose blocks are computed when they are needed, and never kept."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.algebra import Kernel, require_kernel
from psdverify.kernels.audit import Audit
from psdverify.kernels.driver import Blocks
from psdverify.kernels.guard import Standing
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.memory import TooLargeError
from psdverify.kernels.products import multiply
from psdverify.numbers import whole_number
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

    job = Job(require_kernel(kernel), Inputs.of(X, Y), block_size)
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
    """``kernel(X, Y)`` as a SciPy ``LinearOperator``, which never holds the matrix.

    A product computes every block anew. Weighted-degree, spectrum and gapped k-mer kernels, and
    their sums, multiples and normalised forms, instead sum the coefficients by word where that is
    faster, in time linear in ``len(X) + len(Y)``.
    """
    from scipy.sparse.linalg import LinearOperator

    matrix = _Matrix(require_kernel(kernel), Inputs.of(X, Y), block_size)
    forward, backward = (partial(matrix.times, transposed=flag) for flag in (False, True))
    return LinearOperator(matrix.shape, forward, backward, forward, np.float64, backward)


class _Matrix:
    """Multiplies through blocks that are prepared for all the inputs, or else through a ``Job``."""

    def __init__(self, kernel: Kernel, inputs: Inputs, block_size: int | None) -> None:
        if block_size is not None:
            whole_number(block_size, "block_size")
        self.sides, self.shape = inputs.sides, inputs.shape
        kernel = deepcopy(kernel)  # A later set_params must not reach the operator.
        self.job = cache(partial(Job, kernel, inputs.unread(), block_size))
        self.blocks: Blocks | None = None
        self.audit: Audit | None = None
        if 0 not in self.shape:
            self._prepare(kernel, inputs)
        if self.blocks is None:
            self.job()  # Checks the whole input now.

    def _prepare(self, kernel: Kernel, inputs: Inputs) -> None:
        is_open = kernel._standing(inputs) is Standing.OPEN
        if is_open and inputs.first_column is None:
            self.audit = kernel._audit(inputs, kernel._blocks(inputs))
        # Ordinary calls check the values of a kernel that has no proof.
        if not is_open and kernel._blocks(Inputs(inputs[:1])).linear:
            with suppress(TooLargeError):
                self.blocks = kernel._blocks(inputs)

    def times(self, vectors: Any, transposed: bool) -> Any:
        vectors = np.asarray(vectors.toarray() if hasattr(vectors, "toarray") else vectors)
        if np.iscomplexobj(vectors):
            return self.times(vectors.real, transposed) + 1j * self.times(vectors.imag, transposed)
        if self.blocks and vectors.size:
            rows, columns = self.sides[::-1] if transposed else self.sides
            table = vectors.reshape(len(columns), -1).astype(np.float64)
            with suppress(TooLargeError):
                result = multiply(self.blocks, rows, columns, table)
                if np.isfinite(result).all():  # Otherwise the blocks name a value that overflows.
                    return result.reshape(len(rows), *vectors.shape[1:])
        result = _by_blocks(self.job(), vectors, transposed)
        if self.audit:
            self.audit.product(vectors, result)
        return result


def _by_blocks(job: Job, vectors: NDArray[Any], transposed: bool) -> NDArray[Any]:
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
