"""Convex polytopes in at most three dimensions.

A half-space is a row (b, a₁, ..., a_d), and holds the points y with b + a·y ≥ 0.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Floats, Integers


def hull(points: Floats) -> tuple[Floats, float]:
    """Those of the points that are vertices, anticlockwise in a plane, and the hull's volume."""
    from scipy.spatial import ConvexHull

    count, dimension = points.shape
    if count == 0 or dimension == 0:
        return points[:1], float(count > 0)
    centred = points - points.mean(axis=0)
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    rank = int((sizes > 1e-14 * np.sqrt(count) * np.abs(points).max()).sum())
    if rank == 0:
        return points[:1], 0.0
    if rank == 1:
        along = centred @ (axes[0] * np.sign(axes[0, np.abs(axes[0]).argmax()]))
        ends = points[[along.argmin(), along.argmax()]]
        return ends, float(np.ptp(points)) if dimension == 1 else 0.0
    # Qhull's tolerances suit a round body, so a thin one is stretched first.
    found = ConvexHull(centred @ axes[:rank].T / sizes[:rank])
    if rank < dimension:
        return points[found.vertices], 0.0
    order = found.vertices if np.linalg.det(axes) > 0 else found.vertices[::-1]
    return points[order], float(found.volume * sizes.prod())


def corners(halfspaces: Floats, centre: Floats) -> tuple[Floats, Integers]:
    """Points whose hull contains a bounded intersection of half-spaces with ``centre`` inside.

    Also gives, for each point, the half-spaces that meet there.
    """
    from scipy.spatial import ConvexHull

    heights = halfspaces[:, 0] + halfspaces[:, 1:] @ centre
    polar = -halfspaces[:, 1:] / heights[:, None]
    if len(centre) == 1:
        meeting = np.array([[polar.argmin()], [polar.argmax()]])
        offsets = 1 / polar[meeting[:, 0]]
    else:
        found = ConvexHull(polar, qhull_options="Qt Q12")
        meeting, offsets = found.simplices, found.equations[:, :-1] / -found.equations[:, -1:]
    # Each point is moved out past all its planes. The normals of these groups of planes cover
    # every direction, so that containment does not depend on how accurate Qhull's planes are.
    terms = polar[meeting] * offsets[:, None]
    reached = (terms.sum(axis=2) - 1e-14 * np.abs(terms).sum(axis=2)).min(axis=1)
    return centre + offsets / reached[:, None], meeting


def is_proved_empty(halfspaces: Floats, box: float) -> bool:
    """Whether a sum of the half-spaces, taken exactly, excludes every y with all |yₛ| ≤ ``box``."""
    from scipy.optimize import linprog

    count, columns = halfspaces.shape
    balance = np.vstack([np.ones(count), halfspaces[:, 1:].T])
    shares = linprog(halfspaces[:, 0], A_eq=balance, b_eq=np.eye(columns)[0]).x
    if shares is None:
        return False
    used = np.flatnonzero(shares > 0)
    offset, *normal = (
        Fraction(sum(Fraction(shares[row]) * Fraction(column[row]) for row in used))
        for column in halfspaces.T
    )
    return bool(offset + Fraction(box) * sum(abs(entry) for entry in normal) < 0)
