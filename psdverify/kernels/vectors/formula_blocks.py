"""A formula's Gram matrix: in floats, and in ball arithmetic wherever floats lose their digits."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import record_name
from psdverify.kernels.vectors.exact import ExactValues
from psdverify.kernels.vectors.floats import EPSILON, TOLERANCE, Rounded, trusted
from psdverify.kernels.vectors.radial import Profile
from psdverify.terms.formulas import Sphere
from psdverify.terms.formulas.syntax import names, parse
from psdverify.terms.vectors import OnPoints

#: From this many values on, compiled loops are worth loading Numba for.
_LARGE = 2**20


def formula_blocks(term: OnPoints, points: Floats, inputs: list[Any]) -> Blocks:
    formula = _prepared(term)
    kind = _Radial if isinstance(formula, Profile) else _General
    return kind(formula, points, inputs, isinstance(term.points, Sphere))


@lru_cache(maxsize=16)
def _prepared(term: OnPoints) -> Profile | ExactValues:
    is_radial = set(names(parse(term.formula.text))) <= {"r"}
    return Profile(term.formula) if is_radial else ExactValues(term.formula, term.points)


class _OnPoints(Blocks):
    cost = 10.0
    _diagonal: Floats

    def __init__(self, formula: Any, points: Floats, inputs: list[Any], on_sphere: bool) -> None:
        self.formula, self.given, self.inputs, self.on_sphere = formula, points, inputs, on_sphere
        self.points = points / np.linalg.norm(points, axis=1)[:, None] if on_sphere else points
        height, width = getattr(inputs, "shape", (len(inputs), len(inputs)))
        self.is_large = height * width >= _LARGE

    @cached_property
    def _coordinates(self) -> Floats:
        return self.points.T.copy()

    def _squares(self, rows: range, columns: range) -> Floats:
        """By differences, since |x|² + |y|² − 2·x·y cancels for points that are near or far out."""
        X = self.points[_part(rows)]
        if not self.is_large:
            return cdist(X, self.points[_part(columns)], "sqeuclidean")  # type: ignore[no-any-return]
        from psdverify.kernels.loops.distances import squared_distances

        squares = np.empty((len(rows), len(columns)))
        squared_distances(X, self._coordinates, columns.start, squares)
        return squares

    def diag(self, rows: range) -> Floats:
        values = self._diagonal[_part(rows)]
        for index in np.flatnonzero(~np.isfinite(values))[:1]:
            raise self._undefined(rows[index], rows[index])
        return values

    def rounding(self, rows: range) -> Floats:
        return TOLERANCE * np.abs(self.diag(rows))

    def _undefined(self, row: int, column: int) -> KernelError:
        pair = record_name(self.inputs, row), " and ", record_name(self.inputs, column)
        return KernelError("the formula has no real value that fits in a float on ", *pair)


class _Radial(_OnPoints):
    formula: Profile

    @cached_property
    def _diagonal(self) -> Floats:  # type: ignore[override]
        return np.full(len(self.points), self.formula.at_zero)

    @cached_property
    def _greatest(self) -> float:
        return float(np.square(np.ptp(self.points, axis=0)).sum())

    def block(self, rows: range, columns: range) -> Floats:
        squares = self._squares(rows, columns)
        if self.is_large:
            values = self.formula.looked_up(squares, self._greatest)
        else:
            values = self.formula.values(squares)
        if not np.isfinite(values).all():
            i, j = np.argwhere(~np.isfinite(values))[0]
            raise self._undefined(rows[i], columns[j])
        return values


class _General(_OnPoints):
    formula: ExactValues

    @cached_property
    def _norms(self) -> Floats:
        return np.einsum("ij,ij->i", self.points, self.points)  # type: ignore[no-any-return]

    def _own(self, name: str) -> Rounded:
        """A variable of one point, such as xx or y2, for all the points."""
        if name in ("xx", "yy"):
            return Rounded(self._norms, 2 * EPSILON * self._norms)
        return Rounded(self.points[:, int(name[1:] or 1) - 1])

    def _exact(self, row: int, column: int) -> float:
        return self.formula(*(tuple(self.given[index].tolist()) for index in (row, column)))

    @cached_property
    def _diagonal(self) -> Floats:  # type: ignore[override]
        def variable(name: str) -> Rounded:
            if name[0] == "r":
                return Rounded(np.float64(0))
            return self._own("xx" if name == "t" else name)

        if self.on_sphere:
            return np.full(len(self.points), self._exact(0, 0))
        values = trusted(self.formula.expression, variable, lambda: 0, (len(self.points),))
        for index in np.flatnonzero(~np.isfinite(values)).tolist():
            values[index] = self._exact(index, index)
        return values

    def block(self, rows: range, columns: range) -> Floats:
        down, across = _part(rows), _part(columns)
        squares = cache(lambda: self._squares(rows, columns))

        def mean_sizes(diagonal: Floats) -> Floats:
            return np.outer(*(np.sqrt(np.abs(diagonal[side])) for side in (down, across)))

        def variable(name: str) -> Rounded:
            if name[0] == "r":
                value = np.sqrt(squares()) if name == "r" else squares()
                return Rounded(value, EPSILON * value)
            if name == "t":
                inner = self.points[down] @ self.points[across].T
                return Rounded(inner, 2 * EPSILON * mean_sizes(self._norms))
            side = (down, None) if name[0] == "x" else (None, across)
            return Rounded(*(None if one is None else one[side] for one in self._own(name)))

        shape = len(rows), len(columns)
        values = trusted(
            self.formula.expression, variable, lambda: mean_sizes(self._diagonal), shape
        )
        for i, j in np.argwhere(~np.isfinite(values)).tolist():
            row, column = rows[i], columns[j]
            values[i, j] = self._diagonal[row] if row == column else self._exact(row, column)
            if not np.isfinite(values[i, j]):
                raise self._undefined(row, column)
        return values


def _part(indices: range) -> slice:
    return slice(indices.start, indices.stop)
