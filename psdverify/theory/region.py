"""The admissible region of one, two or three shift weights, between two proved polytopes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.polytopes import hull
from psdverify.numbers import whole_number
from psdverify.proof.weights.symbol import MAX_SYMBOL_DEGREE
from psdverify.terms.numerals import show_number, write_number
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.margins import margin
from psdverify.theory.region_conditions import condition_polytopes
from psdverify.theory.region_tracing import Trace, embed, trace_slice
from psdverify.theory.spectrahedron import BOX, body_of, classify
from psdverify.theory.weights import Weights
from psdverify.verdict import Json, html_table

CONDITION_NAMES = {
    "every_length": "Every length",
    "theorem2": "Theorem 2 over b",
    "dominance": "Diagonal dominance",
    "theorem2_corollary1": "Theorem 2 over Corollary 1",
    "corollary2": "Corollary 2",
}
MAX_RAYS = 100_000
MAX_REGION_WORK = 10**12
_LARGEST_SCALE = Fraction(10) ** 250
_MEASURES = ("Length", "Area", "Volume")


@dataclass(frozen=True, eq=False, repr=False)
class Region:
    """The admissible values of the weights of ``shifts``, with the rest as in ``weights``.

    ``inner`` and ``outer`` hold vertices, a row each, anticlockwise for two shifts. Every point of
    ``inner`` is PSD, and no point outside ``outer`` is. Coordinates are ±∞ for a shift that does
    not reach C. Each row (b, a) of ``halfspaces`` has b + a·w̄ ≥ 0 at every admissible point.
    ``area_bounds`` holds the lengths, areas or volumes of ``inner`` and ``outer``.
    """

    weights: Weights
    shifts: tuple[int, ...]
    inner: Floats
    outer: Floats
    halfspaces: Floats
    area_bounds: tuple[float, float]

    @property
    def area(self) -> float:
        """The length, area or volume: an estimate between the ``area_bounds``."""
        low, high = self.area_bounds
        # A parabola cuts its triangle two to one, and so nearly does any smooth arc.
        return low if low == high else low + (high - low) * (2 / 3 if len(self.shifts) < 3 else 0.5)

    @property
    def is_empty(self) -> bool:
        """Whether it is proved that no point is admissible."""
        return len(self.outer) == 0

    @property
    def unbounded(self) -> tuple[int, ...]:
        """The shifts whose weight may be anything."""
        return tuple(s for s, x in zip(self.shifts, self.outer.T, strict=True) if np.isinf(x).any())

    @property
    def conditions(self) -> dict[str, Floats]:
        """The vertices of each sufficient condition that applies. They are floats, not proofs."""
        return {name: shape[0] for name, shape in self._conditions.items()}

    @property
    def condition_areas(self) -> dict[str, float]:
        """The length, area or volume of each of ``conditions``."""
        return {name: shape[1] for name, shape in self._conditions.items()}

    def weights_at(self, point: Any) -> Weights:
        """All weights at a point: one number for each shift, a mapping, or ``Weights``."""
        if isinstance(point, Weights) and point.positions not in (None, self.weights.positions):
            raise ValueError("point has other position weights than the region")
        if isinstance(point, Weights | Mapping):
            stated = point if isinstance(point, Weights) else Weights(None, point)
            given = stated.require_uniform("a region").shifts
            for shift in (given.keys() | self.weights.shifts.keys()) - set(self.shifts):
                held = self.weights.shifts.get(shift, 0)
                value = given.get(shift, 0 if isinstance(point, Weights) else held)
                if abs(value - held) > abs(held) / 10**12:
                    raise ValueError(
                        f"point is not in this slice, which holds the weight of shift {shift} at "
                        f"{show_number(held)}"
                    )
            point = [given.get(shift, 0) for shift in self.shifts]
        values = [point] if isinstance(point, str) or np.ndim(point) == 0 else list(point)
        if len(values) != len(self.shifts):
            raise ValueError(f"point needs one weight for each of the shifts {self.shifts}")
        moved = dict(zip(self.shifts, values, strict=True))
        return (
            self.weights.with_shifts(self.weights.shifts | moved)
            .require_numbers()
            .require_uniform("a region")
        )

    def inequalities(self) -> Any:
        """The region exactly, as a SymPy condition in the real symbols ``wbar_1``, ``wbar_2``, ....

        It is available for one shift, for short strings, and for two shifts at every length.
        """
        from psdverify.theory.inequalities import inequalities

        return inequalities(self.weights, self.shifts)

    def boundary(self) -> Any:
        """A SymPy polynomial, in factors, that is 0 on the region's boundary.

        At one length it is det C, up to a positive constant. It has other zeros too.
        """
        from psdverify.theory.inequalities import boundary

        return boundary(self.weights, self.shifts)

    def _latex(self, printer: Any) -> str:
        return str(printer._print(self.inequalities()))

    def to_json(self) -> Json:
        """The region as plain data; infinities are the strings "inf" and "-inf"."""
        return {
            "length": self.weights.length,
            "shifts": list(self.shifts),
            "fixed": {str(s): write_number(weight) for s, weight in self.weights.shifts.items()},
            "empty": self.is_empty,
            "unbounded": list(self.unbounded),
            "area": _plain(self.area),
            "area_bounds": _plain(list(self.area_bounds)),
            "inner": _plain(self.inner.tolist()),
            "outer": _plain(self.outer.tolist()),
            "conditions": {
                name: {"area": _plain(area), "vertices": _plain(vertices.tolist())}
                for name, (vertices, area) in self._conditions.items()
            },
        }

    @cached_property
    def _conditions(self) -> dict[str, tuple[Floats, float]]:
        weights = self.weights
        if weights.first_negative_position() is not None:
            return {}
        moving, pinned = classify(weights, [*self.shifts, *weights.active_shifts])
        axes = [s for s in self.shifts if s in moving + pinned]
        held = [s for s in weights.active_shifts if s in moving + pinned]
        free = [s not in axes for s in self.shifts]
        shapes = {}
        for name, vertices in condition_polytopes(weights, axes, held).items():
            scales = np.where(vertices.any(axis=0), np.abs(vertices).max(axis=0, initial=0), 1)
            shapes[name] = embed(vertices / scales, scales, [s in axes for s in self.shifts], free)
        if _has_limit(weights, [*self.shifts, *weights.active_shifts]):
            rays = 120 if len(self.shifts) < 3 else 360
            limit = _region(Weights(None, weights.shifts), self.shifts, rays, prove=False)
            shapes["every_length"] = limit.inner, limit.area
        return {name: shapes[name] for name in CONDITION_NAMES if name in shapes}

    def _title(self) -> str:
        where = "every length" if self.weights.length is None else f"length {self.weights.length}"
        which = "weights of shifts" if len(self.shifts) > 1 else "weight of shift"
        return f"Admissible {which} {', '.join(map(str, self.shifts))} at {where}"

    def _rows(self) -> dict[str, str]:
        held = [f"{s} = {show_number(weight)}" for s, weight in self.weights.shifts.items()]
        rows = {"Held fixed": "shift " + ", ".join(held)} if held else {}
        if self.is_empty:
            return rows | {"Region": "empty: no such weights are PSD"}
        low, high = self.area_bounds
        bracket = f", between {low:.6g} and {high:.6g}" if f"{low:.6g}" != f"{high:.6g}" else ""
        rows[_MEASURES[len(self.shifts) - 1]] = f"{self.area:.6g}{bracket}"
        if len(self.inner) == 0:
            return rows | {"Region": "empty or a sliver: no point of it is proved PSD"}
        for shift, values in zip(self.shifts, self.inner.T, strict=True):
            rows[f"Shift {shift}"] = f"about {values.min():.6g} to {values.max():.6g}"
        for name, area in self.condition_areas.items():
            if 0 < low < math.inf:
                rows[CONDITION_NAMES[name]] = f"{area / self.area:.1%} of the region"
        return rows

    def __str__(self) -> str:
        return "\n".join([self._title(), *(f"{k}: {v}" for k, v in self._rows().items())])

    def __repr__(self) -> str:
        size = f"{_MEASURES[len(self.shifts) - 1].lower()} {self.area:.6g}"
        return f"<Region of shifts {self.shifts}: {'empty' if self.is_empty else size}>"

    def _repr_html_(self) -> str:
        return html_table(self._title(), self._rows())


def region(
    positions: Iterable[Any] | None,
    shifts: int | Iterable[int] = (1, 2),
    fixed: Mapping[Any, Any] | None = None,
    *,
    rays: int = 360,
) -> Region:
    """The set of admissible weights of one, two or three ``shifts``.

    ``fixed`` maps other shifts to the weights at which they are held.

    ``positions`` is None for flat weights at every length. More ``rays`` bring the inner and the
    outer polytope closer.
    """
    if isinstance(shifts, str | Mapping | Set):
        raise TypeError(f"shifts must list the shifts to vary, such as (1, 3), not {shifts!r:.40}")
    listed = shifts if isinstance(shifts, Iterable) else [shifts]
    axes = tuple(whole_number(shift, "a shift") for shift in listed)
    if not 1 <= len(set(axes)) == len(axes) <= 3:
        raise ValueError(
            f"shifts must be one, two or three different shifts, not {axes!r:.40}: "
            "hold the others fixed"
        )
    weights = Weights(positions, fixed).require_numbers().require_uniform("a region")
    if both := set(axes) & weights.shifts.keys():
        raise ValueError(f"shift {min(both)} cannot both vary and be fixed")
    return _region(weights, axes, whole_number(rays, "rays", least=8, limit=MAX_RAYS))


def _region(weights: Weights, shifts: tuple[int, ...], rays: int, prove: bool = True) -> Region:
    moving, pinned = classify(weights, [*shifts, *weights.active_shifts])
    axes = [s for s in shifts if s in moving]
    if weights.first_negative_position() is not None or set(pinned) - set(shifts):
        trace, scales = Trace.empty(len(axes)), np.ones(len(axes))
    elif not axes:
        status, scales = decide_weights(weights).status, np.ones(0)
        inside, around = np.empty((int(status == "psd"), 0)), np.empty((1, 0))
        trace = Trace.empty(0) if status == "not_psd" else Trace(inside, around, np.empty((0, 1)))
    else:
        trace, scales = _traced(weights, axes, [s for s in moving if s not in axes], rays, prove)
    traced, free = [s in axes for s in shifts], [s not in moving + pinned for s in shifts]
    (inner, low), (outer, high) = (
        embed(points, scales, traced, free) for points in (trace.inside, trace.around)
    )
    halfspaces = np.zeros((len(trace.halfspaces), 1 + len(shifts)))
    halfspaces[:, [True, *traced]] = trace.halfspaces / [1, *scales]
    walls = np.eye(1 + len(shifts))[[False, *(s in pinned for s in shifts)]]
    halfspaces = np.vstack([halfspaces, walls, -walls])
    return Region(weights, shifts, inner, outer, halfspaces, (low, high))


def _traced(
    weights: Weights, axes: list[int], held: list[int], rays: int, prove: bool
) -> tuple[Trace, Floats]:
    """The slice in the body's coordinates, and the power of two that each of them stands for."""
    if len(axes + held) == 1:
        bound = margin(weights.with_shifts({axes[0]: 1}))
        if isinstance(bound.value, float):
            return Trace.interval(float(bound.lower), float(bound.upper)), np.ones(1)
    width = max(axes + held) // math.gcd(*axes, *held)
    if (weights.length or 1) * (width + 10) ** 2 * (rays if axes[1:] else 2) > MAX_REGION_WORK:
        raise ValueError(
            f"rays × length × (bandwidth + 10)² is past the limit of {MAX_REGION_WORK:.0e}: "
            "ask for fewer rays"
        )
    body = body_of(weights, axes + held)
    units = body.units[: len(axes)]
    if math.prod(max(unit, 1 / unit) for unit in units) > _LARGEST_SCALE:
        raise ValueError("this region is beyond the range of floats: shift_bound gives its extent")
    scales = np.array(units, dtype=np.float64)
    others = [weights.shifts[s] / u for s, u in zip(held, body.units[len(axes) :], strict=True)]
    if any(abs(value) >= BOX for value in others):
        return Trace.empty(len(axes)), scales

    def is_proved(point: Floats) -> bool:
        moved = weights.shifts | dict(zip(axes, point * scales, strict=True))
        return decide_weights(weights.with_shifts(moved)).status == "psd"

    trace = trace_slice(body, np.array(others, dtype=np.float64), rays, is_proved)
    if weights.length is None and prove:
        vertices = hull(trace.inside)[0]
        trace = Trace(vertices[list(map(is_proved, vertices))], trace.around, trace.halfspaces)
    return trace, scales


def _has_limit(weights: Weights, shifts: Sequence[int]) -> bool:
    """Whether the positions are flat at one length, so that every length is worth showing too."""
    if weights.length is None or max(shifts) > MAX_SYMBOL_DEGREE:
        return False
    positions = np.asarray(weights.stored_positions)
    return bool(positions[0] > 0 and (positions == positions[0]).all())


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value if math.isfinite(value) else str(value)
