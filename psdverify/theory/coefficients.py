"""The coefficient matrix C of Section 5: K(x, y) = Σᵢⱼ C[i, j]·k(xᵢ, yⱼ)."""

from __future__ import annotations

from functools import cached_property
from typing import Any, cast

import numpy as np

from psdverify.linalg.band import Floats, ProportionalBand, Split
from psdverify.linalg.cholesky import ScaledBand, cholesky
from psdverify.terms.data import Doubles
from psdverify.terms.weights import Coefficients, coupling
from psdverify.theory.weight_lists import is_list
from psdverify.theory.weights import Weights, require_weights

MAX_DENSE_LENGTH = 20_000
MAX_SYMPY_LENGTH = 2_000


class CoefficientMatrix(ProportionalBand):
    """C[i, i] = wᵢ and C[i, i+s] = C[i+s, i] = w̄ₛ·wᵢ, stored as its weights.

    ``positions`` gives the string position of each row, counted from 1.
    """

    def __init__(self, weights: Weights, positions: range | None = None) -> None:
        super().__init__(weights.stored_positions, weights.stored_shifts)
        self.weights = weights
        self.positions = positions or range(1, self.size + 1)

    def entry(self, column: int, offset: int) -> Any:
        weight = _exact(self.main)[column]
        return coupling(weight, _exact(self.ratios[offset]), column) if offset else weight

    @cached_property
    def _main_split(self) -> Split:
        return _split(self.main)

    def split(self, offset: int) -> Split:
        if not is_list(row := self.ratios.get(offset)):
            return super().split(offset)
        (factors, powers), count = _split(row), self.size - offset
        mantissas, carries = np.frexp(self._main_split[0][:count] * factors)
        return mantissas, self._main_split[1][:count] + carries + powers

    @property
    def shape(self) -> tuple[int, int]:
        """(L, L)."""
        return self.size, self.size

    def chains(self) -> list[CoefficientMatrix]:
        """The blocks of C's direct sum: a class of positions modulo the shifts' gcd each.

        For one shift s these are the paper's tridiagonal C^(1), ..., C^(s).
        """
        shifts = self.ratios or self.weights.shifts
        stride = self.stride if self.ratios else min(shifts, default=self.size)
        return [self._chain(start, stride) for start in range(min(stride, self.size))]

    def _chain(self, start: int, stride: int) -> CoefficientMatrix:
        shifts = {
            shift // stride: weight[start::stride] if is_list(weight) else weight
            for shift, weight in self.ratios.items()
            if start + shift < self.size or not is_list(weight)
        }
        positions = self.weights.stored_positions[start::stride]
        return CoefficientMatrix(Weights(positions, shifts), self.positions[start::stride])

    def relative_pivots(self) -> list[tuple[range, Floats]]:
        """For each chain, positions and their pivots over wᵢ, up to the first that is not positive.

        For one shift a pivot is γ_b/γ_{b−1}, which does not underflow as γ does. These are floats,
        to look at: they decide nothing.
        """
        self.weights.require_numbers()
        found = []
        for chain in self.chains():
            storage = ScaledBand.of(chain).storage
            lower, failure = cholesky(storage, 0.0)
            pivots = lower[0, : chain.size if failure is None else failure + 1].copy()
            pivots[:failure] **= 2  # LAPACK leaves the failing pivot as it found it.
            found.append((chain.positions[: len(pivots)], pivots / abs(storage[0, : len(pivots)])))
        return found

    def to_sparse(self) -> Any:
        """C in floats, as a SciPy CSR array."""
        from scipy.sparse import diags_array

        self.weights.require_numbers()
        self.require_within_limits()
        offsets = [0, *self.offsets]
        with np.errstate(over="ignore", under="ignore"):
            diagonals = [np.ldexp(*self.split(offset)) for offset in offsets]
        if not all(np.isfinite(values).all() for values in diagonals):
            raise ValueError("an entry of C is too large for a float: use to_sympy()")
        mirrored = [-offset for offset in self.offsets]
        return diags_array(diagonals + diagonals[1:], offsets=offsets + mirrored, format="csr")

    def to_numpy(self) -> Floats:
        """C in floats, dense."""
        self._require_at_most(MAX_DENSE_LENGTH)
        dense: Floats = self.to_sparse().toarray()
        return dense

    def to_sympy(self) -> Any:
        """C exactly, as a SymPy matrix."""
        from sympy import zeros

        self._require_at_most(MAX_SYMPY_LENGTH)
        matrix = zeros(self.size)
        for offset in (0, *self.offsets):
            for i in range(self.size - offset):
                matrix[i + offset, i] = matrix[i, i + offset] = self.entry(i, offset)
        return matrix

    def _require_at_most(self, limit: int) -> None:
        if self.size > limit:
            raise ValueError(f"this form of C is limited to length {limit}: use to_sparse()")

    def __repr__(self) -> str:
        return f"<CoefficientMatrix {self.size} × {self.size} of {self.weights!r}>"

    def _latex(self, printer: Any) -> str:
        return str(printer._print(self.to_sympy()))

    def _repr_latex_(self) -> str | None:
        from sympy import latex

        return f"$\\displaystyle {latex(self.to_sympy())}$" if self.size <= 16 else None


def coefficient_matrix(weights: Weights) -> CoefficientMatrix:
    """The coefficient matrix C of these weights, which decides whether they are PSD.

    It is stored as a band. ``to_numpy``, ``to_sparse`` and ``to_sympy`` convert it.
    """
    return CoefficientMatrix(require_weights(weights))


def coefficients_of(weights: Weights) -> Coefficients:
    """The weights as a term states them. No list is copied."""
    weights.require_numbers()
    positions = None if weights.length is None else _exact(weights.stored_positions)
    shifts = tuple((shift, _exact(weight)) for shift, weight in weights.stored_shifts.items())
    term = Coefficients(weights.length, positions, shifts)
    vars(term)["weights"] = weights  # Reading them again would cost as much as deciding them.
    return term


def weights_of(term: Coefficients) -> Weights:
    """The inverse of ``coefficients_of``."""
    if known := vars(term).get("weights"):
        return cast(Weights, known)
    shifts = {shift: _stored(weight) for shift, weight in term.active_shifts.items()}
    return Weights(_stored(term.positions), shifts).at_length(term.length)


def _split(stored: Any) -> Split:
    return np.frexp(stored) if isinstance(stored, np.ndarray) else stored.split


def _exact(stored: Any) -> Any:
    return Doubles(stored) if isinstance(stored, np.ndarray) else stored


def _stored(exact: Any) -> Any:
    return exact.floats if isinstance(exact, Doubles) else exact
