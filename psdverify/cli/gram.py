"""``psdverify gram``: from a file of sequences, trees or graphs to a file of kernel values."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from psdverify import io, kernels, profiles, scale
from psdverify.cli.kernel_options import (
    KernelOptions,
    build_kernel,
    offered_kernels,
)
from psdverify.cli.libsvm_labels import as_numbers, headers_as_labels, read_labels
from psdverify.cli.output import JsonFlag, emit
from psdverify.cli.weight_options import (
    Length,
    Positions,
    Shifts,
    WeightsOption,
    weights_from_options,
)
from psdverify.files import require_distinct
from psdverify.kernels.errors import KernelError, Record, Setting
from psdverify.kernels.guard import Standing

_QUIET_SECONDS = 1.0
_INTERRUPTED = 130
_STATUS = {Standing.PROVED: "psd", Standing.OPEN: "undecided", Standing.WAIVED: "unchecked"}


@dataclass(frozen=True)
class _Records:
    path: Path
    inputs: list[Any]
    names: list[str]
    labels: Callable[[], list[str] | None]  # Read only for LIBSVM, as they may be incomplete.


def gram(
    file: Annotated[Path, typer.Argument(help="Sequences, trees or graphs: one row for each.")],
    against: Annotated[
        Path | None, typer.Argument(help="A second file, which gives the columns.")
    ] = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .npy, .csv, .tsv or .libsvm file.")
    ],
    format: Annotated[
        str | None, typer.Option(help="npy, csv, tsv or libsvm, whatever the suffix.")
    ] = None,
    normalize: Annotated[
        bool, typer.Option("--normalize", help="Divide by √(k(x, x) k(y, y)).")
    ] = False,
    column: Annotated[
        str | None, typer.Option(help="The heading or number of the column of sequences.")
    ] = None,
    verbatim: Annotated[
        bool, typer.Option("--verbatim", help="Read any text, and keep its letter case.")
    ] = False,
    unordered: Annotated[
        bool, typer.Option("--unordered", help="Ignore the order of children in trees.")
    ] = False,
    names: Annotated[bool, typer.Option(help="Name the rows and columns of CSV and TSV.")] = True,
    labels: Annotated[
        Path | None, typer.Option(help="For LIBSVM: a file with each row's label, one a line.")
    ] = None,
    header_labels: Annotated[
        bool, typer.Option("--header-labels", help="For LIBSVM: each FASTA header is the label.")
    ] = False,
    weights: WeightsOption = None,
    length: Length = None,
    positions: Positions = None,
    shifts: Shifts = None,
    allow_indefinite: Annotated[
        bool, typer.Option("--allow-indefinite", help="Compute a kernel that is proved not PSD.")
    ] = False,
    scheduler: Annotated[
        str, typer.Option(help="threads, processes, or the address of a Dask scheduler.")
    ] = "threads",
    block_size: Annotated[
        int | None, typer.Option(help="Rows and columns of a block. By default from its cost.")
    ] = None,
    as_json: JsonFlag = False,
    options: KernelOptions,
) -> int:
    """Write a Gram matrix, in bounded memory. Run it again to resume an interrupted run."""
    from psdverify.io.gram_files import gram_format

    format = gram_format(output, format)
    if (labels or header_labels) and format != "libsvm":
        raise ValueError(f"labels are for LIBSVM output, and {output} is {format}")
    if labels and header_labels:
        raise ValueError("give either --labels or --header-labels, not both")
    for source in (file, against, weights, labels, options.given.get("table")):
        require_distinct(source, output)
    if options.compares == "graphs":
        for source in filter(None, (file, against)):
            _spare_graph_files(source, output)
    reading = column, verbatim, header_labels, unordered
    rows = _read(file, options.name, *reading)
    columns = rows if against is None else _read(against, options.name, *reading)
    is_profile = (positions or "").partition(":")[0].lower() in profiles.POSITION_PROFILES
    if is_profile and length is None and options.compares == "strings":
        length = max(map(len, rows.inputs + columns.inputs))
    stated = weights_from_options(weights, length, positions, shifts)
    kernel = build_kernel(options, stated, allow_indefinite)
    if stated.length and not hasattr(kernel, "positions"):
        raise ValueError(f"--kernel {options.name} has no use for --length or --positions here")
    numbers, classes = _numeric_labels(rows, columns, labels) if format == "libsvm" else (None, {})
    with _resumable(), _restating_errors(rows, columns, options), _progress_bar() as progress:
        result = scale.stream_gram(
            kernel.normalized() if normalize else kernel,
            rows.inputs,
            None if against is None else columns.inputs,
            path=output,
            format=format,
            names=rows.names if names else None,
            column_names=columns.names if names else None,
            labels=numbers,
            scheduler=scheduler,
            block_size=block_size,
            progress=progress,
        )
    facts = {"status": "done", "output": str(output), "format": format, **vars(result)}
    text = f"Wrote a {result.shape[0]:,} by {result.shape[1]:,} matrix to {output}."
    if result.resumed_blocks:
        text += f" An earlier run had left {result.resumed_blocks} of its {result.blocks} blocks."
    if classes:
        facts["classes"] = classes
        text += f" Labels: {', '.join(f'{name} is {n}' for name, n in classes.items())}."
    elif format == "libsvm" and numbers is None:
        text += " Every label is 0: give them with --labels or --header-labels."
    if stated.active_shifts or options.given.keys() & {"shift_weight", "table"}:
        facts["verdict"] = _STATUS[kernel._standing(rows.inputs + columns.inputs)]
        if facts["verdict"] != "psd":
            text += " The kernel is not proved PSD: test this matrix with psdverify check."
    emit(as_json, facts, text)
    return 0


def _spare_graph_files(source: Path, output: Path) -> None:
    """A set of graphs is read from several files of one folder."""
    if output.suffix.lower() in (".txt", ".graphml", ".xml", ".gz") and output.exists():
        for sibling in (source if source.is_dir() else source.parent).glob("*"):
            require_distinct(sibling, output)


def _read(
    path: Path,
    kernel: str,
    column: str | None,
    verbatim: bool,
    header_labels: bool,
    unordered: bool,
) -> _Records:
    if (kind := offered_kernels()[kernel].compares) != "trees" and unordered:
        raise ValueError(f"--unordered is for trees, and {kernel} compares {kind}")
    if kind == "strings":
        which = int(column) if column and column.isdecimal() else column
        records = io.read_sequences(path, which, verbatim=verbatim)
        return _Records(
            path,
            records.sequences,
            records.headers,
            lambda: headers_as_labels(path, records.headers) if header_labels else records.labels,
        )
    if column is not None or verbatim or header_labels:
        raise ValueError(
            "--column, --verbatim and --header-labels are for sequences, "
            f"and {kernel} compares {kind}"
        )
    inputs: list[Any] = io.read_trees(path) if kind == "trees" else io.read_graphs(path)
    if unordered:
        inputs = [kernels.tree_tag(tree, ordered=False) for tree in inputs]
    labelled = kind == "graphs" and all("label" in graph.graph for graph in inputs)
    labels = [str(graph.graph["label"]) for graph in inputs] if labelled else None
    names = [f"record {n}" for n in range(1, len(inputs) + 1)]
    return _Records(path, inputs, names, lambda: labels)


def _numeric_labels(
    rows: _Records, columns: _Records, file: Path | None
) -> tuple[list[Any] | None, dict[str, int]]:
    """Each row's label, and the number given to each class if the labels are names."""
    if (labels := rows.labels() if file is None else read_labels(file)) is None:
        return None, {}
    if columns is rows:
        return as_numbers(labels, lambda: labels)
    return as_numbers(labels, columns.labels if file is None else lambda: None)


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None


@contextmanager
def _restating_errors(rows: _Records, columns: _Records, options: KernelOptions) -> Iterator[None]:
    """Restates a kernel's errors in terms of the files and the options."""

    def in_file(record: Record) -> str:
        records = rows if record.argument == "X" else columns
        number, name = f"record {record.place + 1}", records.names[record.place]
        return f"{number} of {records.path}" + ("" if name == number else f" ({name!r:.60})")

    try:
        yield
    except KernelError as error:
        raise error.restate(Record, in_file).restate(Setting, options.spell) from None


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Shows progress on standard error once a run proves long, unless that is a pipe or a file."""
    bar = None
    start = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else math.inf

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and done < total and time.monotonic() > start:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(file=sys.stderr), redirect_stdout=False)
            bar.add_task("Blocks", total=total, completed=done)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield show
    finally:
        if bar is not None:
            bar.stop()
