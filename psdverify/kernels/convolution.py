"""Haussler's convolution kernel, and the matching kernel."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import itemgetter, mul
from typing import Any

import numpy as np

from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.features import Features, feature_product
from psdverify.kernels.identity import number_equal
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.trees import Integers
from psdverify.theory.formula import Alphabet, Formula

_TABLE_SIDE = 4096  # The most distinct decompositions whose values are all kept.
_CHUNK = 1024


@dataclass(eq=False)
class Matching(Kernel):
    """k(x, y) = δ(x, y): 1 for equal inputs of any type, and else 0.

    Arrays, containers, trees and graphs are compared by content. Graphs are equal if their
    vertices, edges and attributes are; being isomorphic is not enough.
    """

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("Matching")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Equal(number_equal(inputs))

    def pair(self, x: Any, y: Any) -> int:
        """1 or 0."""
        return int(number_equal([x, y])[1] == 0)


@dataclass(eq=False)
class Convolution(Kernel):
    """k(x, y) = Σ ∏_d k_d(x_d, y_d) over the decompositions (x₁..x_D) of x and (y₁..y_D) of y.

    ``parts(x)`` yields the decompositions, and ``base`` lists k₁..k_D. Each is a kernel, a function
    of two parts, or None for equality. If ``base`` is not a list, ``parts`` yields single parts.
    """

    parts: Callable[[Any], Iterable[Any]]
    base: Any = None

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        parts = tuple(base._formula(None, None) for base in self._bases())
        return Formula("Convolution", parts=parts)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        bases = self._bases()
        sizes, items = self._decomposed(inputs)
        numbers = number_equal(items)
        if not items or all(isinstance(base, Matching) for base in bases):
            return feature_product(Features.from_sizes(sizes, numbers))
        firsts = np.unique(numbers, return_index=True)[1]
        tabulate = len(firsts) <= min(_TABLE_SIDE, len(items) // 2)
        product = reduce(mul, (base.on(itemgetter(d)) for d, base in enumerate(bases)))
        try:
            if tabulate:
                return _Sums(_Table(product([items[i] for i in firsts])), sizes, numbers)
            return _Sums(product._prepare(items), sizes, np.arange(len(items)))
        except (TypeError, ValueError) as error:
            error.add_note("while comparing parts: a record named here is a part of an input")
            raise

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernels on the parts are."""
        bases = self._bases()
        (size, _), items = self._decomposed(Inputs([x, y], 1))
        numbers = number_equal(items).tolist()
        ours, theirs = Counter(numbers[:size]), Counter(numbers[size:])
        if all(isinstance(base, Matching) for base in bases):
            return sum(times * theirs[number] for number, times in ours.items())
        item = dict(zip(numbers, items, strict=True))
        value = sum(
            math.prod(
                (k.pair(a, b) for k, a, b in zip(bases, item[u], item[v], strict=True)),
                start=ours[u] * theirs[v],
            )
            for u in ours
            for v in theirs
        )
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("the kernel's value overflows or is not a number: check base")
        return value

    def _bases(self) -> list[Kernel]:
        if not callable(self.parts):
            raise TypeError(f"parts must be a function of one input, not {self.parts!r:.40}")
        bases = self.base if isinstance(self.base, list | tuple) else [self.base]
        if not bases:
            raise ValueError("base is empty: give one kernel for each part of a decomposition")
        return [as_kernel(base, "base") for base in bases]

    def _decomposed(self, inputs: list[Any]) -> tuple[list[int], list[Sequence[Any]]]:
        """How many decompositions each input has, and all of them."""
        sizes: list[int] = []
        items: list[Sequence[Any]] = []
        for record in inputs:
            try:
                found = list(self.parts(record))
            except Exception as error:
                error.add_note(f"while listing the parts of {record_name(inputs, len(sizes))}")
                raise
            if not isinstance(self.base, list | tuple):
                found = list(zip(found))
            else:
                for item in found:
                    if not isinstance(item, list | tuple) or len(item) != len(self.base):
                        raise ValueError(
                            f"parts gave {item!r:.40} for {record_name(inputs, len(sizes))}: "
                            f"each decomposition must be a tuple of {len(self.base)}, as base is"
                        )
            sizes.append(len(found))
            items += found
        return sizes, items


