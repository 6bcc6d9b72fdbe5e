"""The few functions of the normal form, and how all the others are written with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import factorial

from psdverify.terms.formulas.expr import (
    HALF,
    MAX_EXPONENT,
    NAN,
    ONE,
    PI,
    TWO,
    ZERO,
    E,
    Expr,
    absolute,
    add,
    expr,
    leads_with_minus,
    mul,
    power,
    prime_powers,
    primitive,
    symbol,
)
from psdverify.terms.formulas.syntax import FormulaError, Tree, parse

#: The functions that pick one of several expressions by the sign of another, their guard.
SWITCHES = ("Abs", "Min", "Max", "by_sign")

#: cos(qπ) and tan(qπ) where they are simple.
_COSINES = {Fraction(1, n): expr(q) ** HALF / 2 for n, q in ((2, 0), (3, 1), (4, 2), (6, 3))}
_COSINES[Fraction(0)] = ONE
_TANGENTS = {Fraction(1, 6): expr(3) ** -HALF, Fraction(1, 4): ONE, Fraction(1, 3): expr(3) ** HALF}


def _call(name: str, *args: Expr) -> Expr:
    if name != "by_sign" and NAN in args:
        return NAN
    return Expr(name, args, f"{name}({', '.join(one.text for one in args)})")


def log(u: Expr) -> Expr:
    if u.value is not None:
        if u.value <= 0:
            return NAN
        primes = prime_powers(u.value).items()
        return add(*(count * _call("log", expr(prime)) for prime, count in primes))
    return u.as_power[1] if u.as_power[0] == E else _call("log", u)


def _wave(u: Expr, quarters: int) -> Expr:
    """cos(u + quarters·π/2), as ± cos or sin of an angle without whole quarter turns."""
    turns = sum((term.coefficient for term in u.terms if term == term.coefficient * PI), Fraction())
    rest, turns = u - turns * PI, turns + Fraction(quarters, 2)
    if leads_with_minus(rest):
        rest, turns = -rest, -turns
    quarters, turns = divmod(turns % 2, Fraction(1, 2))
    angle, is_sine = rest + turns * PI, quarters % 2 == 1
    if rest == ZERO and turns in _COSINES:
        value = _COSINES[Fraction(1, 2) - turns if is_sine else turns]
    elif angle.op == "acos":
        value = (1 - angle.args[0] ** 2) ** HALF if is_sine else angle.args[0]
    elif angle.coefficient == Fraction(1, 2) and (2 * angle).op == "acos":
        value = ((1 + (2 * angle).args[0] * (-1 if is_sine else 1)) / 2) ** HALF
    else:
        value = _call("sin" if is_sine else "cos", angle)
    return -value if quarters in (1, 2) else value


def cos(u: Expr) -> Expr:
    return _wave(u, 0)


def sin(u: Expr) -> Expr:
    return _wave(u, -1)


def acos(u: Expr) -> Expr:
    if leads_with_minus(u) and u.op != "+":
        return PI - acos(-u)
    if u.value is not None and u.value > 1:
        return NAN
    return next((q * PI for q, value in _COSINES.items() if value == u), None) or _call("acos", u)


def atan(u: Expr) -> Expr:
    if u == ZERO or leads_with_minus(u):
        return u if u == ZERO else -atan(-u)
    for angle in (factor.args[0] for factor in u.factors if factor.op == "sin"):
        if 0 < ((angle / PI).value or 0) < Fraction(1, 2) and u == sin(angle) / cos(angle):
            return angle
    return next((q * PI for q, value in _TANGENTS.items() if value == u), None) or _call("atan", u)


def erfc(u: Expr) -> Expr:
    return ONE if u == ZERO else 2 - erfc(-u) if leads_with_minus(u) else _call("erfc", u)


def gamma(u: Expr) -> Expr:
    if u.value is None or not 0 < u.value < 100:
        return NAN if u.is_integer and u.coefficient <= 0 else _call("gamma", u)
    if u.is_integer:
        return expr(factorial(int(u.value) - 1))
    if u.value > 1:
        return (u - 1) * gamma(u - 1)
    return PI**HALF if u == HALF else _call("gamma", u)


def bessel(name: str, order: Expr, u: Expr) -> Expr:
    if order.value is not None and abs(order.value) > MAX_EXPONENT:
        raise FormulaError(f"a Bessel function's order is past the limit of {MAX_EXPONENT}")
    if leads_with_minus(order) and (name == "besselk" or order.is_integer):
        return bessel(name, -order, u) * (expr(-1) ** order if name == "besselj" else 1)
    if leads_with_minus(u) and order.is_integer and name != "besselk":
        return bessel(name, order, -u) * expr(-1) ** order
    if u == ZERO and order.value is not None:
        return NAN if name == "besselk" or order.value < 0 else expr(int(order == ZERO))
    return _call(name, order, u)


def _extreme(name: str, a: Expr, b: Expr) -> Expr:
    if (gap := (a - b).value) is not None:
        return a if (gap < 0) == (name == "Min") else b
    return _call(name, *sorted((a, b), key=repr))


def by_sign(test: Expr, below: Expr, at: Expr, above: Expr) -> Expr:
    if test.value is not None:
        return below if test.value < 0 else above if test.value > 0 else at
    if test == NAN or below == at == above:
        return NAN if test == NAN else at
    if leads_with_minus(test):
        return by_sign(-test, above, at, below)
    return _call("by_sign", primitive(test)[1], below, at, above)


def guard(switch: Expr) -> Expr:
    """The expression whose sign picks the branch."""
    return switch.args[0] - switch.args[1] if switch.op in ("Min", "Max") else switch.args[0]


def branches(switch: Expr) -> tuple[Expr, ...]:
    """The values for a guard below, at and above zero."""
    if switch.op == "by_sign":
        return switch.args[1:]
    if switch.op == "Abs":
        return -switch.args[0], ZERO, switch.args[0]
    a, b = switch.args
    return (a, a, b) if switch.op == "Min" else (b, a, a)


def _sinh(u: Expr) -> Expr:
    return (E**u - E**-u) / 2


def _cosh(u: Expr) -> Expr:
    return (E**u + E**-u) / 2


BUILDERS: dict[str, Callable[..., Expr]] = {
    "+": add,
    "*": mul,
    "**": power,
    "Abs": absolute,
    "Min": lambda a, b: _extreme("Min", a, b),
    "Max": lambda a, b: _extreme("Max", a, b),
    "besselj": lambda order, u: bessel("besselj", order, u),
    "besseli": lambda order, u: bessel("besseli", order, u),
    "besselk": lambda order, u: bessel("besselk", order, u),
    **{one.__name__: one for one in (log, cos, sin, acos, atan, erfc, gamma)},
    "by_sign": by_sign,
    # The rest are not in the normal form.
    "exp": lambda u: E**u,
    "sqrt": lambda u: u**HALF,
    "cbrt": lambda u: u ** Fraction(1, 3),
    "tan": lambda u: sin(u) / cos(u),
    "cot": lambda u: cos(u) / sin(u),
    "sec": lambda u: 1 / cos(u),
    "csc": lambda u: 1 / sin(u),
    "sinc": lambda u: ONE if u == ZERO else sin(u) / u,
    "asin": lambda u: PI / 2 - acos(u),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda u: _sinh(u) / _cosh(u),
    "coth": lambda u: _cosh(u) / _sinh(u),
    "sech": lambda u: 1 / _cosh(u),
    "csch": lambda u: 1 / _sinh(u),
    "asinh": lambda u: log(u + (u**TWO + 1) ** HALF),
    "acosh": lambda u: log(u + (u - 1) ** HALF * (u + 1) ** HALF),
    "atanh": lambda u: (log(1 + u) - log(1 - u)) / 2,
    "erf": lambda u: 1 - erfc(u),
    "sign": lambda u: by_sign(u, -ONE, ZERO, ONE),
    "Heaviside": lambda u: by_sign(u, ZERO, HALF, ONE),
}

#: Whether each relation holds when its left side is below, at and above its right side.
TRUTH = {"Lt": "100", "Le": "110", "Eq": "010", "Ne": "101", "Ge": "011", "Gt": "001"}


def build(tree: Tree, values: Mapping[str, Expr] | None = None) -> Expr:
    """The normal form of a tree, with these values for some of its names."""
    if isinstance(tree, Fraction):
        return expr(tree)
    if isinstance(tree, str):
        return values[tree] if values and tree in values else symbol(tree)

    def choose(condition: Tree, yes: Expr, no: Expr) -> Expr:
        assert isinstance(condition, tuple)
        kind, *parts = condition
        if kind in TRUTH:
            gap = build(parts[0], values) - build(parts[1], values)
            return by_sign(gap, *(yes if truth == "1" else no for truth in TRUTH[kind]))
        for part in reversed(parts):
            yes, no = (choose(part, yes, no), no) if kind == "And" else (yes, choose(part, yes, no))
        return yes if kind == "And" else no

    if tree[0] == "if":
        return choose(tree[1], build(tree[2], values), build(tree[3], values))
    return BUILDERS[tree[0]](*(build(argument, values) for argument in tree[1:]))


def read(text: str, **values: Expr) -> Expr:
    """The normal form of a formula."""
    return build(parse(text), values)


def replace(e: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """Put new expressions for these subexpressions, all at once."""
    if e in changes:
        return changes[e]
    args = tuple(replace(argument, changes) for argument in e.args)
    return e if args == e.args else BUILDERS[e.op](*args)
