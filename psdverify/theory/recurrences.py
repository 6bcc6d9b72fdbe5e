"""γ = det C_b and β = det B_b along a chain, by recurrences that SymPy derives (Sections 5, 6)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, Literal

import sympy as sp
from flint import fmpq

from psdverify.numbers import to_fraction, whole_number
from psdverify.terms.numerals import bit_size
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.weights import Weights, require_weights

Family = Literal["gamma", "beta"]

MAX_SYMBOLIC_TERMS = 2_000
MAX_BITS = 10**6

a, b, s = sp.symbols("a b s", integer=True, positive=True)
wbar = sp.Symbol("wbar_s", positive=True)
_SEQUENCES = {name: sp.IndexedBase(name, positive=True) for name in ("w", "gamma", "beta")}


def w(back: int) -> Any:
    """The weight ``back`` steps before the b-th of chain a."""
    return _SEQUENCES["w"][s * (b - back - 1) + a]


def term(family: Family, back: int) -> Any:
    """γ or β with index b − back."""
    return _SEQUENCES[family][b - back]


def chain_matrix(chain: Weights, family: Family) -> Any:
    """C_b of a chain with the one shift 1, or B_b: the same with its last entry times w̄."""
    matrix = CoefficientMatrix(chain).to_sympy()
    if family == "beta":
        matrix[-1, -1] *= chain.shifts[1]
    return matrix


@cache
def recurrence(family: Family) -> Any:
    """The recurrence for ``"gamma"`` or ``"beta"``, as a SymPy equation.

    It is derived by Laplace expansion of the determinant, for a symbolic b.

    The expansion touches only the last two rows and columns, so five rows stand for any number.
    """
    rows = 5
    chain = Weights([w(back) for back in reversed(range(rows))], {1: wbar})
    whole = chain_matrix(chain, "gamma")

    def expand(matrix: Any) -> Any:
        size = matrix.rows
        if size < rows and matrix == whole[:size, :size]:
            return term("gamma", rows - size)
        matrix = min(matrix, matrix.T, key=lambda side: len(side[-1, :].values()))
        return sum(
            (-1) ** (size - 1 + column) * entry * expand(matrix.minor_submatrix(size - 1, column))
            for column, entry in enumerate(matrix[-1, :])
            if entry != 0
        )

    return sp.Eq(term(family, 0), expand(chain_matrix(chain, family)), evaluate=False)


def induction_step() -> dict[str, Any]:
    """Section 6's step, from the derived recurrences, with positive weights and earlier γ.

    ``"identity"`` is β_b less the paper's second line, and must be 0. ``"inequality"`` is
    β_b − w̄·w_b·β_{b−1} and ``"gap"`` is γ_b − β_b, both with w̄ = w_b/(w_{b−1} + w_b + t). As t runs
    over t ≥ 0 that is every w̄ > 0 which Eq. (4) allows, and SymPy can read off their signs.
    """
    gamma_b, beta_b = recurrence("gamma").rhs, recurrence("beta").rhs
    unrolled = beta_b.subs(term("gamma", 1), gamma_b.subs(b, b - 1))
    printed = (1 - wbar * w(1) / w(0)) * w(1) * term("gamma", 2)
    printed = wbar * w(0) * (printed - wbar**2 * w(2) ** 2 * term("gamma", 3))
    allowed = w(0) / (w(1) + w(0) + sp.Symbol("t", nonnegative=True))
    surplus = unrolled - wbar * w(0) * beta_b.subs(b, b - 1)
    return {
        "identity": sp.simplify(unrolled - printed),
        "inequality": sp.factor(sp.expand(surplus).subs(wbar, allowed)),
        "gap": sp.factor(sp.expand(gamma_b - beta_b).subs(wbar, allowed)),
    }


def gamma(weights: Weights, a: int, b: int) -> Any:
    """The paper's γ: the determinant of C on the first ``b`` positions of chain ``a``.

    The weights must have one shift s, and chain a holds the positions a, a + s, a + 2s and so on.
    The result is a fraction, or a SymPy expression if the weights are symbols.
    """
    return _value("gamma", weights, a, whole_number(b, "b", least=0))


def beta(weights: Weights, a: int, b: int) -> Any:
    """The paper's β: the determinant of ``gamma`` with its last entry multiplied by w̄ₛ.

    The arguments and the type of the result are as for ``gamma``.
    """
    return _value("beta", weights, a, whole_number(b, "b"))


def _value(family: Family, weights: Weights, a: int, b: int) -> Any:
    shift, shift_weight = require_weights(weights).only_shift()
    if whole_number(a, "a") > shift:
        raise ValueError(f"a must lie in 1..{shift}, not {a}")
    last = shift * (b - 1) + a
    positions = weights.at_length(weights.length or max(last, 1)).stored_positions
    if last > len(positions):
        raise ValueError(
            f"(a, b) = ({a}, {b}) is position {last}, past the length {len(positions)}"
        )
    if b == 0:
        return sp.Integer(1) if weights.is_symbolic else Fraction(1)
    chain = Weights(positions[a - 1 : last : shift], {1: shift_weight})
    value = next(islice(chain_values(chain, family), b - 1, None))
    if chain.is_symbolic:
        return value
    number = to_fraction(value)
    return sp.Rational(number) if weights.is_symbolic else number


def chain_values(chain: Weights, family: Family) -> Iterator[Any]:
    """γ₁, γ₂, ... or β₁, β₂, ... of a chain with the one shift 1, as FLINT or SymPy numbers."""
    numbers = [chain.shifts[1], *(chain.positions or ())]
    if chain.is_symbolic:
        shift_weight, *positions = map(sp.sympify, numbers)
        tidy = _expanded
    else:
        sizes = list(map(bit_size, numbers))
        if sum(sizes) + sizes[0] * len(sizes) > MAX_BITS:
            raise ValueError(f"the exact value would pass the limit of {MAX_BITS} bits")
        shift_weight, *positions = map(to_flint, numbers)
        tidy = fmpq
    previous_weight, last, before_last = 0, 1, 0
    for weight in positions:
        state = shift_weight, weight, previous_weight, last, before_last
        previous_weight, last, before_last = weight, tidy(_step("gamma")(*state)), last
        yield last if family == "gamma" else tidy(_step("beta")(*state))


def _expanded(expression: Any) -> Any:
    expanded = sp.expand(expression)
    if len(expanded.args) > MAX_SYMBOLIC_TERMS:
        raise ValueError(f"the expression passes the limit of {MAX_SYMBOLIC_TERMS} terms")
    return expanded


@cache
def _step(family: Family) -> Callable[..., Any]:
    state = [wbar, w(0), w(1), term("gamma", 1), term("gamma", 2)]
    plain = sp.symbols("x:5")
    right_side = recurrence(family).rhs.xreplace(dict(zip(state, plain, strict=True)))
    step: Callable[..., Any] = sp.lambdify(plain, right_side, modules="math")
    return step
