"""Tactics that take a formula apart: constants, sums and products."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from psdverify.formulas.bilinear import finite_rank
from psdverify.formulas.gram import is_plausible, sample_value, setting_of
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.basic import ENTRIES
from psdverify.proof.formulas.constant import Constant
from psdverify.proof.formulas.multiple import Multiple
from psdverify.proof.formulas.product import Product
from psdverify.proof.formulas.separable import Separable
from psdverify.proof.formulas.sum import Sum
from psdverify.proof.formulas.tools.algebra import (
    collect,
    expand,
    factored,
    polynomial,
    separate,
    switches,
)
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.setting import Inputs, R, S, Setting, swapped
from psdverify.proof.formulas.tools.signs import sign
from psdverify.terms.formulas import Falling
from psdverify.terms.formulas.expr import (
    HALF,
    NAN,
    ONE,
    ZERO,
    E,
    Expr,
    add,
    mul,
)
from psdverify.terms.formulas.functions import branches, guard, replace, sin

_MAX_GROUPED = 8


def constants(at: Setting) -> Iterator[Rule]:
    """A constant, or a constant factor."""
    k = at.kernel
    for form in k, factored(k):
        factor, part = separate(form, at.variables(k))
        if part == ONE:
            yield Constant(factor.text)
        elif factor not in (ONE, -ONE):
            side = -1 if sample_value(at, factor) < 0 else 1
            yield Multiple((side * factor).text, (side * part).text)
            return


def jumps(at: Setting) -> Iterator[Rule]:
    """A separate value on the diagonal is white noise, or fills a removable singularity."""
    changes = {}
    for part in switches(at.kernel):
        if part.op == "by_sign" and at.diagonal(guard(part)) == ZERO:
            below, _, above = branches(part)
            side = sign(guard(part), at.box)
            if below == above or side != Sign.ANY:
                changes[part] = below if side in Sign.NONPOSITIVE else above
    if changes:
        plain = replace(at.kernel, changes)
        jump = factored(at.diagonal(at.kernel) - at.diagonal(plain))
        noise = jump * at.read(ENTRIES["white noise"].formula)
        yield Sum(_texts(part for part in (plain, noise) if part != ZERO))


def _texts(parts: Iterable[Expr]) -> tuple[str, ...]:
    return tuple(part.text for part in parts)


def _groupings(at: Setting, parts: list[Expr], join: Callable[..., Expr]) -> Iterator[list[Expr]]:
    """The parts, with those that look invalid joined to as few of the others as will mend them."""

    def looks_valid(part: Expr) -> bool:
        return is_plausible(setting_of(at.claim(part, at.is_conditional)))

    good = [part for part in parts if looks_valid(part)]
    bad = [part for part in parts if part not in good]
    if not bad and len(parts) > 1:
        yield parts
    # A few values can miss that a factor is invalid, so products are always tried in pairs too.
    sizes = range(min(len(good), 3)) if bad else [2] * (join is mul and 2 < len(parts) < 6)
    enough: list[set[int]] = []
    for size in sizes if len(good) <= _MAX_GROUPED else ():
        for group in map(set, combinations(range(len(good)), size)):
            whole = join(*bad, *(good[place] for place in sorted(group)))
            if not any(smaller < group for smaller in enough) and looks_valid(whole):
                enough.append(group)
                yield [whole, *(part for place, part in enumerate(good) if place not in group)]
    for size in range(2, len(parts) // 2 + 1) if 1 < len(bad) < len(parts) <= 6 else ():
        for chosen in combinations(range(len(parts)), size):
            rest = (part for place, part in enumerate(parts) if place not in chosen)
            halves = [join(*(parts[place] for place in chosen)), join(*rest)]
            if all(map(looks_valid, halves)):
                yield halves


def sides(at: Setting, e: Expr) -> set[str]:
    """Which points it depends on: "x", "y", or "both" through r or t."""
    return {one.text[0] if one.text[0] in "xy" else "both" for one in at.variables(e)}


def _terms(at: Setting, e: Expr) -> list[Expr]:
    parts = [coefficient * part for part, coefficient in collect(e, at.variables(e)).items()]
    if not at.is_conditional or not isinstance(at.domain, Inputs):
        return parts
    lone = [part for part in parts if sides(at, part) in (set(), {"x"}, {"y"})]
    return [add(*lone)] * bool(lone) + [part for part in parts if part not in lone]


def separable(at: Setting) -> Iterator[Rule]:
    k = at.kernel
    if not isinstance(at.domain, Inputs) or "both" in sides(at, k):
        return
    seconds = [one for one in at.variables(k) if one.text[0] == "y"]
    if at.is_conditional:
        if all(len(sides(at, term)) < 2 for term in k.terms):
            own = (
                term / (1 if at.variables(term) else 2)
                for term in k.terms
                if "y" not in sides(at, term)
            )
            yield Separable(add(*own).text)
        return
    _, second = separate(k, seconds)
    if sides(at, second) == {"y"}:
        yield Separable(swapped(second).text)
    yield from finite_rank(at)


def sums(at: Setting) -> Iterator[Rule]:
    k = at.kernel
    for form in dict.fromkeys([k, add(*(_shallow(term) for term in k.terms)), expand(k)]):
        parts = _terms(at, form)
        if len(parts) == 1 and len(form.text) < len(k.text):
            yield Sum(_texts(parts))
        yield from (Sum(_texts(group)) for group in _groupings(at, parts, add))


def _shallow(term: Expr) -> Expr:
    """Multiplied out by one of its factors."""
    total = next((factor for factor in term.factors if factor.op == "+"), None)
    return term if total is None else add(*(term / total * one for one in total.args))


def _factors(at: Setting, e: Expr) -> list[Expr]:
    """Each is positive on the diagonal. Those of one point are joined, and powers are repeated."""
    lone, parts = ONE, []
    for factor in e.factors:
        base, exponent = factor.as_power
        if isinstance(at.domain, Inputs) and base == E and exponent.op == "+":
            own = [one for one in exponent.terms if sides(at, one) in (set(), {"x"}, {"y"})]
            lone, factor = lone * E ** add(*own), E ** (exponent - add(*own))
            parts += (
                [E**one for one in factor.as_power[1].terms]
                if len(exponent.terms) < 4 and factor != ONE
                else [factor]
            )
        elif sides(at, factor) in (set(), {"x"}, {"y"}):
            lone *= factor
        else:
            is_repeated = exponent.is_integer and exponent.coefficient > 1
            is_repeated &= base.op != "Max" and base not in (R, S)
            parts += [base] * int(exponent.coefficient) if is_repeated else [factor]
    for place, part in enumerate(parts):
        if sample_value(at, part, z_=2.0**-12) < 0:
            lone, parts[place] = -lone, -part
    return [part for part in (lone, *parts) if part != ONE]


def products(at: Setting) -> Iterator[Rule]:
    k = at.kernel
    if at.is_conditional:
        return
    halved = replace(
        k, {one: _half_angle(one) for one in k.nodes() if one.op == "+"} if k.op == "*" else {}
    )
    forms = [k, factored(k), _with_real_roots(at, k), _over_one_denominator(k), halved]
    yield from _roots_and_shares(at, halved)
    for form in dict.fromkeys(one for one in forms if len(one.text) < 2 * len(k.text) + 40):
        parts = _factors(at, form)
        if len(parts) == 1 and len(parts[0].text) < len(k.text):
            yield Product(_texts(parts))
        yield from (Product(_texts(group)) for group in _groupings(at, parts, mul))


def _half_angle(total: Expr) -> Expr:
    """1 − cos u is a square."""
    wave = 1 - total
    return 2 * sin(wave.args[0] / 2) ** 2 if wave.op == "cos" else total


def _over_one_denominator(e: Expr) -> Expr:
    below = [factor for factor in e.factors if factor.as_power[1] == -ONE]
    return e / mul(*below) / expand(1 / mul(*below)) if len(below) > 1 else e


def _roots_and_shares(at: Setting, k: Expr) -> Iterator[Rule]:
    """A whole power of a product, and a sum whose terms share a factor f(x)·f(y)."""
    factor, part = separate(k, at.variables(k))
    powers = [one.as_power for one in part.factors]
    if len(powers) > 1 and all(exponent.is_integer for _, exponent in powers):
        count = math.gcd(*(int(exponent.coefficient) for _, exponent in powers))
        if count > 1:
            yield Product(
                _texts([factor, *[mul(*(base ** (p / count) for base, p in powers))] * count])
            )
    for term in k.terms if k.op == "+" and isinstance(at.domain, Inputs) else ():
        share = term / term.coefficient
        if share.as_power[0] == E and all(len(sides(at, one)) == 1 for one in share.args[1].terms):
            yield Product(_texts([share, expand(k / share)]))


def _with_real_roots(at: Setting, e: Expr) -> Expr:
    """With each quadratic in the variable of a completely monotone function split."""
    if not isinstance(at.domain, Falling):
        return e
    parts = []
    for base, exponent in (factor.as_power for factor in e.factors):
        if len(powers := polynomial(base, S) or []) == 3:
            c, b, a = powers
            root = (b**2 - 4 * a * c) ** HALF
            parts += [
                c**exponent,
                *((1 + (b + side * root) / 2 / c * S) ** exponent for side in (1, -1)),
            ]
        else:
            parts.append(base**exponent)
    return e if NAN in parts else mul(*parts)
