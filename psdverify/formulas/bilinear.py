"""A finite sum of products f(x)·g(y), written as a sum of squares by elimination."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from psdverify.formulas.gram import sample_value
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.separable import Separable
from psdverify.proof.formulas.sum import Sum
from psdverify.proof.formulas.tools.algebra import collect, expand, factored, is_zero, separate
from psdverify.proof.formulas.tools.setting import Setting, swapped
from psdverify.terms.formulas.expr import ONE, PI, ZERO, Expr, add
from psdverify.terms.formulas.functions import cos, sin

_MAX_RANK = 24


def _with_angles_apart(e: Expr, seconds: list[Expr]) -> Expr:
    """cos(a + b) and sin(a + b) by the addition formulas, with the second point's part in b."""
    terms = []
    for term in e.terms:
        wave = next((one for one in term.factors if one.op in ("sin", "cos")), None)
        if wave is None:
            terms.append(term)
            continue
        b = add(*(one for one in wave.args[0].terms if any(map(one.has, seconds))))
        a = wave.args[0] - b - (PI / 2 if wave.op == "sin" else 0)
        terms += [term / wave * cos(a) * cos(b), -term / wave * sin(a) * sin(b)]
    return add(*terms)


def finite_rank(at: Setting) -> Iterator[Rule]:
    variables = at.variables(at.kernel)
    seconds = [one for one in variables if one.text[0] == "y"]
    matrix: dict[tuple[Expr, Expr], Expr] = {}
    for part, coefficient in collect(
        _with_angles_apart(expand(at.kernel), seconds), variables
    ).items():
        first, second = separate(part, seconds)
        if any(one.text[0] == "x" for one in at.variables(second)):
            return
        matrix[first, swapped(second)] = coefficient
    basis = list(dict.fromkeys(one for pair in matrix for one in pair))
    squares = []
    while basis and len(basis) <= _MAX_RANK:
        pivot = max(basis, key=lambda one: sample_value(at, matrix.get((one, one), ZERO)))
        if is_zero(weight := matrix.get((pivot, pivot), ZERO)):
            break
        row = {one: factored(matrix.get((pivot, one), ZERO) / weight) for one in basis}
        f = add(*(one * share for one, share in row.items()))
        squares.append((weight, f))
        basis.remove(pivot)
        for a, b in product([one for one in basis if row[one] != ZERO], repeat=2):
            matrix[a, b] = factored(matrix.get((a, b), ZERO) - weight * row[a] * row[b])
    if len(squares) == 1 and squares[0][0] == ONE:
        yield Separable(squares[0][1].text)
    elif squares:
        yield Sum(tuple((weight * f * swapped(f)).text for weight, f in squares))
