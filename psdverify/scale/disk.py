"""Streams a Gram matrix to disk in bounded memory, and resumes after an interruption."""

from __future__ import annotations

import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from uuid import uuid4

import numpy as np

from psdverify.files import PathLike, atomic_path, claimed, remove_abandoned, writable
from psdverify.io.gram_files import Layout, gram_format
from psdverify.kernels.algebra import Kernel, require_kernel
from psdverify.kernels.errors import NotPSDError
from psdverify.kernels.guard import Standing
from psdverify.kernels.inputs import Inputs
from psdverify.scale.fingerprint import fingerprint
from psdverify.scale.job import Job
from psdverify.scale.partial import PartialMatrix
from psdverify.scale.schedulers import computed_blocks, connected

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Streamed:
    """The matrix's shape, its number of blocks, and how many an earlier run had left."""

    shape: tuple[int, int]
    blocks: int
    resumed_blocks: int


def stream_gram(
    kernel: Kernel,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    *,
    path: PathLike,
    format: str | None = None,
    names: Sequence[str] | None = None,
    column_names: Sequence[str] | None = None,
    labels: Sequence[Any] | None = None,
    scheduler: Any = "threads",
    block_size: int | None = None,
    progress: Progress | None = None,
) -> Streamed:
    """Write ``kernel(X, Y)`` to ``path`` as ``io.write_gram`` would, a block at a time.

    Until the end ``path`` is untouched, and the blocks gather in ``<path>.<hash>.partial``, from
    which the same call resumes. ``scheduler`` is "threads", "processes", a Dask client or a Dask
    scheduler's address. ``progress(done, total)`` is called with counts of blocks.
    """
    job = Job(require_kernel(kernel), Inputs.of(X, Y), block_size)
    layout = Layout.plan(gram_format(path, format), job.shape, names, column_names, labels)
    total, resumed = len(job.blocks()), 0
    target = writable(path)
    with connected(scheduler) as client:
        if total == 0:
            with atomic_path(target) as scratch:
                layout.write(scratch, [np.empty(job.shape)])
        else:
            with _partial_matrix(target, job) as partial:
                resumed = len(partial.done)
                _fill(partial, job, client, progress or (lambda done, total: None))
                if job.symmetric and job.standing is Standing.OPEN:
                    _audit(partial, job)
                with atomic_path(target) as scratch:
                    if layout.format == "npy":
                        partial.become(scratch)
                    else:
                        layout.write(scratch, partial.strips())
    # This job's partial file, and those of abandoned jobs with the same output.
    remove_abandoned(target.parent, f"{glob.escape(target.name)}.{'[0-9a-f]' * 32}.partial")
    return Streamed(job.shape, total, resumed)


@contextmanager
def _partial_matrix(target: Path, job: Job) -> Iterator[PartialMatrix]:
    identity = fingerprint(job)
    path = target.with_name(f"{target.name}.{identity or uuid4().hex}.partial")
    with claimed(path):
        partial, may_resume = None, identity is not None
        try:
            with closing(partial := PartialMatrix(path, job.shape, len(job.blocks()))):
                yield partial
        except NotPSDError:
            may_resume = False
            raise
        finally:
            if not (may_resume and (partial.done if partial else path.stat().st_size)):
                path.unlink(missing_ok=True)


def _audit(partial: PartialMatrix, job: Job) -> None:
    """Check the whole matrix of a kernel that has no proof, factoring it in a second file."""
    partial.require_room("make room to check that it is PSD, and run again to resume")
    with TemporaryFile(dir=partial.path.parent) as file:
        scratch = np.memmap(file, np.float64, "w+", shape=job.shape)
        audit = job.kernel._audit(job.inputs, job.kernel._blocks(job.inputs))
        audit.square(partial.mapped(), scratch)


def _fill(partial: PartialMatrix, job: Job, client: Any, progress: Progress) -> None:
    """Compute the missing blocks while one thread writes and another waits for the disk."""
    blocks = job.blocks()
    missing = {n: pieces for n, pieces in enumerate(blocks) if n not in partial.done}
    done = len(blocks) - len(missing)
    progress(done, len(blocks))
    writing: Future[None] | None = None
    flushing: Future[None] | None = None
    try:
        with (
            ThreadPoolExecutor(1) as flusher,
            ThreadPoolExecutor(1) as writer,
            closing(computed_blocks(job.kernel, missing, client)) as results,
        ):
            for number, values in results:
                if writing:
                    writing.result()
                down, across = blocks[number]
                mirrored = job.is_mirrored(down, across)
                writing = writer.submit(
                    partial.write, number, down.start, across.start, values, mirrored
                )
                if flushing is None or flushing.done():
                    if flushing:
                        flushing.result()
                    flushing = flusher.submit(partial.commit)
                progress(done := done + 1, len(blocks))
        for last in filter(None, (writing, flushing)):
            last.result()
    finally:
        partial.commit()
