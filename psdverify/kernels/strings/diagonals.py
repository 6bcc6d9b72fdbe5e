"""The coefficient matrix C in floats, one diagonal at a time, as the compiled loops take it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats
from psdverify.kernels.parameters import as_floats
from psdverify.theory.weights import Weights


class Diagonals(NamedTuple):
    """C[i, i + ``shifts[k]``] is ``factors[k]`` times ``profiles[rows[k], i]``, counting i from 0.

    The first shift is 0. Shifts with one weight share the first profile, the position weights.
    """

    shifts: NDArray[np.int64]
    factors: Floats
    rows: NDArray[np.int64]
    profiles: Floats

    def band(self) -> Floats:
        """``[i, k]``: C[i, i + ``shifts[k]``]."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.ascontiguousarray(self.profiles[self.rows].T * self.factors)


def float_diagonals(weights: Weights, longest: int) -> Diagonals:
    """The diagonals that strings of this length reach. Profiles cover all the position weights."""
    positions = np.ones(longest)
    if weights.length is not None:
        positions = _rounded(weights.stored_positions, "positions")
    shifts = {0: 1} | {s: w for s, w in weights.stored_shifts.items() if s < longest}
    factors, rows, profiles = [], [], [positions]
    for shift, weight in shifts.items():
        by_position = isinstance(weight, tuple | np.ndarray)
        factors.append(1 if by_position else weight)
        rows.append(len(profiles) if by_position else 0)
        if by_position:
            with np.errstate(over="ignore"):
                profiles.append(positions * np.append(_rounded(weight, "shifts"), np.zeros(shift)))
    return Diagonals(
        np.array(list(shifts)), as_floats(factors, "shifts"), np.array(rows), np.array(profiles)
    )


def _rounded(stored: Any, name: str) -> Floats:
    if isinstance(stored, np.ndarray):
        return stored
    if hasattr(stored, "split") and not stored.is_symbolic:
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(*stored.split))
    return as_floats(stored, name)
