"""An expression on arrays of floats, with an estimate of how much rounding has changed it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from psdverify.kernels.driver import Floats
from psdverify.kernels.pointwise import integer_power
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.terms.formulas.expr import E, Expr, is_nonnegative, primitive

EPSILON = 2.0**-52
#: A value is trusted if its error is at most this share of itself or of √(k(x, x)·k(y, y)).
TOLERANCE = 2.0**-40
#: The most error that counts for a phase which is merely large, as in cos(3·r) for r = 10⁶.
#: Rounding r itself does as much harm, so no more exact arithmetic would help.
_PHASE_ERROR = 64 * EPSILON

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "*": np.multiply,
    "**": np.power,
    "Abs": np.abs,
    "Min": np.minimum,
    "Max": np.maximum,
    "log": np.log,
    "cos": np.cos,
    "sin": np.sin,
    "acos": np.arccos,
    "atan": np.arctan,
    "erfc": special.erfc,
    "gamma": special.gamma,
    "besselj": special.jv,
    "besseli": special.iv,
    "besselk": special.kv,
}


class Rounded(NamedTuple):
    """Values and their errors, which are None if they are exact or are not followed."""

    value: Any
    error: Any = None


@lru_cache(maxsize=1024)
def _constant(e: Expr) -> Rounded:
    with precision(1024):
        exact = ball(e)
        value = np.float64(float(exact))
        return Rounded(value, None if exact == float(value) else EPSILON * abs(value))


#: Writes x/3 - y/3 as (x - y)/3, in which the difference of near numbers is exact.
_primitive = lru_cache(maxsize=1024)(primitive)


@lru_cache(maxsize=1024)
def cannot_cancel(e: Expr) -> bool:
    """Whether its form shows that each value has a small relative error, unless one overflows."""
    if not e.symbols or e.op == "symbol":
        return e.text != "t"
    if e.op == "+" and not (is_nonnegative(e) or is_nonnegative(-e)):
        return len(e.args) == 2 and all(map(_is_exact, _primitive(e)[1].args))
    keeps_digits = e.op in ("+", "*", "**", "Abs", "Min", "Max", "besselk")
    return keeps_digits and all(map(cannot_cancel, e.args))


def _is_exact(term: Expr) -> bool:
    """Whether it is a coordinate or its negative."""
    return any(
        one.op == "symbol" and one.text.rstrip("0123456789") in ("x", "y") for one in (term, -term)
    )


def trusted(
    e: Expr, variable: Callable[[str], Rounded], scale: Callable[[], Any], shape: tuple[int, ...]
) -> Floats:
    """A new array of its values, which are not finite where they cannot be trusted.

    ``variable`` gives the values of a variable or of r**2, and ``scale`` √(k(x, x)·k(y, y)).
    """
    if cannot_cancel(e):
        with suppress(FloatingPointError), np.errstate(all="ignore", over="raise"):
            return np.full(shape, _Evaluation(variable, follows_errors=False).of(e).value)
    with np.errstate(all="ignore"):
        value, error = _Evaluation(variable, follows_errors=True).of(e)
        values = np.full(shape, value)
        if error is not None:
            np.copyto(values, np.nan, where=~(error <= TOLERANCE * np.fmax(np.abs(value), scale())))
    return values


class _Evaluation:
    """Computes each part of an expression once."""

    def __init__(self, variable: Callable[[str], Rounded], follows_errors: bool) -> None:
        self.variable, self.follows_errors = variable, follows_errors
        self.known: dict[Expr, Rounded] = {}

    def of(self, e: Expr) -> Rounded:
        if e not in self.known:
            self.known[e] = self._compute(e)
        return self.known[e]

    def _compute(self, e: Expr) -> Rounded:
        if not e.symbols:
            return _constant(e)
        if e.op == "symbol" or e.text == "r**2":
            return self.variable(e.text)
        if e.op == "+" and (parts := _primitive(e))[0] != 1:
            return self._apply(np.multiply, Rounded(float(parts[0])), self.of(parts[1]))
        args = [self.of(argument) for argument in e.args]
        if e.op == "by_sign":
            return _chosen(*args)
        if e.op == "*" and e.coefficient == -1:
            product = reduce(partial(self._apply, np.multiply), args[1:])
            return Rounded(-product.value, product.error)
        if e.op in ("+", "*"):
            return reduce(partial(self._apply, _FUNCTIONS[e.op]), args)
        if e.op == "**" and e.args[0] == E:
            return self._apply(np.exp, args[1])
        if e.op == "**" and e.args[1].is_integer:
            return self._apply(partial(_whole_power, int(e.args[1].coefficient)), args[0])
        if e.op in ("sin", "cos", "besselj") and (error := args[-1].error) is not None:
            is_only_large = error <= 16 * EPSILON * np.abs(phase := args[-1].value)
            args[-1] = Rounded(
                phase, np.where(is_only_large, np.minimum(error, _PHASE_ERROR), error)
            )
        return self._apply(_FUNCTIONS[e.op], *args)

    def _apply(self, function: Callable[..., Any], *args: Rounded) -> Rounded:
        """The error is that of rounding, plus the change when each argument moves by its own."""
        values = [one.value for one in args]
        result = function(*values)
        if not self.follows_errors:
            return Rounded(result)
        total = EPSILON * np.abs(result)
        for place, (value, error) in enumerate(args):
            if error is None:
                continue
            if function is np.add:
                total += error
            elif function is np.multiply:
                total += error * np.abs(values[1 - place])
            else:
                moved = [*values[:place], value + np.copysign(error, value), *values[place + 1 :]]
                total += np.abs(function(*moved) - result)
        return Rounded(result, total)


def _whole_power(exponent: int, base: Any) -> Any:
    power = integer_power(base, abs(exponent))
    return power if exponent > 0 else 1 / power


def _chosen(test: Rounded, *branches: Rounded) -> Rounded:
    cases = [test.value < 0, test.value == 0, test.value > 0]
    value = np.select(cases, [one.value for one in branches], np.nan)
    error = np.select(cases, [0.0 if one.error is None else one.error for one in branches])
    is_unsure = test.error is not None and test.error > np.abs(test.value)
    return Rounded(value, np.where(is_unsure, np.inf, error))