def as_kernel(kernel: Any, name: str) -> Kernel:
    """A kernel, a function of two inputs, or None for equality. Errors call it ``name``."""
    if kernel is None:
        return Matching()
    if isinstance(kernel, type) or not callable(kernel):
        raise TypeError(f"{name} must be a kernel or a function of two inputs, not {kernel!r:.40}")
    return kernel if isinstance(kernel, Kernel) else _Function(kernel)


@dataclass(eq=False)
class _Function(Kernel):
    function: Callable[[Any, Any], Any]

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Calls(self.function, inputs)

    def pair(self, x: Any, y: Any) -> Any:
        value = self.function(x, y)
        return value.item() if isinstance(value, np.generic) else value


class _Calls(Blocks):
    cost = 0.0  # Python code gains nothing from threads.

    def __init__(self, function: Callable[[Any, Any], Any], inputs: list[Any]) -> None:
        self.function, self.inputs = function, inputs

    def block(self, rows: range, columns: range) -> Floats:
        function, others = self.function, self.inputs[columns.start : columns.stop]
        return np.array([[float(function(self.inputs[i], y)) for y in others] for i in rows])

    def diag(self, rows: range) -> Floats:
        return np.array([float(self.function(self.inputs[i], self.inputs[i])) for i in rows])


class _Equal(Blocks):
    tile, cost, symmetric = None, 1.0, True

    def __init__(self, numbers: Integers) -> None:
        self.numbers = numbers.astype(np.min_scalar_type(len(numbers)))

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.numbers[part.start : part.stop] for part in (rows, columns))
        out = np.empty((len(rows), len(columns)))
        np.equal(down[:, None], across, out=out)
        return out

    def diag(self, rows: range) -> Floats:
        return np.ones(len(rows))


class _Table(Blocks):
    cost = 0.5

    def __init__(self, values: Floats) -> None:
        self.values = values

    def block(self, rows: range, columns: range) -> Floats:
        return self.values[rows.start : rows.stop, columns.start : columns.stop]

    def diag(self, rows: range) -> Floats:
        return self.values.diagonal()[rows.start : rows.stop]


class _Sums(Blocks):
    """A M Aᵀ, where A counts each input's decompositions and ``inner`` gives M."""

    def __init__(self, inner: Blocks, sizes: list[int], numbers: Integers) -> None:
        from scipy.sparse import csr_array

        self.inner = inner
        self.counts = csr_array((np.ones(len(numbers)), numbers, np.cumsum([0, *sizes])))
        self.counts.sum_duplicates()
        self.cost = inner.cost * (len(numbers) / len(sizes)) ** 2

    def block(self, rows: range, columns: range) -> Floats:
        out = np.zeros((len(rows), len(columns)))
        chunks = self._chunks(columns)
        for down, left in self._chunks(rows):
            for across, right in chunks:
                out += (right @ (left @ self.inner.block(down, across)).T).T
        return out

    def diag(self, rows: range) -> Floats:
        if isinstance(self.inner, _Table):
            own = (slice(*self.counts.indptr[i : i + 2]) for i in rows)
            held = ((self.counts.indices[part], self.counts.data[part]) for part in own)
            return np.array(
                [times @ self.inner.values[np.ix_(at, at)] @ times for at, times in held]
            )
        return np.array([self.block(range(i, i + 1), range(i, i + 1))[0, 0] for i in rows])

    def _chunks(self, inputs: range) -> list[tuple[range, Any]]:
        """Runs of decompositions that cover these inputs, each with its columns of A."""
        counts = self.counts[inputs.start : inputs.stop]
        span = range(counts.indices.min(), counts.indices.max() + 1) if counts.nnz else range(0)
        runs = (span[start : start + _CHUNK] for start in range(0, len(span), _CHUNK))
        return [(run, counts[:, run.start : run.stop]) for run in runs]
