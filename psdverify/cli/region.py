"""``psdverify region``."""

from __future__ import annotations

import csv
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import psdverify as pv
from psdverify.cli import weight_options as options
from psdverify.cli.output import JsonFlag, emit
from psdverify.files import atomic_path, require_distinct
from psdverify.plot import style

if TYPE_CHECKING:
    from psdverify.theory.region import Region


def region(
    file: options.WeightsArgument = None,
    length: options.Length = None,
    positions: options.Positions = None,
    vary: Annotated[
        str | None,
        typer.Option(
            "--shifts",
            "--vary",
            help="The one to three shifts on the axes, as 1,3. Default: those that have a weight, "
            "or 1,2. Their weights are marked as a point, and all others are held fixed.",
        ),
    ] = None,
    shifts: options.Shifts = None,
    column: options.Column = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Draw it to a .png, .pdf, .svg or .pgf file."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="Write the boundary to a .json or .csv file.")
    ] = None,
    rays: Annotated[int, typer.Option(help="More rays give a finer boundary.")] = 360,
    as_json: JsonFlag = False,
) -> int:
    """The admissible weights of one, two or three shifts, as a figure and as data."""
    require_distinct(file, output, data)
    if output is not None:
        style.figure_format(output)
    if data is not None and data.suffix.lower() not in (".json", ".csv"):
        raise ValueError(f"cannot write the boundary to {data}: name the file .json or .csv")
    # As for ``bound``, a shift without a weight is one to vary.
    bare = [text for text in shifts or () if text.isdecimal()]
    weighted = [text for text in shifts or () if text not in bare]
    weights = options.weights_from_options(file, length, positions, weighted, column)
    weights.require_uniform("a region")
    axes = _read_axes(" ".join([vary or "", *bare])) or list(weights.shifts) or [1, 2]
    if len(axes) > 3:
        raise ValueError(f"a region has at most three shifts, not {len(axes)}: use --shifts 1,2")
    fixed = {shift: weight for shift, weight in weights.shifts.items() if shift not in axes}
    stored = None if weights.length is None else weights.stored_positions
    found = pv.region(stored, axes, fixed, rays=rays)
    facts, lines = found.to_json(), [str(found)]
    if has_point := fixed != weights.shifts:
        verdict = pv.verify(weights)
        facts["point_status"] = verdict.status
        lines.append(f"The given weights: {str(verdict).splitlines()[0]}")
    if output is not None:
        from matplotlib import pyplot

        pyplot.switch_backend("agg")
        figure = pv.plot.region(found, weights if has_point else None).figure
        pyplot.close(figure)
        style.save(figure, output)
    if data is not None:
        _write_boundary(found, data)
    emit(as_json, facts, "\n".join(lines + [f"Wrote {path}" for path in (output, data) if path]))
    return 0


def _read_axes(text: str) -> list[int]:
    words = re.findall(r"[^\s,;()\[\]]+", text)
    if not all(word.isdecimal() for word in words):
        raise ValueError(f"--shifts takes whole numbers, such as 1,3, not {text.strip()!r:.40}")
    return [int(word) for word in words]


def _write_boundary(found: Region, path: Path) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".json":
            file.write(json.dumps(found.to_json(), allow_nan=False) + "\n")
            return
        table = csv.writer(file)
        table.writerow(["outline", *(f"shift_{shift}" for shift in found.shifts)])
        outlines = {"inner": found.inner, "outer": found.outer, **found.conditions}
        for name, vertices in outlines.items():
            table.writerows([name, *vertex] for vertex in vertices.tolist())
