"""Short programs that reproduce a refutation, and summaries of the witnesses of long ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from psdverify.search.blackbox import BlackBox, Budget
from psdverify.search.calling import conventions
from psdverify.search.domain import Domain
from psdverify.search.pools import Data, as_domain
from psdverify.search.source import pickled, spell, with_imports
from psdverify.search.waves import Wave
from psdverify.terms.numerals import show_number
from psdverify.verdict import Json, Verdict, Witness

_MOST_SPELLED = 2000
_LINES, _CHARACTERS = 40, 3000  # A longer snippet is summarised.
_SHOWN, _WIDTH = 6, 90


def reproduction(verdict: Verdict, home: str = "the error's verdict.details") -> str:
    """What to print after a refutation. ``home`` says where the reader finds the whole of it."""
    source, witness = verdict.details.get("snippet"), verdict.witness
    if source and source.count("\n") <= _LINES and len(source) <= _CHARACTERS:
        return f"\n\nTo reproduce it, with your kernel as `kernel`:\n\n{source}"
    if witness is None:
        return ""
    count, rows = len(witness.inputs), verdict.details.get("rows")
    coefficients = [_number(c) for c in witness.coefficients[:_SHOWN]] or ["none"] * count
    lines = ["", "", f"The witness has {count:,} inputs. Coefficients, and where they stand:"]
    for place, point in enumerate(witness.inputs[:_SHOWN]):
        text = " ".join(spell(point).split())
        row = f"row {rows[place]}: " if rows else ""
        lines.append(
            f"  {coefficients[place]:>8} at {row}{text[:_WIDTH]}{'...' * (len(text) > _WIDTH)}"
        )
    if count > _SHOWN:
        lines.append(f"  and {count - _SHOWN:,} more")
    if rows:
        lines.append(f"They are these rows of your data, counted from 0: {rows}")
    if source:
        lines.append(f'A program that reproduces it in full is "snippet" in {home}.')
    return "\n".join(lines)


def _number(coefficient: Any) -> str:
    return str(coefficient) if isinstance(coefficient, complex) else show_number(coefficient)


def with_snippet(
    verdict: Verdict, kernel: Any, domain: Any, calling: str | None, negative_type: bool
) -> Verdict:
    """A verdict from a proof, with the details that a search gives of its witness."""
    witness = verdict.witness if verdict.status == "not_psd" else None
    if witness is None or len(witness.inputs) > _MOST_SPELLED:
        return verdict
    inputs = list(witness.inputs)
    where = Data(inputs) if domain is None else as_domain(domain)
    if len(ways := conventions(kernel, inputs, calling)) > 1:
        ways = [BlackBox(kernel, inputs, where.describe, Budget(), calling).convention]
    found = about_witness(witness, where, ways[0].source, negative_type)
    if domain is None:
        del found["rows"]
    return replace(verdict, details=verdict.details | found)


def about_witness(witness: Witness, domain: Domain, gram: str, negative_type: bool) -> Json:
    """The snippet, and any rows of the user's data. ``gram`` is the source of a Gram matrix."""
    rows = domain.rows(witness.inputs)
    lines = _inputs(witness.inputs, domain, rows)
    lines.append(f"K = np.array({gram}, dtype=object).reshape(len(inputs), -1)")
    if len(witness.coefficients):
        coefficients = [int(c) if c == int(c) else c for c in witness.coefficients]
        lines.append(f"c = np.array({spell(coefficients)}, dtype=object)")
        lines.append(f"print({'-' * negative_type}c @ K @ c)  # {show_number(witness.value)}")
    else:
        lines.append("print(K[0, 1] - K[1, 0])  # not 0")
    return {"snippet": with_imports(lines)} | ({"rows": rows} if rows else {})


def _inputs(points: Sequence[Any], domain: Domain, rows: list[int]) -> list[str]:
    try:
        return ["inputs = [", *(f"    {domain.describe(x, pickled)}," for x in points), "]"]
    except Exception:  # Pickling runs the objects' own code, and may fail in any way.
        if rows:
            return [f"inputs = [data[row] for row in {rows}]  # data is your list of inputs"]
        return ["inputs = verdict.witness.inputs"]


def wave_snippet(wave: Wave, box: BlackBox, value: Fraction | float) -> str:
    """Prints the wave's form, from one value of the kernel for each entry of the table."""
    is_number = isinstance(wave.point(wave.origin.tolist()), float)
    sign, size = ("-" if box.sign < 0 else ""), len(wave.table)
    reach = int((size - 1) ** 0.5) + 1 if wave.by_distance else size
    key = "sum(step**2 for step in gap)" if wave.by_distance else "gap"
    lines = [
        f"origin, side = np.array({wave.origin.tolist()}), {wave.side}",
        f"steps = np.array({wave.steps.tolist()})",
        f"frequencies = {list(wave.frequencies)}",
        "cells = np.arange(side) - (side - 1) / 2",
        "waves = [np.sin(frequencies[0] * cells), *(np.cos(f * cells) for f in frequencies[1:])]",
        "factors = [np.cos(np.pi * cells / (side + 1)) ** 2 * wave for wave in waves]",
        "",
        "# Pairs of cells with the same key have the same value: keep one, and their total weight.",
        "pairs = {(): ((), 1.0)}",
        "for factor in factors:",
        "    weights = np.correlate(factor, factor, 'full')",
        "    pairs, before = {}, pairs",
        "    for start, weight in before.values():",
        f"        for step in range({1 - min(reach, wave.side)}, {min(reach, wave.side)}):",
        "            gap = (*start, step)",
        f"            kept, total = pairs.get(key := {key}, (gap, 0.0))",
        "            pairs[key] = kept, total + weight * weights[side - 1 + step]",
        "",
        "form = 0.0",
        "for gap, weight in pairs.values():",
        "    ends = [origin + np.maximum(0, sign * np.array(gap)) @ steps for sign in (1, -1)]",
        f"    inputs = [{'float(end[0])' if is_number else 'tuple(end.tolist())'} for end in ends]",
        f"    K = np.array({box.convention.source}, dtype=float).reshape(2, 2)",
        f"    form += weight * ({sign}K[0, int(any(gap))] - {wave.far!r})",
        f"print(form)  # about {show_number(value)}",
    ]
    return with_imports(lines)
