"""Checks the computed values of a kernel that is neither proved nor refuted."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from psdverify.kernels.driver import ROUNDING, SMALLEST, Blocks, Floats, finite_diagonal
from psdverify.kernels.errors import NotPSDError, Setting
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.memory import require_memory

_SINGLE_PRECISION = 2.0**-22
_MOST_NAMED = 5
_NEGLIGIBLE = 1e-12  # A share of a vector that is only noise from solving for it.


class Audit:
    """Raises ``NotPSDError`` for values that no PSD kernel gives, even with rounding.

    The error of k(x, y) is taken to be at most √(e(x)·e(y)), where e is ``errors``. So the error of
    a form Σ cᵢcⱼ·k(xᵢ, xⱼ) is at most (Σ |cᵢ|·√e(xᵢ))².
    """

    def __init__(self, blocks: Blocks, inputs: Inputs, is_double: bool) -> None:
        self.blocks, self.inputs = blocks, inputs
        # A user's own function may work in single precision.
        self.precision = ROUNDING if is_double else _SINGLE_PRECISION

    @cached_property
    def _diagonal(self) -> Floats:
        return finite_diagonal(self.blocks, self.inputs)

    @cached_property
    def errors(self) -> Floats:
        """A bound on the rounding error of each k(x, x)."""
        cancelled = self.blocks.rounding(range(len(self.inputs)))
        sizes = np.abs(self._diagonal) + (0 if cancelled is None else cancelled / ROUNDING)
        return self.precision * sizes + SMALLEST

    def diagonal(self) -> Floats:
        """k(x, x) for each input, none of which is negative."""
        if (self._diagonal < 0).any() and (negative := self._diagonal < -self.errors).any():
            self._refuse([int(negative.argmax())])
        return self._diagonal

    def matrix(self, values: Floats) -> None:
        """Check the Gram matrix of the inputs, or the block of X by Y."""
        if (split := self.inputs.first_column) is None:
            self.square(values)
            return
        diagonal = self.diagonal()
        self._cauchy_schwarz(values, split)
        # If k(x, x) = k(x, y) = k(y, y), a PSD kernel cannot tell y from x: Y is a copy of X.
        sides = diagonal[:split], diagonal[split:]
        if all(np.array_equal(side, values.diagonal()) for side in sides):
            self.square(values / 2 + values.T / 2)

    def product(self, vectors: Floats, products: Floats) -> None:
        """Check the product of the symmetric matrix of X with one vector, or with columns."""
        vectors, products = (np.reshape(a, (len(a), -1)) for a in (vectors, products))
        if not ((forms := (vectors.conj() * products).real.sum(axis=0)) < 0).any():
            return
        sizes = np.abs(vectors) * np.sqrt(self.errors[: len(vectors), None])
        if (refuted := forms < -(sizes.sum(axis=0) ** 2)).any():
            shares = np.abs(vectors[:, refuted.argmax()])
            self._refuse(np.flatnonzero(shares > _NEGLIGIBLE * shares.max()))

    def _cauchy_schwarz(self, values: Floats, split: int) -> None:
        def exceeding(diagonal: Floats) -> Any:
            norms = np.sqrt(np.maximum(diagonal, 0))
            return np.argwhere(np.abs(values) > np.outer(norms[:split], norms[split:]))

        if len(exceeding(self._diagonal * (1 + self.precision))):
            for i, j in exceeding(self._diagonal + 4 * self.errors)[:1]:
                self._refuse([i, split + j])

    def square(self, values: Floats, scratch: Floats | None = None) -> None:
        """Check the symmetric matrix of X. Both it and ``scratch``, of its shape, may be files.

        A Cholesky factorisation that breaks down proposes a vector, and its form decides. The
        diagonal is raised in steps, since a small margin shows a defect among a few rows.
        """
        size = len(values)
        if scratch is None:
            cure = "pass allow_indefinite=True to compute without the check"
            require_memory(values.nbytes, "checking that the matrix is PSD", cure)
            scratch = np.empty((size, size))
        errors, margin = self.errors[:size], 2
        while margin < 64 * size:
            scratch[:] = values
            np.fill_diagonal(scratch, values.diagonal() + margin * errors)
            if (vector := _negative_direction(scratch, values)) is None:
                return
            self.product(vector, values @ vector)
            margin *= 32

    def _refuse(self, indices: Iterable[Any]) -> NoReturn:
        records = [record_name(self.inputs, index) for index in indices]
        named = [piece for record in records[:_MOST_NAMED] for piece in (", ", record)][1:]
        others = f" and {len(records) - _MOST_NAMED:,} more" if len(records) > _MOST_NAMED else ""
        raise NotPSDError(
            "not PSD: the kernel has no proof, and its Gram matrix on ",
            *named,
            f"{others} is indefinite beyond rounding. Use weights and parts that verify() proves, "
            "or pass ",
            Setting("allow_indefinite", True),
            " to compute it anyway.",
        )


def _negative_direction(raised: Floats, values: Floats) -> Floats | None:
    """A vector on which ``raised`` is not positive, if its factorisation in place breaks down."""
    from scipy.linalg.lapack import dpotrf, dtrtrs

    factor, failure = dpotrf(raised.T, lower=True, clean=False, overwrite_a=True)
    if not failure:
        return None
    vector, row = np.zeros(len(values)), failure - 1
    vector[row] = 1
    if row:  # Solve with the rows that were factored, which are never copied.
        half = dtrtrs(factor[:, :row], values[row, :row], lower=True)[0]
        vector[:row] = -dtrtrs(factor[:, :row], half, lower=True, trans=1)[0]
    return vector
