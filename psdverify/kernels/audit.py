"""Checks the computed values of a kernel that is neither proved nor refuted."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from psdverify.kernels.driver import ROUNDING, Blocks, Floats, finite_diagonal
from psdverify.kernels.errors import NotPSDError, Setting
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.memory import require_memory

_SINGLE_PRECISION = 2.0**-22
_UNDERFLOW = float(np.finfo(float).tiny)
_MOST_NAMED = 5


class Audit:
    """Raises ``NotPSDError`` for values that no PSD kernel gives, even with rounding.

    The error of k(x, y) is taken to be at most √(e(x)·e(y)), where e is ``errors``. Adding n·e to
    the diagonal of n rows then covers every error at once.
    """

    def __init__(self, blocks: Blocks, inputs: Inputs, is_ours: bool) -> None:
        self.blocks, self.inputs = blocks, inputs
        # A user's own function may work in single precision.
        self.precision = ROUNDING if is_ours else _SINGLE_PRECISION

    @cached_property
    def _diagonal(self) -> Floats:
        return finite_diagonal(self.blocks, self.inputs)

    @cached_property
    def errors(self) -> Floats:
        """A bound on the rounding error of each k(x, x)."""
        cancelled = self.blocks.rounding(range(len(self.inputs)))
        sizes = np.abs(self._diagonal) + (0 if cancelled is None else cancelled / ROUNDING)
        return self.precision * sizes + _UNDERFLOW

    def diagonal(self) -> Floats:
        """k(x, x) for each input, none of which is negative."""
        if (self._diagonal < 0).any() and (negative := self._diagonal < -self.errors).any():
            self._refuse([int(negative.argmax())])
        return self._diagonal

    def matrix(self, values: Floats) -> None:
        """Check the Gram matrix of the inputs, or the block of X by Y."""
        if (split := self.inputs.first_column) is None:
            self._square(values)
            return
        diagonal = self.diagonal()
        self._cauchy_schwarz(values, split)
        # If k(x, x) = k(x, y) = k(y, y), a PSD kernel cannot tell y from x: Y is a copy of X.
        sides = diagonal[:split], diagonal[split:]
        if all(np.array_equal(side, values.diagonal()) for side in sides):
            self._square(values / 2 + values.T / 2)

    def product(self, vectors: Floats, products: Floats) -> None:
        """Check the product of the symmetric Gram matrix with one vector, or with columns."""
        vectors, products = (np.reshape(a, (len(self.inputs), -1)) for a in (vectors, products))
        if not ((forms := (vectors.conj() * products).real.sum(axis=0)) < 0).any():
            return
        if (refuted := forms < -4 * (np.sqrt(self.errors) @ np.abs(vectors)) ** 2).any():
            self._refuse(np.flatnonzero(vectors[:, refuted.argmax()]))

    def _cauchy_schwarz(self, values: Floats, split: int) -> None:
        def exceeding(diagonal: Floats) -> Any:
            norms = np.sqrt(np.maximum(diagonal, 0))
            return np.argwhere(np.abs(values) > np.outer(norms[:split], norms[split:]))

        if len(exceeding(self._diagonal * (1 + self.precision))):
            for i, j in exceeding(self._diagonal + 4 * self.errors)[:1]:
                self._refuse([i, split + j])

    def _square(self, values: Floats) -> None:
        from scipy.linalg.lapack import dpotrf

        size = len(values)
        cure = "pass allow_indefinite=True to compute without the check"
        require_memory(values.nbytes, "checking that the matrix is PSD", cure)
        raised = values.copy()
        np.fill_diagonal(raised, values.diagonal() * (1 + size * self.precision) + _UNDERFLOW)
        if dpotrf(raised.T, clean=False, overwrite_a=True)[1] == 0:
            return
        from psdverify.linalg.matrix.verdict import verify_matrix

        raised[:] = values
        np.fill_diagonal(raised, values.diagonal() + size * self.errors[:size])
        verdict = verify_matrix(raised, size * self.precision)
        if verdict.status == "not_psd":
            self._refuse(verdict.witness.inputs if verdict.witness else range(size))

    def _refuse(self, indices: Iterable[Any]) -> NoReturn:
        records = [record_name(self.inputs, index) for index in indices]
        named = [piece for record in records[:_MOST_NAMED] for piece in (", ", record)][1:]
        others = f" and {len(records) - _MOST_NAMED:,} more" * (len(records) > _MOST_NAMED)
        raise NotPSDError(
            "not PSD: the kernel has no proof, and its Gram matrix on ",
            *named,
            f"{others} is indefinite beyond rounding. Use weights and parts that verify() proves, "
            "or pass ",
            Setting("allow_indefinite", True),
            " to compute it anyway.",
        )
