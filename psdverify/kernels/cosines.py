"""k(x, y) / √(k(x, x) k(y, y)), also where k(x, x) cancels or underflows."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.kernels.computation import Computation
from psdverify.kernels.driver import SMALLEST, Blocks, Floats, finite_diagonal
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.parameterized import Declaration
from psdverify.kernels.parameters import map_numbers
from psdverify.kernels.products import multiply

_TRUSTED = 2.0**22  # A diagonal value this far above its bound on rounding keeps nine digits.


class Cosines(Blocks):
    """Rows whose diagonal value has lost its digits to cancellation are computed exactly."""

    def __init__(self, kernel: Computation, inputs: list[Any]) -> None:
        self.kernel, self.inputs, self.inner = kernel, inputs, kernel._blocks(inputs)
        diagonal = finite_diagonal(self.inner, inputs).copy()
        with np.errstate(over="ignore", invalid="ignore"):
            self.errors = self.inner.rounding(range(len(inputs)))
        cancelled = self._recompute_cancelled(diagonal)
        refuse_negative(inputs, diagonal)
        small = np.flatnonzero(diagonal < SMALLEST).tolist()
        self._refuse_underflow([i for i in small if diagonal[i] or i not in cancelled], diagonal)
        self.exact_rows = [i for i in cancelled if diagonal[i]]
        self.squares = np.where(diagonal > 0, diagonal, np.inf)
        # √(d·d) is d exactly, which gives equal inputs exactly 1; but d·d must stay in range.
        self.in_range = bool(np.all(np.abs(np.frexp(diagonal)[1]) < 500))
        self.tile, self.cost = self.inner.tile, self.inner.cost + 3
        self.symmetric = self.inner.symmetric and not self.exact_rows
        self.linear = self.inner.linear and not self.exact_rows

    def block(self, rows: range, columns: range) -> Floats:
        values = np.asarray(self.inner.block(rows, columns), float)
        for row in self.exact_rows:
            if row in rows:
                values[row - rows.start] = self._exact(row, columns)
            if row in columns:
                values[:, row - columns.start] = self._exact(row, rows)
        down, across = (self.squares[part.start : part.stop] for part in (rows, columns))
        step = max(1, 2**15 // len(columns))  # Keeps the temporary array small.
        for start in range(0, len(rows), step):
            some = down[start : start + step, None]
            norms = np.sqrt(some * across) if self.in_range else np.sqrt(some) * np.sqrt(across)
            values[start : start + step] /= norms
        return values

    def diag(self, rows: range) -> Floats:
        return np.isfinite(self.squares[rows.start : rows.stop]).astype(np.float64)

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        if self.exact_rows:
            return None
        down, across = (np.sqrt(self.squares[p.start : p.stop, None]) for p in (rows, columns))
        return multiply(self.inner, rows, columns, vectors / across) / down

    def rounding(self, rows: range) -> Floats | None:
        if self.errors is None:
            return None
        return np.minimum(self.errors / self.squares, 1 / _TRUSTED)[rows.start : rows.stop]

    def _exact(self, row: int, others: range) -> list[float]:
        return [float(self.kernel.pair(self.inputs[row], self.inputs[i])) for i in others]

    def _recompute_cancelled(self, diagonal: Floats) -> set[int]:
        if self.errors is None:
            return set()
        cancelled = np.flatnonzero(np.abs(diagonal) / _TRUSTED < self.errors).tolist()
        for i in cancelled:
            value = self.kernel.pair(self.inputs[i], self.inputs[i])
            # A float comes from rounded data, such as a user's function, and may be all noise.
            is_noise = isinstance(value, float) and abs(value) <= self.errors[i]
            diagonal[i] = 0 if is_noise or not value else float(value) or math.ulp(0)
        return set(cancelled)

    def _refuse_underflow(self, small: list[int], diagonal: Floats) -> None:
        """A diagonal value that only rounds to 0 must not pass for one that is 0."""
        if not small:
            return
        with np.errstate(over="ignore", invalid="ignore"):
            blocks = _unscaled(self.kernel)._blocks(Inputs(self.inputs[i] for i in small))
            lost = (diagonal[small] != 0) | (blocks.diag(range(len(small))) != 0)
        if lost.any():
            raise KernelError(
                "k(x, x) underflows for ",
                record_name(self.inputs, small[lost.argmax()]),
                ", so it cannot be normalised: use larger weights or decays, or smaller exponents",
            )


def exact_cosine(between: Any, first: Any, second: Any) -> Fraction | float:
    """From three rational values: exact if the root is rational, and else a float."""
    square = Fraction(between) ** 2 / first / second if first and second else Fraction(0)
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return (-1 if between < 0 else 1) * (root if root**2 == square else math.sqrt(square))


def refuse_negative(inputs: list[Any], diagonal: Any) -> None:
    """A negative k(x, x) has no root."""
    if (negative := diagonal < 0).any():
        raise KernelError(
            "k(x, x) is negative for ",
            record_name(inputs, negative.argmax()),
            ", so the kernel is not PSD and cannot be normalised: repair its weights first",
        )


def _unscaled(kernel: Computation) -> Computation:
    """The kernel with 1 for each positive scale, which is 0 on just the same inputs."""

    def change(declaration: Declaration, value: Any) -> Any:
        if isinstance(value, Computation):
            return _unscaled(value)
        return map_numbers(lambda scale: int(scale != 0), value) if declaration.is_scale else value

    return kernel._changed(change)
