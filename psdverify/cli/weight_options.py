"""The options that state weights, shared by the commands."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import typer

from psdverify import io, profiles
from psdverify.io.weights import stated_weights
from psdverify.theory.coefficients import coefficient_matrix
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.weights import Weights

_LONG_PROFILE = 10**6
# No powers, as SymPy would work out 9**9**9 in full.
_RADICALS = re.compile(r"([-+/(). \d]|\*(?!\*)|sqrt|cbrt|cos|sin|pi)*")

WeightsArgument = Annotated[
    Path | None,
    typer.Argument(help="Weights as TOML or JSON, or a column of position weights."),
]
WeightsOption = Annotated[
    Path | None,
    typer.Option("--weights", help="Weights as TOML or JSON, or a column of position weights."),
]
Column = Annotated[
    str | None, typer.Option("--column", help="The column of the file that holds the weights.")
]
Length = Annotated[
    int | None, typer.Option("--length", help="String length. Without it: every length.")
]
Positions = Annotated[
    str | None,
    typer.Option(
        "--positions",
        help="Position weights as 1,2,0.5, or with --length a profile: flat, ramp, "
        "peak:SITE,WIDTH, taper:EDGE or periodic:W1,W2,W3. The last needs no length in check "
        "and bound.",
    ),
]
Shifts = Annotated[
    list[str] | None,
    typer.Option(
        "--shift",
        help="A shift and its weight, as 3=1/8; repeat it for more. 3=[1/8,0,1/4] gives a weight "
        "for each position, and check also takes 1=1/sqrt(2). Or a profile over shifts 1..S: "
        "raetsch:S, shogun:S, linear:S, exponential:S,WIDTH or gaussian:S,WIDTH. reach:2,0,1,1 "
        "limits the other shifts to a greatest shift at each position.",
    ),
]


def weights_from_options(
    file: Path | None = None,
    length: int | None = None,
    positions: str | None = None,
    shifts: list[str] | None = None,
    column: str | None = None,
) -> Weights:
    """The weights that a file and the flags state together. Nothing may be stated twice."""
    if file is None and column is not None:
        raise ValueError("--column needs a file")
    stored = Weights() if file is None else io.read_weights(file, column)
    stated, reach = stored.shifts, None
    for text in shifts or ():
        if text.lower().startswith("reach:"):
            if reach is not None:
                raise ValueError("the reach is given twice")
            reach = _read_list(text.partition(":")[2])
            continue
        for shift, weight in _read_shifts(text).items():
            if shift in stated:
                raise ValueError(f"shift {shift} is given twice")
            stated[shift] = weight
    listed = None if stored.length is None else stored.stored_positions
    if positions is not None:
        if stored.length is not None:
            raise ValueError(f"{file} already sets the positions: drop --positions")
        if length is not None and length > _LONG_PROFILE:  # Before it is written out.
            coefficient_matrix(Weights(None, stated).at_length(length)).require_within_limits()
        listed = _read_positions(positions, length)
    return stated_weights(listed, stated, length, reach)


def weights_or_periodic(
    file: Path | None,
    length: int | None,
    positions: str | None,
    shifts: list[str] | None = None,
    column: str | None = None,
) -> Any:
    """As ``weights_from_options``, but periodic positions with no length mean every length."""
    name, _, pattern = (positions or "").partition(":")
    if name.lower() != "periodic" or length is not None:
        return weights_from_options(file, length, positions, shifts, column)
    others = weights_from_options(file, None, None, shifts, column)
    if others.length is not None:
        raise ValueError(f"--positions {positions} needs --length beside weights of one length")
    return PeriodicWeights(_read_list(pattern), others.shifts)


def _read_positions(text: str, length: int | None) -> Any:
    if text.partition(":")[0].lower() not in profiles.POSITION_PROFILES:
        return _read_list(text)
    if length is None:
        raise ValueError(f"--positions {text} needs --length")
    return _profile(profiles.POSITION_PROFILES, text, length)


def _read_list(text: str) -> list[str]:
    # With semicolons or spaces between them, "0,5" is a decimal comma and gets an error.
    separator = ";" if ";" in text else "," if ", " in text or " " not in text.strip() else None
    return text.strip("[] ").split(separator) if text.strip("[] ") else []


def _read_shifts(text: str) -> Any:
    if text.partition(":")[0].lower() in profiles.SHIFT_PROFILES:
        return _profile(profiles.SHIFT_PROFILES, text)
    shift, equals, weight = text.partition("=")
    if not equals:
        raise ValueError(
            f"--shift takes SHIFT=WEIGHT, such as 3=1/8, or a profile "
            f"({', '.join(profiles.SHIFT_PROFILES)}), not {text!r:.40}"
        )
    # Only brackets make a list, so that the decimal comma of 1=0,5 cannot pass for one.
    if weight.lstrip().startswith("["):
        return Weights(None, {shift: list(map(_read_weight, _read_list(weight)))}).shifts
    return Weights(None, {shift: _read_weight(weight)}).shifts


def _read_weight(text: str) -> Any:
    if "(" not in text:
        return text
    from psdverify.formulas.values import to_sympy

    if not _RADICALS.fullmatch(text):
        raise ValueError(
            f"cannot read the weight {text!r:.40}: it may use + - * /, sqrt, cbrt, cos, sin and pi"
        )
    return to_sympy(text)


def _profile(known: Mapping[str, Callable[..., Any]], text: str, *leading: int) -> Any:
    name, _, rest = text.lower().partition(":")
    values = [int(v) if v.strip().isdecimal() else v for v in rest.split(",") if rest]
    try:
        signature(known[name]).bind(*leading, *values)
    except TypeError:
        expected = ",".join(list(signature(known[name]).parameters)[len(leading) :]).upper()
        raise ValueError(f"write the profile as {name}:{expected}".rstrip(":")) from None
    return known[name](*leading, *values)
