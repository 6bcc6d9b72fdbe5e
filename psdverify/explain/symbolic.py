"""A formula's tree in SymPy, and so in LaTeX."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from psdverify.explain.prose import TeX
from psdverify.terms.formulas.syntax import CONSTANTS, Tree, names, parse

_OPERATIONS = {"+": "Add", "*": "Mul", "**": "Pow"}
_SHOWN_CHARACTERS = 600


def sympy_of(tree: Tree, symbols: dict[str, Any] | None = None) -> Any:
    """Names become real symbols, unless ``symbols`` has them."""
    import sympy

    if isinstance(tree, Fraction):
        return sympy.Rational(tree.numerator, tree.denominator)
    if isinstance(tree, str):
        own = getattr(sympy, tree) if tree in CONSTANTS else sympy.Symbol(tree, real=True)
        return (symbols or {}).get(tree, own)
    kind: str = tree[0]
    args = [sympy_of(argument, symbols) for argument in tree[1:]]
    if kind == "if":
        return sympy.Piecewise((args[1], args[0]), (args[2], True))
    if kind == "by_sign":
        test, below, at, above = args
        if below == above:
            return sympy.Piecewise((at, sympy.Eq(test, 0)), (above, True))
        middle = [] if at in (below, above) else [(at, sympy.Eq(test, 0))]
        return sympy.Piecewise(
            (below, test <= 0 if at == below else test < 0), *middle, (above, True)
        )
    return getattr(sympy, _OPERATIONS.get(kind, kind))(*args)


def latex_of(formula: object) -> TeX:
    """Of a formula's text, or an expression. Only letters and digits of a name reach the LaTeX."""
    import sympy

    text = str(formula)
    if len(text) > _SHOWN_CHARACTERS:
        return TeX(r"(\text{a long expression, which the saved proof holds})")
    tree = parse(text)
    shown = {name: re.sub(r"[^A-Za-z0-9]", "", name) or "p" for name in names(tree)}
    shown |= {"xx": r"{\|x\|^2}", "yy": r"{\|y\|^2}", "log_h_": r"\log h"}
    return TeX(
        sympy.latex(sympy_of(tree, {name: sympy.Symbol(one) for name, one in shown.items()}))
    )
