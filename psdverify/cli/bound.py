"""``psdverify bound``."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from psdverify.cli import weight_options as options
from psdverify.cli.output import JsonFlag, emit
from psdverify.theory.margins import shift_bound
from psdverify.theory.weights import Weights


def bound(
    file: options.WeightsArgument = None,
    length: options.Length = None,
    positions: options.Positions = None,
    shift: Annotated[
        list[int] | None,
        typer.Option("--shift", help="The shift s; repeat it for more. Default: the file's, or 1."),
    ] = None,
    column: options.Column = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Also give the bound in closed form, or as a root.")
    ] = False,
    as_json: JsonFlag = False,
) -> int:
    """The largest admissible weight b^(s) of one shift, beside Corollary 1's bound."""
    weights = options.weights_or_periodic(file, length, positions, column=column)
    stored: Any = weights
    if isinstance(weights, Weights):
        weights.require_uniform("the bound b^(s)")
        stored = None if weights.length is None else weights.stored_positions
    bounds = [shift_bound(stored, s) for s in shift or weights.shifts or [1]]
    records, texts = [one.to_json() for one in bounds], [str(one) for one in bounds]
    if exact:
        records = [one.to_json() | {"exact": str(one.exact)} for one in bounds]
        texts = [f"{one}\nExactly: {one.exact}" for one in bounds]
    only = records[0] if len(bounds) == 1 else {}
    emit(as_json, {"bounds": records} | only, "\n\n".join(texts))
    return 0
