"""The slides' criteria on a labelled sample: is a kernel complete, is it correct?"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import as_inputs
from psdverify.kernels.parameters import nonnegative
from psdverify.kernels.parts.identity import number_equal
from psdverify.kernels.parts.matching import as_kernel
from psdverify.kernels.sample.separation import (
    EXACT_SECONDS,
    Unsettled,
    cancel_exactly,
    propose_alphas,
    propose_rows,
    solve_exactly,
    stop_after,
)
from psdverify.numbers import to_fraction

_EXACT_SIZE = 80  # The most inputs for the exact simplex method.
_EXACT_VALUES = 200_000  # The most exact values asked for to confirm a proposed refutation.
_INEXACT = "and the kernel's values are floats: give exact parameters, or tolerance=0 to trust them"


@dataclass(frozen=True)
class Criterion:
    """Whether a criterion ``holds`` (None if undecided), the ``reason``, and the evidence.

    If it fails, Σ ``coefficients[n]`` k(X[``indices[n]``], ·) is 0 on the whole sample. If the
    kernel is correct, ``alphas`` maps each concept's label to its coefficients α.
    """

    holds: bool | None
    reason: str
    indices: tuple[int, ...] = ()
    coefficients: tuple[Fraction, ...] = ()
    alphas: dict[Any, tuple[Any, ...]] | None = None

    def __bool__(self) -> bool:
        if self.holds is None:
            raise ValueError(f"undecided: {self.reason}")
        return self.holds

    def __repr__(self) -> str:
        return f"{ {True: 'Yes', False: 'No', None: 'Undecided'}[self.holds] }: {self.reason}"


def is_complete(
    kernel: Any, X: Iterable[Any], y: Iterable[Any], tolerance: Any = 1e-10
) -> Criterion:
    """Whether inputs of the sample that the kernel cannot tell apart have the same label.

    The kernel cannot tell two inputs apart if they have the same row in the Gram matrix.

    ``kernel`` is a kernel or a function of two inputs. Its floats are taken to be right to the
    relative ``tolerance``; what that leaves open is settled by exact values, or stays undecided.
    """
    return _Sample(kernel, X, y, tolerance).complete()


def is_correct(
    kernel: Any, X: Iterable[Any], y: Iterable[Any], tolerance: Any = 1e-10
) -> Criterion:
    """Whether the kernel can express each concept in the labels of the sample.

    It can if some coefficients α make Σ αᵢ k(xᵢ, x) ≥ 0 on exactly those x for which the concept
    holds.

    Labels that are all 0 or 1, or all ±1, give the one concept "y is 1". Otherwise each label is a
    concept. ``kernel`` and ``tolerance`` are as for ``is_complete``.
    """
    sample = _Sample(kernel, X, y, tolerance)
    if (complete := sample.complete()).holds is False:
        return complete
    labels = set(sample.labels)
    concepts = [1] if labels <= {0, 1} or labels <= {-1, 1} else dict.fromkeys(sample.labels)
    alphas: dict[Any, tuple[Any, ...]] = {}
    undecided = None
    for label in concepts:
        result = sample.correct(label)
        if result.holds is False:
            return result
        undecided = result if result.holds is None else undecided
        alphas |= result.alphas or {}
    if undecided is not None:
        return undecided
    reason = f"the checked coefficients in alphas classify all {len(sample.labels)} inputs rightly"
    return Criterion(True, reason, alphas=alphas)


class _Sample:
    def __init__(self, kernel: Any, X: Any, y: Any, tolerance: Any) -> None:
        self.kernel, self.inputs = as_kernel(kernel, "kernel"), as_inputs(X, "X")
        self.labels = [v.item() if isinstance(v, np.generic) else v for v in as_inputs(y, "y")]
        if len(self.labels) != len(self.inputs) or not self.inputs:
            raise ValueError(
                f"X has {len(self.inputs)} inputs and y has {len(self.labels)} labels: "
                "give one label for each input, and one input at least"
            )
        for index, label in enumerate(self.labels):
            if label is None or type(label).__hash__ is None or (label == label) is not True:
                raise ValueError(f"y[{index}] must be one label, not {label!r:.40}")
        self.tolerance = float(nonnegative(tolerance, "tolerance"))
        self.gram = self.kernel(self.inputs)
        self.roots = np.sqrt(np.abs(self.gram.diagonal()))
        self._exact_rows: dict[int, list[Fraction]] = {}

    @cached_property
    def errors(self) -> Floats:
        """Bounds on the errors of ``gram``, with room for the rounding of a sum along a row."""
        relative = self.tolerance + 4 * (len(self.gram) + 2) * np.finfo(float).eps
        sizes = np.maximum(np.abs(self.gram), np.outer(self.roots, self.roots))
        return np.asarray(relative * sizes + np.finfo(float).tiny)

    @cached_property
    def deadline(self) -> float:
        """The clock starts with the first exact value."""
        return time.monotonic() + EXACT_SECONDS

    def exact_row(self, i: int) -> list[Fraction]:
        if i not in self._exact_rows:
            row = []
            for j, other in enumerate(self.inputs):
                stop_after(self.deadline)
                value = self.kernel.pair(self.inputs[i], other)
                if not hasattr(value, "denominator"):
                    if self.tolerance:
                        raise Unsettled(_INEXACT)
                    value = Fraction(self.gram[i, j])
                row.append(to_fraction(value))
            self._exact_rows[i] = row
        return self._exact_rows[i]

    def complete(self) -> Criterion:
        doubt = None
        same = number_equal(self.inputs)
        for i, j in self._close_rows():
            try:
                if same[i] == same[j] and np.array_equal(self.gram[i], self.gram[j]):
                    fault = "are equal"
                elif self.exact_row(i) == self.exact_row(j):
                    fault = "have the same kernel value with every input"
                else:
                    continue
            except Unsettled as why:
                doubt = doubt or f"X[{i}] and X[{j}] agree to rounding, {why}"
                continue
            labels = f"{self.labels[i]!r} and {self.labels[j]!r}"
            reason = f"X[{i}] and X[{j}] {fault}, but their labels are {labels}"
            return Criterion(False, reason, (i, j), (Fraction(1), Fraction(-1)))
        if doubt:
            return Criterion(None, doubt)
        return Criterion(True, "inputs with different labels have different rows of kernel values")

    def _close_rows(self) -> Iterator[tuple[int, int]]:
        """The pairs with different labels whose rows the floats cannot tell apart."""
        gram, errors, classes = self.gram, self.errors, number_equal(self.labels)
        for i in range(len(gram)):
            # Column i alone rules out nearly all.
            near = np.abs(gram[i, :i] - gram[i, i]) <= errors[i, :i] + errors[i, i]
            for j in np.flatnonzero(near & (classes[:i] != classes[i])).tolist():
                if (np.abs(gram[i] - gram[j]) <= errors[i] + errors[j]).all():
                    yield j, i

    def correct(self, label: Any) -> Criterion:
        inside = np.array([own == label for own in self.labels])
        signs, size = np.where(inside, 1, -1), len(inside)
        if inside.all():
            return Criterion(True, "", alphas={label: (0,) * size})
        scales = np.where(self.roots > 0, self.roots, 1.0)
        cosines = self.gram / scales / scales[:, None]
        with np.errstate(all="ignore"):
            for proposal in propose_alphas(cosines, signs):
                alphas = proposal / scales
                margins = signs * (self.gram @ alphas) - self.errors @ np.abs(alphas)
                if (np.isfinite(margins) & (margins > size * np.finfo(float).tiny)).all():
                    return Criterion(True, "", alphas={label: tuple(alphas.tolist())})
        unsettled = f"floats do not settle label {label!r}"
        try:
            rows = propose_rows(cosines, signs)
            weights = None
            if 0 < len(rows) * size <= _EXACT_VALUES:
                weights = cancel_exactly([self.exact_row(i) for i in rows], signs[rows].tolist())
            if weights is None:
                if size > _EXACT_SIZE:
                    return Criterion(
                        None, f"{unsettled}, and exact search stops at {_EXACT_SIZE} inputs"
                    )
                rows = list(range(size))
                separable, weights = solve_exactly(
                    list(map(self.exact_row, rows)), signs.tolist(), self.deadline
                )
                if separable:
                    return Criterion(True, "", alphas={label: tuple(weights)})
        except Unsettled as why:
            return Criterion(None, f"{unsettled}, {why}")
        indices, coefficients = zip(
            *((i, w) for i, w in zip(rows, weights, strict=True) if w), strict=True
        )
        shown = ", ".join(f"X[{i}]" for i in indices[:6]) + (", ..." if len(indices) > 6 else "")
        reason = (
            f"no α separates label {label!r} from the rest: the rows of {shown} cancel, "
            "with positive coefficients on that label and negative ones on the others"
        )
        return Criterion(False, reason, indices, coefficients)
