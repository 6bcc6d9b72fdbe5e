"""``psdverify repair``."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Annotated, cast

import typer

import psdverify as pv
from psdverify.cli import weight_options as options
from psdverify.cli.output import JsonFlag, emit
from psdverify.files import require_distinct
from psdverify.terms.numerals import show_number, write_number
from psdverify.theory.weights import Weights

_LISTED_POSITIONS = 12


def repair(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Weights as TOML or JSON; with --shift, a column of position weights; "
            "otherwise a matrix, as for check."
        ),
    ] = None,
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
    keep_diagonal: Annotated[
        bool | None,
        typer.Option(help="For a matrix. By default a diagonal of ones is kept, and no other."),
    ] = None,
    min_eigenvalue: Annotated[
        str | None, typer.Option(help="For a matrix: the least eigenvalue that it may have.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write weights as .toml or .json, a matrix as .npy or .csv."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> int:
    """Move weights or a matrix to the nearest that are proved PSD."""
    from psdverify.theory.repair import Method, norm

    require_distinct(file, output)
    stated = any(one is not None for one in (length, positions, shifts, column))
    holds_weights = file is None or file.suffix.lower() in (".toml", ".json")
    if file and not (holds_weights or stated or method.lower() != "nearest"):
        from psdverify.cli.repair_matrix import repair_matrix

        return repair_matrix(file, keep_diagonal, min_eigenvalue or "0", output, as_json)
    if keep_diagonal is not None or min_eigenvalue is not None:
        raise ValueError("--keep-diagonal and --min-eigenvalue apply to a matrix file alone")
    if output is not None and output.suffix.lower() not in (".toml", ".json"):
        raise ValueError(f"cannot write weights to {output}: name the file .toml or .json")
    given = options.weights_from_options(file, length, positions, shifts, column)
    if not given.shifts and given.first_negative_position() is None:
        raise ValueError("no shift weights to repair: give a weights file, or --shift 1=0.6")
    repaired = pv.repair(given, cast("Method", method.lower()), tolerance=tolerance)
    pairs = zip(_shift_names(given), given.shift_values(), repaired.shift_values(), strict=True)
    moved = {name: (old, new) for name, old, new in pairs if old != new}
    distance = norm([new - old for old, new in moved.values()])
    facts = {
        "status": "psd",
        "changed": repaired != given,
        "distance": float(distance) if distance < 1e300 else show_number(distance, 17),
        "shifts": {
            str(s): list(map(write_number, w)) if isinstance(w, tuple) else write_number(w)
            for s, w in repaired.shifts.items()
        },
    }
    lines = ["Repaired, and proved PSD" if repaired != given else "Already PSD: nothing changed"]
    if moved:
        lines += _listed(moved, _LISTED_POSITIONS if given.by_position else len(moved))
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


def _shift_names(weights: Weights) -> Iterator[str]:
    for shift, weight in weights.shifts.items():
        if isinstance(weight, tuple):
            yield from (f"Shift {shift} at position {i + 1}" for i in range(len(weight)))
        else:
            yield f"Shift {shift}"


def _listed(changes: dict[str, tuple[Fraction, Fraction]], most: int) -> list[str]:
    lines = [f"{name}: {_change(*changes[name])}" for name in list(changes)[:most]]
    if len(changes) > most:
        lines.append(f"... and {len(changes) - most} more, which --output writes")
    return lines


def _change(old: Fraction, new: Fraction) -> str:
    # Every digit, because a rounded copy of weights on the boundary need not be PSD.
    text = show_number(new, 17)
    return f"{show_number(old)} -> {text if Fraction(text) == new else new}"


def _raised_positions(given: Weights, repaired: Weights) -> list[str]:
    pairs = enumerate(zip(given.positions or (), repaired.positions or (), strict=True), 1)
    raised = {f"Position {i}": (old, new) for i, (old, new) in pairs if old != new}
    lines = _listed(raised, _LISTED_POSITIONS)
    return [*lines, f"Total added: {show_number(sum(new - old for old, new in raised.values()))}"]
