"""Traces a slice of the admissible body by rays, in the body's own coordinates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.cholesky import UNIT_ROUNDOFF
from psdverify.linalg.polytopes import corners, hull, is_proved_empty
from psdverify.theory.spectrahedron import BOX, Body

_ROUND_GROWTH = 0.4


@dataclass(frozen=True)
class Trace:
    """Points inside a slice, points whose hull contains it, and half-spaces that contain it."""

    inside: Floats
    around: Floats
    halfspaces: Floats

    @classmethod
    def empty(cls, dimension: int) -> Trace:
        """A slice that is proved to hold no point."""
        nothing = np.empty((0, dimension))
        return cls(nothing, nothing, -np.eye(1, dimension + 1))

    @classmethod
    def interval(cls, lower: float, upper: float) -> Trace:
        """An interval about 0 whose half-length lies between these two."""
        ends = np.array([[-1.0], [1.0]])
        return cls(lower * ends, upper * ends, np.column_stack([[upper, upper], ends]))


def trace_slice(body: Body, held: Floats, rays: int, is_proved: Callable[[Floats], bool]) -> Trace:
    """The slice whose last coordinates are ``held``. ``is_proved`` decides a point exactly."""
    dimension, depth = len(body.units) - len(held), float(np.abs(held).max(initial=0))
    if depth < 1e-100:
        return _trace(body, np.concatenate([np.zeros(dimension), held]), dimension, rays, held)
    for precision in (1e-2, 1e-9):
        tip = _furthest_point(body, held / depth, precision)
        reach = float(np.abs(tip[dimension:]).max())
        if depth < reach * (1 - 4 * precision):
            # The tip, scaled back into the slice, has the slice's largest least eigenvalue.
            centre = np.concatenate([tip[:dimension] * depth / reach, held])
            return _trace(body, centre, dimension, rays, held)
        # The cuts round a thin slice just short of the tip hold in every other slice too.
        centre = tip * (1 - 4 * precision)
        near = _shoot_all(body, centre, dimension, min(rays, 16 * dimension))
        halfspaces = _sound_halfspaces(body, near[1], held)
        if is_proved_empty(halfspaces, BOX):
            return Trace.empty(dimension)
    # The slice at most touches the body, where only exact arithmetic can prove a point.
    points = np.vstack([tip[:dimension], near[0]])
    rounded = np.unique(np.vstack([np.round(points * grid) / grid for grid in (16, 4096)]), axis=0)
    halfspaces = np.vstack([_box(dimension), halfspaces])
    widened = halfspaces.copy()
    widened[:, 0] = np.maximum(widened[:, 0], 1e-9 - widened[:, 1:] @ centre[:dimension])
    around = corners(widened, centre[:dimension])[0]
    return Trace(rounded[[is_proved(point) for point in rounded]], around, halfspaces)


def _furthest_point(body: Body, direction: Floats, precision: float) -> Floats:
    """The point of the body whose last coordinates are the largest multiple of ``direction``."""
    dimension = len(body.units) - len(direction)
    mapping = np.eye(len(body.units), dimension + 1)
    mapping[dimension:, dimension] = direction
    linear = -np.eye(dimension + 1)[dimension]
    point, inside = body.minimise(
        mapping, linear, np.zeros(dimension + 1), lambda z: precision * z[-1], precision
    )
    tip: Floats = mapping @ point * inside
    return tip


def _trace(body: Body, centre: Floats, dimension: int, rays: int, held: Floats) -> Trace:
    points, cuts = _shoot_all(body, centre, dimension, rays)
    halfspaces = np.vstack([_box(dimension), _sound_halfspaces(body, cuts, held)])
    return Trace(points, corners(halfspaces, centre[:dimension])[0], halfspaces)


def _shoot_all(body: Body, centre: Floats, dimension: int, rays: int) -> tuple[Floats, Floats]:
    """Where rays leave the slice through ``centre``, and their cuts.

    The first are evenly spread. Later ones aim where the inner and outer outlines differ most,
    which finds the corners.
    """
    middle, held = centre[:dimension], centre[dimension:]
    directions = _even_directions(dimension, max(rays // 6, 2**dimension))
    points, cuts = np.empty((0, dimension)), np.empty((0, len(centre)))
    guesses = np.zeros(len(directions))
    while True:
        padded = np.pad(directions, ((0, 0), (0, len(held))))
        shots = (body.shoot(centre, padded[i], guesses[i]) for i in _walking_order(directions))
        ends, stops = zip(*shots, strict=True)
        points = np.vstack([points, np.array(ends)[:, :dimension]])
        cuts = np.vstack([cuts, stops])
        if dimension == 1 or len(points) >= rays:
            return points, cuts
        box = _box(dimension)
        tips, meeting = corners(np.vstack([box, _sound_halfspaces(body, cuts, held)]), middle)
        touching = np.vstack([np.broadcast_to(middle, (len(box), dimension)), points])
        gaps = np.abs(np.linalg.det(touching[meeting] - tips[:, None]))
        gaps[(meeting < len(box)).any(axis=1)] = math.inf
        count = min(math.ceil(_ROUND_GROWTH * len(points)), rays - len(points))
        widest = np.argsort(-gaps)[:count]
        directions = tips[widest] - middle
        # Each ray ends a little beyond the chord between the points on either side of it.
        shares = directions[:, None] @ np.linalg.pinv(touching[meeting[widest]] - middle)
        guesses = 1 / np.maximum(np.abs(shares).sum(axis=(1, 2)), 1)


def _even_directions(dimension: int, count: int) -> Floats:
    """The axes both ways, and about ``count`` directions in all."""
    if dimension == 1:
        return np.array([[-1.0], [1.0]])
    if dimension == 2:
        angles = np.linspace(0, 2 * np.pi, count - count % 4, endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)
    # Fibonacci's lattice on the sphere.
    steps = np.arange(count - 6)
    heights, angles = 1 - (2 * steps + 1) / len(steps), steps * np.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    spiral = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])
    return np.vstack([np.eye(3), -np.eye(3), spiral])


def _walking_order(directions: Floats) -> list[int]:
    """Puts each direction near the one before, because a ray starts from the last one's vector."""
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    if units.shape[1] == 1:
        return [0, 1]
    belts = np.floor(units[:, 2:].sum(axis=1) * math.sqrt(len(units)) / 4)
    return list(np.lexsort([np.arctan2(units[:, 1], units[:, 0]), belts]))


