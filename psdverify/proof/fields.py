"""The values in a proof file: how numbers are spelled, and strict readers of each field."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from typing import Any, TypeVar

Value = TypeVar("Value")

MAX_NUMBER_CHARACTERS = 200_000
_DECIMAL_BITS = 13_000  # Python refuses to convert integers of more than 4300 decimal digits.
_INTEGER = r"(?:0x[0-9a-f]+|0|[1-9][0-9]{0,4000})"
_NUMBER = re.compile(rf"(-?{_INTEGER})(?:/({_INTEGER}))?")


class ProofError(ValueError):
    """A proof file is damaged, or its evidence does not establish its claim."""


def require(condition: object, complaint: str) -> None:
    """Reject the proof unless the condition holds."""
    if not condition:
        raise ProofError(complaint)


def write_number(number: Fraction | int | float) -> str:
    """``"p"`` or ``"p/q"``, exactly; very long integers in hexadecimal."""
    top, bottom = number.as_integer_ratio()
    parts = (top,) if bottom == 1 else (top, bottom)
    return "/".join(str(part) if part.bit_length() < _DECIMAL_BITS else hex(part) for part in parts)


def read_number(text: object) -> Fraction:
    """The inverse of ``write_number``."""
    short = isinstance(text, str) and len(text) <= MAX_NUMBER_CHARACTERS
    match = _NUMBER.fullmatch(str(text)) if short else None
    if match is None or not (bottom := int(match[2] or "1", 0)):
        raise ProofError(f'{text!r:.40} is not a number of the form "p" or "p/q"')
    return Fraction(int(match[1], 0), bottom)


def read_field(record: object, key: str, kind: type[Value]) -> Value:
    """``record[key]``, which must be of exactly this JSON type."""
    if not isinstance(record, dict) or type(record.get(key)) is not kind:
        raise ProofError(f"{key!r} is missing or is not of type {kind.__name__}")
    value: Value = record[key]
    return value


def read_numbers(record: object, key: str) -> list[Fraction]:
    """``record[key]`` as a list of numbers."""
    return [read_number(text) for text in read_field(record, key, list)]


def read_integers(values: Any, what: str) -> list[int]:
    """A list of JSON integers."""
    valid = isinstance(values, list) and all(type(value) is int for value in values)
    require(valid, f"{what} must be a list of integers")
    return list(values)


def require_keys(record: object, *allowed: str) -> None:
    """Reject unknown keys: a reader could take them for part of what was checked."""
    if not isinstance(record, dict):
        raise ProofError("expected a JSON object")
    unknown = record.keys() - set(allowed)
    require(not unknown, f"unknown key {min(unknown, default='')!r:.40}")


def show_number(number: Fraction | int | float, digits: int = 6) -> str:
    """A number of any size for people to read: exact if that is short, else rounded."""
    if isinstance(number, float):
        return f"{number:.{digits}g}"
    top, bottom = number.as_integer_ratio()
    if abs(top) < 10**digits and bottom < 1000:
        return str(number)
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    rounded = context.divide(top, bottom).normalize(context)
    return f"{rounded:f}" if -5 < rounded.adjusted() < digits else f"{rounded:e}"
