"""``psdverify repair``."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Annotated, cast

import typer

import psdverify as pv
from psdverify.cli import weight_options as options
from psdverify.cli.output import JsonFlag, emit
from psdverify.proof.fields import show_number, write_number
from psdverify.proof.files import require_distinct
from psdverify.theory.weights import Weights

_LISTED_POSITIONS = 12


def repair(
    file: options.WeightsArgument = None,
    length: options.Length = None,
    positions: options.Positions = None,
    shifts: options.Shifts = None,
    column: options.Column = None,
    method: Annotated[
        str,
        typer.Option(
            help="nearest: the nearest shift weights. scale: keep their proportions. "
            "positions: keep them, and raise the position weights."
        ),
    ] = "nearest",
    tolerance: Annotated[str, typer.Option(help="How far from the best it may be.")] = "1e-6",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the weights as .toml or .json.")
    ] = None,
    as_json: JsonFlag = False,
) -> int:
    """Move weights to the nearest that are proved PSD."""
    from psdverify.theory.repair import Method, norm

    require_distinct(file, output)
    if output is not None and output.suffix.lower() not in (".toml", ".json"):
        raise ValueError(f"cannot write weights to {output}: name the file .toml or .json")
    given = options.weights_from_options(file, length, positions, shifts, column)
    if not given.shifts and given.first_negative_position() is None:
        raise ValueError("no shift weights to repair: give a weights file, or --shift 1=0.6")
    repaired = pv.repair(given, cast("Method", method.lower()), tolerance=tolerance)
    moved = {s: (old, new) for s, old in given.shifts.items() if (new := repaired.shifts[s]) != old}
    distance = norm([new - old for old, new in moved.values()])
    facts = {
        "status": "psd",
        "changed": repaired != given,
        "distance": float(distance) if distance < 1e300 else show_number(distance, 17),
        "shifts": {str(s): write_number(weight) for s, weight in repaired.shifts.items()},
    }
    lines = ["Repaired, and proved PSD" if repaired != given else "Already PSD: nothing changed"]
    if moved:
        lines += [f"Shift {s}: {_change(*pair)}" for s, pair in moved.items()]
        lines.append(f"Distance: {show_number(distance)}")
        if any(new == 0 for _, new in moved.values()) and 0 in (given.positions or ()):
            lines.append("A drop to position weight 0 allows no shift: try --method positions")
    elif repaired != given:
        facts["positions"] = list(map(write_number, repaired.stored_positions))
        lines += _raised_positions(given, repaired)
    if output is not None:
        pv.io.write_weights(repaired, output)
        lines.append(f"Wrote {output}")
    emit(as_json, facts, "\n".join(lines))
    return 0


def _change(old: Fraction, new: Fraction) -> str:
    # Every digit, because a rounded copy of weights on the boundary need not be PSD.
    text = show_number(new, 17)
    return f"{show_number(old)} -> {text if Fraction(text) == new else new}"


def _raised_positions(given: Weights, repaired: Weights) -> list[str]:
    pairs = enumerate(zip(given.positions or (), repaired.positions or (), strict=True), 1)
    raised = {position: (old, new) for position, (old, new) in pairs if old != new}
    lines = [f"Position {i}: {_change(*raised[i])}" for i in list(raised)[:_LISTED_POSITIONS]]
    if len(raised) > _LISTED_POSITIONS:
        lines.append(f"... and {len(raised) - _LISTED_POSITIONS} more, which --output writes")
    return [*lines, f"Total added: {show_number(sum(new - old for old, new in raised.values()))}"]
