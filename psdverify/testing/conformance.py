"""The conformance suite: what every kernel owes its users, on one list of inputs."""

from __future__ import annotations

import math
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from unittest.mock import patch

import numpy as np

from psdverify.dispatch import verify
from psdverify.search.blackbox import BlackBox, Budget
from psdverify.search.pools import Data

_THREADED_ROWS = 300  # Enough for several tiles, and for threads to be worth starting.


class _Subject:
    """A kernel with its Gram matrix on the inputs, which every check compares against."""

    def __init__(self, kernel: Any, inputs: Any, oracle: Any, tolerance: float | None) -> None:
        self.kernel, self.oracle, self._data = kernel, oracle, Data(inputs)
        self.inputs = self._data.points
        self.box = self.boxed(kernel)
        self.gram = self.box.full(self.inputs).astype(np.float64)
        self.rounding = max(1e-9, 64 * self.box.epsilon) if tolerance is None else tolerance
        # Cancellation may cost a short type half of its digits, as 1e-9 allows a double.
        short = tolerance is None and self.rounding > 1e-9
        self.tolerance = max(self.rounding, math.sqrt(self.box.epsilon) if short else 0)
        self.rows = range(len(self.inputs))

    def boxed(self, kernel: Any) -> BlackBox:
        unlimited = Budget(sys.maxsize, math.inf, lambda spent: None)
        # The search counts the white noise of scikit-learn's k(X). Blocks must agree with k(X, X).
        kernel = kernel.__call__ if hasattr(kernel, "requires_vector_input") else kernel
        return BlackBox(kernel, self.inputs, self._data.describe, unlimited)

    def take(self, rows: Iterable[int]) -> list[Any]:
        return [self.inputs[row] for row in rows]

    def expect(
        self, what: str, values: Any, rows: Sequence[int], columns: Sequence[int], like: Any = None
    ) -> None:
        """These values must be that block of the Gram matrix, or be ``like`` another result."""
        block = self.gram[np.ix_(rows, columns)] if like is None else like
        found, wanted = np.asarray(values, dtype=np.float64), np.asarray(block, dtype=np.float64)
        if found.shape != wanted.shape:
            raise AssertionError(f"{what} has shape {found.shape}, not {wanted.shape}")
        roots = np.sqrt(np.abs(self.gram.diagonal()))
        scale = np.maximum(np.outer(roots[list(rows)], roots[list(columns)]), np.abs(wanted))
        if (wrong := ~(np.abs(found - wanted) <= self.tolerance * scale)).any():
            i, j = np.argwhere(wrong)[0]
            pair = self.box.name(*self.take([rows[i], columns[j]]))
            message = (
                f"{what} gives {found[i, j]} on {pair}, but the Gram matrix has {wanted[i, j]}"
            )
            if (gap := np.abs(found - wanted)[wrong] / (scale[wrong] + 1e-300)).max() < 1e-2:
                message += f". If gaps up to {gap.max():.1e} are rounding, raise tolerance="
            raise AssertionError(message)

    def expect_whole(self, what: str, values: Any) -> None:
        self.expect(what, values, self.rows, self.rows)


def _symmetry(subject: _Subject) -> None:
    subject.expect_whole("swapping the inputs", subject.gram.T)


def _diag(subject: _Subject) -> None:
    if hasattr(subject.kernel, "diag"):
        owner = subject.box.convention.call
        inputs = subject.box.convention.convert(subject.inputs)
        diagonal = np.asarray((owner if hasattr(owner, "diag") else subject.kernel).diag(inputs))
        if diagonal.shape != (len(subject.rows),):
            raise AssertionError(f"diag has shape {diagonal.shape} on {len(subject.rows)} inputs")
        try:
            for row, value in enumerate(diagonal):
                subject.expect("diag", [[value]], [row], [row])
        except AssertionError as error:
            if not _is_diagonal_of_one_list(subject.kernel, inputs, diagonal):
                raise
            raise AssertionError(
                f"k(X) and k(X, X) differ, and diag follows k(X): {error}. scikit-learn's "
                "WhiteKernel does so by design: check the kernel without it, or leave diag out "
                "of checks="
            ) from None


def _is_diagonal_of_one_list(kernel: Any, inputs: Any, diagonal: Any) -> bool:
    try:
        alone, twice = np.diagonal(kernel(inputs)), np.diagonal(kernel(inputs, inputs))
        return bool(np.abs(alone - diagonal).max() < np.abs(alone - twice).max() / 2)
    except Exception:
        return False


def _pair(subject: _Subject) -> None:
    if pair := getattr(subject.box.convention.call, "pair", getattr(subject.kernel, "pair", None)):
        for i in subject.rows:
            for j in sorted({i, 0, (i + 1) % len(subject.rows)}):
                subject.expect("pair", [[float(pair(*subject.take([i, j])))]], [i], [j])


