"""``psdverify bound``."""

from __future__ import annotations

from typing import Annotated

import typer

from psdverify.cli import weight_options as options
from psdverify.cli.output import JsonFlag, emit
from psdverify.theory.margins import shift_bound


def bound(
    file: options.WeightsArgument = None,
    length: options.Length = None,
    positions: options.Positions = None,
    shift: Annotated[
        list[int] | None,
        typer.Option("--shift", help="The shift s; repeat it for more. Default: the file's, or 1."),
    ] = None,
    column: options.Column = None,
    as_json: JsonFlag = False,
) -> int:
    """The largest admissible weight b^(s) of one shift, beside Corollary 1's bound."""
    weights = options.weights_from_options(file, length, positions, column=column)
    stored = None if weights.length is None else weights.stored_positions
    bounds = [shift_bound(stored, s) for s in shift or weights.shifts or [1]]
    facts = {"bounds": [one.to_json() for one in bounds]}
    emit(
        as_json,
        facts | (bounds[0].to_json() if len(bounds) == 1 else {}),
        "\n\n".join(map(str, bounds)),
    )
    return 0
