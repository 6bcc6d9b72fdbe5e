"""How exact numbers are spelled: in a proof file, and for people."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction

from psdverify.terms.checks import ProofError, arithmetic_work, spend

MAX_NUMBER_CHARACTERS = 200_000
_DECIMAL_BITS = 13_000  # Python refuses to convert integers of more than 4300 decimal digits.
_INTEGER = r"(?:0x[0-9a-f]+|0|[1-9][0-9]{0,4000})"
_NUMBER = re.compile(rf"(-?{_INTEGER})(?:/({_INTEGER}))?")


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


def bit_size(number: Fraction | int) -> int:
    """The bits of its numerator and denominator together."""
    return number.numerator.bit_length() + number.denominator.bit_length()


def show_number(number: Fraction | int | float | complex, digits: int = 6) -> str:
    """A number of any size for people to read: exact if that is short, else rounded."""
    if isinstance(number, float | complex):
        return f"{number:.{digits}g}"
    top, bottom = number.as_integer_ratio()
    if abs(top) < 10**digits and bottom < 1000:
        return str(number)
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    rounded = context.divide(top, bottom).normalize(context)
    return f"{rounded:f}" if -5 < rounded.adjusted() < digits else f"{rounded:e}"


def common_denominator(numbers: Iterable[Fraction | int]) -> int:
    """The least number that makes them all whole."""
    scale = 1
    for denominator in {number.denominator for number in numbers}:
        scale = math.lcm(scale, denominator)
        spend(arithmetic_work(scale.bit_length()))
    return scale


def scaled_to_integers(numbers: Sequence[Fraction | int], scale: int) -> list[int]:
    """The numbers times a common denominator. Integers are many times quicker than fractions."""
    spend(len(numbers) * (1 + scale.bit_length() / 500))
    return [number.numerator * (scale // number.denominator) for number in numbers]
