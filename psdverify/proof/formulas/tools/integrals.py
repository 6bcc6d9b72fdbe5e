"""Integrals of piecewise functions: exact where they are elementary, and otherwise in balls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from flint import acb, arb

from psdverify.proof.formulas.tools.algebra import collect, diff, expand, polynomial
from psdverify.proof.formulas.tools.balls import ball
from psdverify.proof.formulas.tools.boxes import Box
from psdverify.proof.formulas.tools.pieces import Piece
from psdverify.terms.checks import ProofError, spend
from psdverify.terms.formulas.expr import ONE, ZERO, E, Expr, add
from psdverify.terms.formulas.functions import replace


class NoClosedForm(ProofError):
    def __init__(self) -> None:
        super().__init__("the integral has no closed form that is known")


def slope(e: Expr, variable: Expr) -> Expr:
    """That of a linear function."""
    if (powers := polynomial(e, variable)) is None or len(powers) > 2:
        raise NoClosedForm
    return powers[1] if len(powers) == 2 else ZERO


def dissect(product: Expr, variable: Expr) -> tuple[Expr, Expr, Expr]:
    """n, u and g such that it is variableⁿ·exp(u)·g."""
    count, exponent = (
        add(*(factor.as_power[1] for factor in product.factors if factor.as_power[0] == base))
        for base in (variable, E)
    )
    return count, exponent, product / variable**count / E**exponent


def antiderivative(e: Expr, variable: Expr) -> Expr:
    """Of a polynomial in the variable, and in exponentials, sines and cosines of linear functions.

    It divides by c² + b² for each exp(c·r)·cos(b·r), and is right wherever those are not zero.
    """
    found = []
    for part, coefficient in collect(expand(e), [variable]).items():
        count, exponent, wave = dissect(part, variable)
        if not (
            count.is_integer
            and count.coefficient >= 0
            and (wave == ONE or wave.op in ("sin", "cos"))
        ):
            raise NoClosedForm
        n = int(count.coefficient)
        c, b = slope(exponent, variable), ZERO if wave == ONE else slope(wave.args[0], variable)
        if c == b == ZERO:
            found.append(coefficient * part * variable / (n + 1))
            continue
        # By parts. The integral of exp·(p·wave + q·wave′) is again of that form.
        p, q, size = coefficient, ZERO, c**2 + b**2
        for power in range(n, -1, -1):
            p, q = (c * p + b**2 * q) / size, (c * q - p) / size
            found += [
                variable**power * E**exponent * one for one in (p * wave, q * diff(wave, variable))
            ]
            p, q = -power * p, -power * q
    return add(*found)


def exact_integral(piece: Piece, weight: Expr, variable: Expr) -> Expr:
    """Of a piece times a weight. An infinite end counts as 0, which the caller must justify."""
    primitive = antiderivative(piece.formula * weight, variable)
    low, high = (
        ZERO if end is None else replace(primitive, {variable: end}) for end in piece.span[:2]
    )
    return high - low


def ball_integral(
    piece: Piece, weight: Expr, variable: Expr, values: dict[str, Any], bound: Any, bits: int
) -> Any:
    """Of a piece times a weight, to about these bits, for parameters in these balls.

    A ``bound`` on the piece's size, unless None, stands for it in a sliver at each end.
    """
    low, high = (ball(end, values) for end in piece.span[:2] if isinstance(end, Expr))
    gap = (high - low) * arb(2) ** -bits
    start, stop = (low + gap).upper(), (high - gap).lower()
    if not low < start < stop < high:
        return arb.nan()
    integrand = piece.formula * weight

    def at(point: Any, is_analytic: bool) -> Any:
        spend(30)
        return acb(ball(integrand, values | {variable.text: point}))

    limits = {"abs_tol": arb(2) ** -bits, "rel_tol": arb(2) ** -bits, "eval_limit": 20_000}
    total = acb.integral(at, start, stop, **limits).real
    for near, far in (low, start), (stop, high):
        sliver = values | {variable.text: near.union(far)}
        height = ball(piece.formula, sliver) if bound is None else bound * arb(0, 1)
        total += height * ball(weight, sliver) * (far - near)
    return total


def throughout(kernel: Expr, parameters: Box, test: Callable[[dict[str, Any]], bool]) -> bool:
    """Whether the sign test of a linear functional holds for all values of the parameters."""

    def cases(variable: Expr) -> Iterator[Any]:
        span, powers = parameters[variable], polynomial(kernel, variable)
        if powers is not None and len(powers) <= 2 and span.low and span.high:
            yield from (ball(span.low), ball(span.high))
        else:
            yield parameters.balls()[variable.text]

    names = [name for name, _ in parameters.spans]
    corners = product(*map(cases, parameters.variables))
    return all(test(dict(zip(names, corner, strict=True))) for corner in corners)
