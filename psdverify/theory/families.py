"""b^(s) and Corollary 1's bound as formulas, for the position weights wᵢ = rⁱ. Flat is r = 1."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy as sp

from psdverify.numbers import exact_or_symbolic, is_symbolic, whole_number
from psdverify.theory.recurrences import recurrence, term, w, wbar
from psdverify.theory.recurrences import s as _SHIFT

_RATIO = sp.Symbol("r", positive=True)
_LENGTH = sp.Symbol("L", integer=True, positive=True)
_COSINE = sp.Symbol("cosine", positive=True)


@dataclass(frozen=True)
class GeometricBound:
    """Formulas for the position weights wᵢ = ratioⁱ, as SymPy expressions.

    ``exact`` is b^(s), ``corollary1`` is Corollary 1's lower bound on it, and ``every_length`` is
    the value to which b^(s) falls as the strings grow.
    """

    ratio: Any
    shift: Any
    length: Any
    exact: Any
    corollary1: Any
    every_length: Any

    def _latex(self, printer: Any) -> str:
        return f"b^{{({printer._print(self.shift)})}} = {printer._print(self.exact)}"

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sp.latex(self)}$"


def geometric_bound(ratio: Any = None, shift: Any = None, length: Any = None) -> GeometricBound:
    """The bound b^(s) as a formula, for the position weights wᵢ = ratioⁱ. A ratio of 1 is flat.

    Each argument is a number or a SymPy expression. One that is left out is the symbol r, s or L.
    The formulas hold for a positive ratio and L > s. A shift of L or more has no bound.
    """
    ratio = _RATIO if ratio is None else sp.sympify(exact_or_symbolic(ratio, "ratio"), strict=True)
    if ratio.is_positive is False:
        raise ValueError(f"ratio must be positive, not {ratio}")
    shift, length = _count(shift, "shift", _SHIFT), _count(length, "length", _LENGTH)
    by_cosine, corollary1 = (
        formula.xreplace({_RATIO: ratio, _SHIFT: shift}) for formula in _derived()
    )
    limit = by_cosine.xreplace({_COSINE: 1})
    if (length - shift).is_nonpositive:
        return GeometricBound(ratio, shift, length, sp.oo, sp.oo, limit)
    longest_chain = sp.ceiling(length / shift)
    exact = by_cosine.xreplace({_COSINE: _greatest_chebyshev_zero(longest_chain)})
    return GeometricBound(ratio, shift, length, exact, corollary1, limit)


def _count(value: Any, name: str, default: Any) -> Any:
    if value is None:
        return default
    return value if is_symbolic(value) else sp.Integer(whole_number(value, name))


@cache
def _derived() -> tuple[Any, Any]:
    """The w̄ at which γ first vanishes, in terms of a zero of Chebyshev's U; and Eq. (4)'s bound.

    Write γ_b = g_b times the product of the chain's first b weights. Then the recurrence becomes
    g_b = p·g_{b−1} − q·g_{b−2}, and for geometric weights p and q do not depend on b. That is
    Chebyshev's recurrence, with the solution g_b = q^(b/2)·U_b(p/(2√q)).
    """
    geometric = {w(back): _RATIO ** w(back).indices[0] for back in (0, 1)}
    right_side = sp.expand(recurrence("gamma").rhs)
    p = right_side.coeff(term("gamma", 1)) / w(0)
    q = -right_side.coeff(term("gamma", 2)) / (w(0) * w(1))
    share = 1 / sp.expand((w(1) + w(0)) / w(0))
    p, q, share = (sp.simplify(part.xreplace(geometric)) for part in (p, q, share))
    (bound,) = sp.solve(sp.Eq(p / (2 * sp.sqrt(q)), _COSINE), wbar)
    return bound, share


def _greatest_chebyshev_zero(degree: Any) -> Any:
    """cos(π/(n+1)), as Uₙ(cos θ) = sin((n+1)θ)/sin θ. SymPy's radicals only if they are short."""
    angle = sp.pi / (degree + 1)
    return sp.cos(angle, evaluate=bool(degree.is_Integer and degree <= 5))
