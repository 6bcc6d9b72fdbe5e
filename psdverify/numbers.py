"""Users' numbers, read exactly: a string is what it spells, and a float its binary value."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Collection, Iterable
from decimal import Context, Decimal
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

MAX_DIGITS = 4000
MAX_EXPONENT = 4000
_MAX_BITS = math.ceil((MAX_DIGITS + MAX_EXPONENT) * math.log2(10))
_EXPONENT = re.compile(r"[eE]([-+]?[\d_]+)")


def is_symbolic(value: Any) -> bool:
    """Whether this is a SymPy expression other than a plain number."""
    return hasattr(value, "free_symbols") and not value.is_Number


def exact(value: Any, name: str) -> Fraction:
    """``value`` as a fraction; errors call it ``name``."""
    if isinstance(value, str | Decimal):
        return _parse(str(value), name)
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be a number, not {value}")
    if isinstance(value, float | np.floating):
        if not np.isfinite(value):
            raise ValueError(f"{name} must be finite, not {value}")
        number = Fraction(*value.as_integer_ratio())
    elif getattr(value, "is_Float", False):
        from sympy import Rational

        return exact(Rational(value), name)
    elif _is_short_fraction(value):
        number = value
    elif hasattr(value, "denominator"):
        number = to_fraction(value)
    else:
        raise TypeError(f'{name} must be a rational number such as 0.3 or "1/4", not {value!r:.40}')
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > _MAX_BITS:
        raise ValueError(f"{name} has more than {MAX_DIGITS + MAX_EXPONENT} digits")
    return number


def to_fraction(value: Any) -> Fraction:
    """Any library's rational number, which unlike a user's may have any size."""
    # NumPy's integers would overflow inside a Fraction.
    return Fraction(int(value.numerator), int(value.denominator))


def exact_or_symbolic(value: Any, name: str) -> Any:
    """``exact``, but SymPy expressions pass unchanged."""
    if not is_symbolic(value):
        return exact(value, name)
    if value.is_number and not value.is_real:
        raise ValueError(f"{name} must be real and finite, not {value!r:.40}")
    return value


def exact_list(
    values: Iterable[Any], name: str, places: Iterable[int] | None = None
) -> tuple[Any, ...]:
    """``exact_or_symbolic`` of each; errors give ``name`` and the place, counted from 1."""
    return tuple(
        value if _is_short_fraction(value) else exact_or_symbolic(value, f"{name} {place}")
        for place, value in zip(places or count(1), values, strict=False)
    )


def _is_short_fraction(value: Any) -> bool:
    if type(value) is not Fraction:
        return False
    top, bottom = value.as_integer_ratio()
    return type(top) is type(bottom) is int and top.bit_length() + bottom.bit_length() < _MAX_BITS


def is_float(number: Fraction) -> bool:
    """Whether a float holds this number exactly, with room to spare at the top of its range."""
    top, bottom = number.as_integer_ratio()
    fits = bottom & (bottom - 1) == 0 and top.bit_length() - bottom.bit_length() < 1023
    return fits and (top / bottom).as_integer_ratio() == (top, bottom)


def to_digits(number: Fraction | float, digits: int, rounding: str) -> Fraction:
    """The number with so many significant digits, by one of ``decimal``'s ways of rounding."""
    return Fraction(Context(prec=digits, rounding=rounding).divide(*number.as_integer_ratio()))


def are_plain_decimals(texts: Collection[str]) -> bool:
    """Whether any of these that is a number is a short decimal, well inside the range of floats."""
    text = "\n".join(texts)
    others = text.encode().translate(None, b"0123456789.eE+-\n")
    has_long_exponent = "e" in (text := text.lower()) and re.search(r"e[-+]?\d{3}", text)
    return not others and not has_long_exponent and max(map(len, texts)) < 100


def whole_number(value: Any, name: str, least: int = 1, limit: float = math.inf) -> int:
    """``value`` as an integer from ``least`` up to ``limit``."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r:.40}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if value > limit:
        raise ValueError(f"{name} is {value}, and the limit is {limit}")
    return operator.index(value)


def _parse(text: str, name: str) -> Fraction:
    spelled = re.sub(r"\s*/\s*", "/", text.replace("−", "-"))
    if any(len(part) > MAX_DIGITS for part in spelled.split("/")):
        raise ValueError(f"{name} has more than {MAX_DIGITS} digits")
    exponent = _EXPONENT.search(spelled)
    if exponent and abs(int(exponent[1].replace("_", "") or 0)) > MAX_EXPONENT:
        raise ValueError(f"{name} has an exponent beyond ±{MAX_EXPONENT}: {text!r:.40}")
    try:
        return Fraction(spelled)
    except ZeroDivisionError:
        raise ValueError(f"{name} has a zero denominator: {text!r:.40}") from None
    except ValueError:
        raise ValueError(
            f"{name} must be a finite number such as 0.3 or 1/4, not {text!r:.40}"
        ) from None