def _blocks(subject: _Subject) -> None:
    rows, cut = subject.rows, max(1, len(subject.rows) // 3)
    if subject.box.convention.blocks:
        for down, across in (rows[:cut], rows[cut:]), (rows, rows[-1:]), (rows, rows[::-1]):
            if down and across:
                block = subject.box.convention.call(subject.take(down), subject.take(across))
                subject.expect("a block k(X, Y)", block, down, across)


def _batches(subject: _Subject) -> None:
    rows = subject.rows
    few = (sorted({i, (i + 1) % len(rows)}) for i in rows[:8])
    for batch in (rows, rows[::-1], rows[::2], [*rows[:3], *rows[:3]], rows[-1:], *few):
        values = subject.box.full(subject.take(batch))
        subject.expect(f"a batch of {len(batch)}", values, batch, batch)


def _threads(subject: _Subject) -> None:
    rows = list(subject.rows)
    if subject.box.convention.batched:
        rows *= -(-_THREADED_ROWS // len(rows))

    def gram(threads: int) -> Any:
        with patch.dict(os.environ, PSDVERIFY_THREADS=str(threads)):
            return subject.box.full(subject.take(rows))

    subject.expect("PSDVERIFY_THREADS=3 in place of 1", gram(3), rows, rows, like=gram(1))


def _clone(subject: _Subject) -> None:
    if hasattr(subject.kernel, "get_params"):
        from sklearn.base import clone

        twin = clone(subject.kernel)
        subject.expect_whole("a clone", subject.boxed(twin).full(subject.inputs))
        twin.set_params(**clone(subject.kernel).get_params(deep=False))
        subject.expect_whole("a clone after set_params", subject.boxed(twin).full(subject.inputs))


def _pickle(subject: _Subject) -> None:
    if not hasattr(subject.kernel, "__name__"):  # A function is pickled by its name alone.
        twin = pickle.loads(pickle.dumps(subject.kernel))
        subject.expect_whole("an unpickled copy", subject.boxed(twin).full(subject.inputs))


def _oracle(subject: _Subject) -> None:
    if subject.oracle is not None:
        subject.expect_whole("the oracle", subject.boxed(subject.oracle).full(subject.inputs))


def _psd(subject: _Subject) -> None:
    verdict = verify(subject.gram, tolerance=min(0.5, subject.rounding * len(subject.rows)))
    if verdict.status == "not_psd":
        message = f"the Gram matrix is not PSD: {verdict.reason}"
        if witness := verdict.witness:
            inputs = subject.box.name(*subject.take(witness.inputs))
            message += f"; coefficients {list(map(str, witness.coefficients))} on {inputs}"
        raise AssertionError(message)


_CHECKS = {
    check.__name__.lstrip("_"): check
    for check in (
        _symmetry,
        _diag,
        _pair,
        _blocks,
        _batches,
        _threads,
        _clone,
        _pickle,
        _oracle,
        _psd,
    )
}

#: The names of the checks, for ``pytest.mark.parametrize``.
CHECKS = tuple(_CHECKS)


def check_kernel(
    kernel: Any,
    inputs: Iterable[Any],
    oracle: Callable[[Any, Any], Any] | None = None,
    *,
    checks: Iterable[str] = CHECKS,
    tolerance: float | None = None,
) -> None:
    """Run the conformance suite, and raise one ``AssertionError`` that lists every failure.

    ``kernel`` is anything that ``falsify`` takes, and a check of a method that it lacks passes.
    ``oracle`` is another implementation, usually slow and literal. Values must agree to
    ``tolerance`` times √(k(x, x) k(y, y)): by default 1e-9, or more for short floating-point types.
    """
    __tracebackhide__ = True
    names = [checks] if isinstance(checks, str) else list(checks)
    if not names or not set(names) <= set(CHECKS):
        raise ValueError(f"checks must be some of {', '.join(CHECKS)}, not {names!r:.80}")
    if tolerance is not None and not 0 <= tolerance < 1:
        raise ValueError(f"tolerance must be a relative error from 0 up to 1, not {tolerance}")
    subject = _Subject(kernel, inputs, oracle, tolerance)
    failures: dict[str, Exception] = {}
    for name in names:
        try:
            _CHECKS[name](subject)
        except Exception as error:
            failures[name] = error
    if failures:
        lines = [
            f"{name}: {error if isinstance(error, AssertionError) else repr(error)}"
            for name, error in failures.items()
        ]
        message = "\n".join([f"{kernel!r:.200} fails {len(lines)} of {len(names)} checks", *lines])
        raise AssertionError(message) from next(iter(failures.values()))
