"""Expressions in a normal form. Equal terms are collected, and products are not multiplied out.

Building one never changes its value where it is defined, but may define it at more points, as
x/x becomes 1. exp(u) is the power E**u, and ``NAN`` is the expression that is defined nowhere.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from psdverify.terms.checks import spend
from psdverify.terms.formulas.syntax import FormulaError

MAX_EXPONENT = 200
MAX_BITS = 8000

#: The variables that are never negative, on any domain. Ours end in an underscore.
NONNEGATIVE = frozenset({"pi", "E", "r", "xx", "yy", "theta", "s_", "w_", "h_"})


class Expr:
    """``op`` is "number", "symbol", "+", "*", "**" or a function. The text identifies it."""

    __slots__ = ("args", "op", "symbols", "text", "value")

    def __init__(self, op: str, args: tuple[Expr, ...], text: str, value: Any = None) -> None:
        spend(8 + len(text) // 8)
        self.op, self.args, self.text = op, args, text
        self.value: Fraction | None = value
        own = [text] if op == "symbol" and text not in ("pi", "E", "nan") else []
        self.symbols: frozenset[str] = frozenset(own).union(*(one.symbols for one in args))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    def __add__(self, other: Value) -> Expr:
        return add(self, expr(other))

    def __mul__(self, other: Value) -> Expr:
        return mul(self, expr(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Expr:
        return self * -1

    def __sub__(self, other: Value) -> Expr:
        return self + -other

    def __rsub__(self, other: Value) -> Expr:
        return -self + other

    def __truediv__(self, other: Value) -> Expr:
        return self * expr(other) ** -1

    def __rtruediv__(self, other: Value) -> Expr:
        return self**-1 * other

    def __pow__(self, other: Value) -> Expr:
        return power(self, expr(other))

    def has(self, variable: Expr) -> bool:
        return variable.text in self.symbols

    @property
    def is_integer(self) -> bool:
        return self.value is not None and self.value.denominator == 1

    @property
    def terms(self) -> tuple[Expr, ...]:
        return self.args if self.op == "+" else () if self.value == 0 else (self,)

    @property
    def factors(self) -> tuple[Expr, ...]:
        return self.args if self.op == "*" else (self,)

    @property
    def as_power(self) -> tuple[Expr, Expr]:
        return (self.args[0], self.args[1]) if self.op == "**" else (self, ONE)

    @property
    def coefficient(self) -> Fraction:
        """The rational factor."""
        value = self.factors[0].value
        return Fraction(1) if value is None else value

    def nodes(self) -> Iterator[Expr]:
        """All subexpressions, each after its own."""
        for argument in self.args:
            yield from argument.nodes()
        yield self


Value = Expr | Fraction | int


def expr(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    if value.numerator.bit_length() + value.denominator.bit_length() > MAX_BITS:
        raise FormulaError(f"a number in the formula grows past {MAX_BITS} bits")
    return Expr("number", (), str(value), Fraction(value))


def symbol(name: str) -> Expr:
    return Expr("symbol", (), name)


ZERO, ONE, TWO, HALF = expr(0), expr(1), expr(2), expr(Fraction(1, 2))
PI, E, NAN = map(symbol, ("pi", "E", "nan"))


def _node(op: str, args: list[Expr]) -> Expr:
    if op == "+":
        text = " + ".join(one.text for one in args).replace(" + -", " - ")
    elif op == "*":
        text = "*".join(f"({one})" if one.op == "+" else one.text for one in args)
        text = "-" + text[3:] if args[0].value == -1 else text
    elif args[0] == E:
        text = f"exp({args[1]})"
    else:
        text = "**".join(one.text if _is_plain(one) else f"({one})" for one in args)
    return Expr(op, tuple(args), text)


def _is_plain(part: Expr) -> bool:
    return part.text.isdecimal() or part.op not in ("number", "+", "*", "**")


def _product(coefficient: Fraction, factors: Iterable[Expr]) -> Expr:
    parts = [*([] if coefficient == 1 else [expr(coefficient)]), *factors]
    return _node("*", parts) if len(parts) > 1 else parts[0] if parts else ONE


def monomial(term: Expr) -> tuple[Expr, ...]:
    """The factors other than the rational one."""
    return term.factors[term.factors[0].value is not None :]


def add(*summands: Expr) -> Expr:
    like: dict[tuple[Expr, ...], list[Expr]] = {}
    for summand in summands:
        if summand.text == "nan":
            return NAN
        for term in summand.terms:
            like.setdefault(monomial(term), []).append(term)
    spend(5 * len(like))
    terms = []
    for factors in sorted(like, key=lambda factors: [factor.text for factor in factors]):
        if len(like[factors]) == 1:
            terms.append(like[factors][0])
        elif total := sum(term.coefficient for term in like[factors]):
            terms.append(_product(total, factors))
    return _node("+", terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*multiplicands: Expr) -> Expr:
    coefficient, others = Fraction(1), []
    for factor in (factor for one in multiplicands for factor in one.factors):
        if factor.text == "nan":
            return NAN
        if factor.value is None:
            others.append(factor)
        else:
            coefficient *= factor.value
    spend(10 + 5 * len(others))
    if not coefficient:
        return ZERO
    if len(others) == 1 and others[0].op == "+":
        scaled = (_product(coefficient * one.coefficient, monomial(one)) for one in others[0].args)
        return others[0] if coefficient == 1 else _node("+", list(scaled))
    like: dict[Expr, list[Expr]] = {}
    for factor in others:
        if factor.op == "+":
            content, factor = primitive(factor)
            coefficient *= content
        like.setdefault(factor.as_power[0], []).append(factor)
    sums = [base for base in like if base.op == "+"]
    for base in sums if len(sums) > 1 else []:  # (b - a)**n joins a power of (a - b).
        exponents = [factor.as_power[1] for factor in like[base]]
        if all(one.is_integer for one in exponents) and (opposite := -base) in like:
            coefficient *= (-1) ** (int(sum(one.coefficient for one in exponents)) % 2)
            like[opposite] += [opposite**exponent for exponent in exponents]
            del like[base]
    if all(len(group) == 1 for group in like.values()):
        return _product(coefficient, sorted((group[0] for group in like.values()), key=repr))
    merged = (
        group[0] if len(group) == 1 else base ** add(*(factor.as_power[1] for factor in group))
        for base, group in like.items()
    )
    return mul(expr(coefficient), *merged)


def primitive(total: Expr) -> tuple[Fraction, Expr]:
    """A positive number, and the rest with coprime integer coefficients."""
    coefficients = [term.coefficient for term in total.terms]
    above = math.gcd(*(one.numerator for one in coefficients))
    content = Fraction(above, math.lcm(*(one.denominator for one in coefficients)))
    return content, total if content == 1 else total * (1 / content)


def rational_part(total: Expr) -> Fraction:
    """The term of a sum that is a number."""
    return (total.terms[0].value if total.terms else None) or Fraction()


def leads_with_minus(total: Expr) -> bool:
    """True for exactly one of u and -u, unless u is zero."""
    return bool(total.terms) and total.terms[0].coefficient < 0


def is_nonnegative(e: Expr) -> bool:
    """Whether the form alone shows that it is never below zero."""
    if e.value is not None:
        return e.value >= 0
    if e.op == "**":
        return is_nonnegative(e.args[0]) or _is_even_or_fractional(e.args[1])
    if e.op in ("+", "*"):
        return all(map(is_nonnegative, e.args))
    return e.text in NONNEGATIVE or e.op in ("Abs", "acos")


def _is_even_or_fractional(exponent: Expr) -> bool:
    return exponent.value is not None and exponent.value % 2 != 1


def absolute(e: Expr) -> Expr:
    if e.value is not None:
        return expr(abs(e.value))
    if e.op == "*":
        return mul(*map(absolute, e.args))
    if e.op == "**":  # Right for a complex root too.
        return absolute(e.args[0]) ** e.args[1]
    if e == NAN:
        return NAN
    content, rest = primitive(-e if leads_with_minus(e) else e)
    return content * (rest if is_nonnegative(rest) else Expr("Abs", (rest,), f"Abs({rest})"))


def power(base: Expr, exponent: Expr) -> Expr:
    """A negative base needs an integer exponent, and 0**0 is 1."""
    if "nan" in (base.text, exponent.text):
        return NAN
    if exponent.value == 0 or base.value == 1:
        return ONE
    if exponent.value == 1:
        return base
    if base == E:
        return _exponential(exponent)
    if exponent.value is not None and abs(exponent.value) > MAX_EXPONENT:
        raise FormulaError(f"an exponent in the formula is past the limit of {MAX_EXPONENT}")
    if base.value is not None:
        return _power_of_number(base.value, exponent)
    if base.op == "**":
        inner, first = base.args
        if exponent.is_integer or is_nonnegative(inner):
            return inner ** (first * exponent)
        if first.value is not None and exponent.value is not None:
            return (absolute(inner) if first.value % 2 == 0 else inner) ** (first * exponent)
        if first.value is not None and first.value % 2 == 0:
            return absolute(inner) ** (first * exponent)
    if base.op == "Abs" and exponent.value is not None and exponent.value % 2 == 0:
        return base.args[0] ** exponent
    if base.op == "*" and exponent.is_integer:
        return mul(*(factor**exponent for factor in base.args))
    if base.op == "*":
        free = [expr(abs(base.coefficient)), *filter(is_nonnegative, monomial(base))]
        if free != [ONE]:
            rest = mul(*(factor for factor in monomial(base) if not is_nonnegative(factor)))
            rest = -rest if base.coefficient < 0 else rest
            return mul(rest**exponent, *(factor**exponent for factor in free))
    if base.op == "+" and (parts := primitive(base))[0] != 1:
        return expr(parts[0]) ** exponent * parts[1] ** exponent
    return _node("**", [base, exponent])


def _exponential(exponent: Expr) -> Expr:
    for term in exponent.terms:
        logarithms = [factor for factor in term.factors if factor.op == "log"]
        if len(logarithms) == 1:
            return logarithms[0].args[0] ** (term / logarithms[0]) * E ** (exponent - term)
    return _node("**", [E, exponent])


def _power_of_number(base: Fraction, exponent: Expr) -> Expr:
    if base == 0 and exponent.value is not None:
        return ZERO if exponent.value > 0 else NAN
    if exponent.is_integer:
        return expr(base ** int(exponent.coefficient))
    if base <= 0:
        return NAN if exponent.value is not None else _node("**", [expr(base), exponent])
    coefficient, factors = Fraction(1), []
    for prime, count in prime_powers(base).items():
        share = exponent * count
        whole = math.floor(rational_part(share))
        if abs(whole) * prime.bit_length() > MAX_BITS:
            raise FormulaError(f"a number in the formula grows past {MAX_BITS} bits")
        coefficient *= Fraction(prime) ** whole
        if (rest := share - whole) != ZERO:
            factors.append(_node("**", [expr(prime), rest]))
    return _product(coefficient, sorted(factors, key=repr))


def prime_powers(number: Fraction) -> dict[int, int]:
    """The small primes of a positive number with their exponents, and whatever is left."""
    counts: dict[int, int] = {}
    for part, step in (number.numerator, 1), (number.denominator, -1):
        spend(20 + part.bit_length())
        for prime in range(2, min(part, 200) + 1):
            while part % prime == 0:
                counts[prime], part = counts.get(prime, 0) + step, part // prime
        while part > 1 and math.isqrt(part) ** 2 == part:
            part, step = math.isqrt(part), 2 * step
        if part > 1:
            counts[part] = step
    return counts
