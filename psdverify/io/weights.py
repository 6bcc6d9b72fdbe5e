"""Weights files: TOML, JSON, or a table of position weights. Decimals are read exactly."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from psdverify.files import PathLike, atomic_path
from psdverify.io.text import read_text, suffix_of
from psdverify.io.weight_columns import read_positions
from psdverify.numbers import MAX_DIGITS
from psdverify.profiles import limited
from psdverify.theory.weight_lists import read_length
from psdverify.theory.weights import Weights

#: Version 2 adds shift weights by position. Other weights are still written as version 1.
VERSIONS = (1, 2)
_KEYS = ("positions", "length", "shifts", "reach", "version")
_PER_LINE = 8
_TOO_LONG = 10 ** (MAX_DIGITS - 1)


def read_weights(path: PathLike, column: str | int | None = None) -> Weights:
    """The weights in a ``.toml`` or ``.json`` file, or the position weights in any other table.

    ``column`` picks a table's column by its name, or by its number from 1.
    """
    suffix = suffix_of(path)
    if suffix not in (".toml", ".json"):
        return Weights(read_positions(path, column))
    if column is not None:
        raise ValueError(f"{path} has no columns: leave out the column {column!r:.40}")
    text = read_text(path)
    # Decimals stay text, so that none is rounded or expanded before its size is checked.
    try:
        if suffix == ".toml":
            document = tomllib.loads(text, parse_float=str)
        else:
            document = json.loads(
                text, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats
            )
        return _from_document({"positions": document} if isinstance(document, list) else document)
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        raise ValueError(
            f"{path} is not valid {suffix[1:].upper()}: {error}. "
            'Numbers are written like 0.25 or "1/4", and each key once'
        ) from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a weights file") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def write_weights(weights: Weights, path: PathLike) -> None:
    """Write a ``.toml`` or ``.json`` file, atomically, that reads back as exactly these weights."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".toml", ".json"):
        raise ValueError(f"cannot write weights to {path}: name the file .toml or .json")
    if not isinstance(weights, Weights):
        raise TypeError(f"weights must be a Weights, not {weights!r:.40}")
    fields = {"version": str(VERSIONS[weights.by_position])}
    if (positions := weights.require_numbers().positions) is not None:
        if all(weight == 1 for weight in positions):
            fields["length"] = str(len(positions))
        else:
            fields["positions"] = _spell_list(positions)
    shifts = {
        shift: _spell_list(weight) if isinstance(weight, tuple) else _spell(weight)
        for shift, weight in weights.shifts.items()
    }
    if suffix == ".toml":
        lines = [f"{key} = {value}" for key, value in fields.items()]
        text = "\n".join([*lines, "", "[shifts]", *(f"{s} = {w}" for s, w in shifts.items()), ""])
    else:
        fields["shifts"] = "{" + ", ".join(f'"{s}": {w}' for s, w in shifts.items()) + "}"
        body = ",\n".join(f'"{key}": {value}' for key, value in fields.items())
        text = "{\n  " + body.replace("\n", "\n  ") + "\n}\n"
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"the key {key!r:.40} is given twice")
        record[key] = value
    return record


def _from_document(document: Any) -> Weights:
    if not isinstance(document, dict) or not document:
        raise ValueError("expected the keys 'positions' or 'length', and 'shifts'")
    fields = _without_repeats([(key.lower(), value) for key, value in document.items()])
    version = fields.get("version", VERSIONS[-1])
    if str(version).removesuffix(".0") not in map(str, VERSIONS):
        raise ValueError(f"it has version {version!r:.40}, and this psdverify reads 1 and 2")
    for key in fields:
        if key not in _KEYS:
            raise ValueError(f"unknown key {key!r:.40}; the keys are {', '.join(_KEYS)}")
    shifts = fields.get("shifts")
    if isinstance(shifts, dict) and (stray := shifts.keys() & set(_KEYS)):
        raise ValueError(f"{min(stray)!r} stands among the shifts: move it above them")
    length, positions, reach = (fields.get(key) for key in ("length", "positions", "reach"))
    return stated_weights(positions, shifts, length, reach)


def stated_weights(positions: Any, shifts: Any, length: Any, reach: Any) -> Weights:
    """The weights that a file's keys or a command's options state. Any of them may be None."""
    weights = Weights(positions)
    if length is not None:
        weights = weights.at_length(read_length(length))
    if reach is None:
        return weights.with_shifts(shifts)
    if not shifts:
        raise ValueError("a reach needs the shift weights that it limits")
    shifts = limited(shifts, reach)
    if weights.length not in (None, len(reach)):
        raise ValueError(f"the reach lists {len(reach)} positions, but there are {weights.length}")
    return weights.at_length(len(reach)).with_shifts(shifts)


def _spell_list(numbers: Sequence[Fraction]) -> str:
    spelled = [*map(_spell, numbers)]
    rows = (", ".join(spelled[i : i + _PER_LINE]) for i in range(0, len(spelled), _PER_LINE))
    return "[\n    " + ",\n    ".join(rows) + "\n]"


def _spell(number: Fraction) -> str:
    """A short decimal as it is; any other number as a string, which no other tool will round."""
    top, bottom = number.as_integer_ratio()
    if abs(top) < 10**15 and 10**15 % bottom == 0:
        digits = top * 10**15 // bottom
        text = f"{Decimal(f'{digits}e-15'):f}".rstrip("0").rstrip(".")
        if len(text.replace(".", "").lstrip("-0")) <= 15:
            return text
    if max(abs(top), bottom) >= _TOO_LONG:
        raise ValueError(f"a weight has more than {MAX_DIGITS} digits as a fraction: round it")
    return f'"{number}"'