def _box(dimension: int) -> Floats:
    normals = np.vstack([np.eye(dimension), -np.eye(dimension)])
    return np.column_stack([np.full(2 * dimension, BOX), normals])


def _sound_halfspaces(body: Body, cuts: Floats, held: Floats) -> Floats:
    """The cuts within the slice, moved out by a bound on every rounding in them."""
    count = cuts.shape[1]
    dimension = count - len(held)
    # A cut's entries are at most 2, and an admissible point's at most BOX.
    room = count * BOX * (body.cut_error + 4 * (count + 8) * UNIT_ROUNDOFF)
    return np.column_stack([1 + cuts[:, dimension:] @ held + room, cuts[:, :dimension]])


def embed(
    points: Floats, scales: Floats, traced: Sequence[bool], free: Sequence[bool]
) -> tuple[Floats, float]:
    """The hull's vertices over all the shifts, and its measure. Other axes are free, or 0."""
    outline, measure = hull(points)
    signs = list(product((-math.inf, math.inf), repeat=sum(free)))
    copies = np.zeros((len(signs), len(outline), len(traced)))
    copies[:, :, traced] = outline * scales
    copies[:, :, free] = np.array(signs)[:, None]
    vertices = copies.reshape(-1, len(traced))
    if len(traced) == 2 and len(vertices) == 4 and any(free):
        vertices = vertices[[0, 1, 3, 2] if traced[0] else [0, 2, 3, 1]]
    if measure == 0 or sum(traced) + sum(free) < len(traced):
        return vertices, 0.0
    return vertices, math.inf if any(free) else measure * float(scales.prod())
