"""Tells a defect of the formula from noise in its values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from psdverify.search.blackbox import BlackBox, KernelError, Values
from psdverify.search.digits import (
    COARSEST,
    SINGLE,
    hidden_rounding,
    is_accurate,
    is_counted,
    rounding,
)
from psdverify.search.domain import Domain
from psdverify.search.forms import (
    Floats,
    Noise,
    exact_form,
    strength,
    whole_coefficients,
    worst_direction,
)
from psdverify.search.probes import Prober, random_path
from psdverify.search.survey import LOUDEST, surveyed_noise

#: The error of a long computation in double precision.
DOUBLE = 1e-12

_SAFETY = 4  # The noise in a value is the sum of several stairs.
_UNPROBED = 1e-10  # Data has zeros and ties, which no move disturbs.
_RANDOM = 1e-6  # Sums on several threads may differ from call to call, but by less than this.
_LOPSIDED = 1e-3  # Where noise cannot be measured, a smaller asymmetry is taken for it.
_FIXED_POINT = 2000  # Larger whole floats may be rounded, as in round(1e4 * k).
_REMEMBERED = 2000


@dataclass(frozen=True)
class Refutation:
    """Points with their values, and coefficients; these are empty for an asymmetric pair."""

    points: list[Any]
    values: Values
    coefficients: list[int]
    form: Fraction
    noise: Noise | None


class Judge:
    """Learns a kernel's noise during one search, and rules on candidate witnesses."""

    def __init__(
        self, box: BlackBox, domain: Domain, first: Values, stated: float | None, rng: Random
    ) -> None:
        self._box, self._domain, self._stated, self._rng = box, domain, stated, rng
        sizes = np.abs(first.astype(np.float64))
        own = sizes.diagonal() if sizes.diagonal().any() else sizes
        own = own[own > 0] if own.any() else np.zeros(1)
        self.median = float(np.median(own))
        # A value far below this may be what a cancellation left. Probes can afford a lower bar.
        self._typical = float(np.quantile(own, 0.1 if domain.continuous else 0.5, method="lower"))
        self._prober = Prober(box, domain, self._typical, self.median)
        self._seen = np.empty(0)
        self._disagreement = self._crowding = 0.0
        self._follows_moves = False
        self._range = float(np.ptp(first.astype(np.float64)) / (sizes.max() or 1))
        self.remember(first.astype(np.float64))

    def level(self, share: float, cause: str = "") -> Noise:
        """Noise that is this share of each value, and of a typical one."""
        return Noise(share, share * self._typical, cause)

    def remember(self, values: Floats) -> None:
        """Keep some values, whose digits will be read."""
        if len(self._seen) < _REMEMBERED:
            self._seen = np.union1d(self._seen, np.abs(values))

    def evident_noise(self, values: Floats) -> Noise:
        """The noise that the kernel has shown so far, in these values and in earlier ones."""
        found = [self.level(DOUBLE, "rounding in double precision")]
        if self._stated is not None:
            found.append(self.level(self._stated, "the stated noise"))
        elif not self._box.exact:
            distinct, continuous = self._distinct(values), self._domain.continuous
            traces = hidden_rounding(distinct) if continuous or not is_accurate(distinct) else None
            found += [
                self.level(_SAFETY * self._prober.level, "values that jump as the inputs move"),
                self.level(_SAFETY * self._disagreement, "values that should agree and do not"),
                self.level(self._crowding, "small eigenvalues of both signs"),
                self.level(_SAFETY * self._box.epsilon, "a short floating-point type"),
                *filter(None, [rounding(distinct, continuous), traces]),
            ]
        return self._worst(found)

    def noise(self, values: Floats) -> Noise:
        """``evident_noise``, and single precision unless there is a way to rule that out."""
        evident = self.evident_noise(values)
        trusted = self._box.exact or self._stated is not None or self._domain.continuous
        if trusted or is_accurate(self._distinct(values)):
            return evident
        if self._follows_moves:
            return self._worst([evident, self.level(_UNPROBED, "what moving the data may miss")])
        return self._worst([evident, self.level(SINGLE, "what single precision would cause")])

    def check_repeatable(self, points: Sequence[Any], values: Values) -> None:
        """Raise if the kernel gives other values on the same inputs."""
        again = self._box.full(points)
        gap, i, j = self._largest_gap(values, again)
        if gap > max(_RANDOM, self._stated or 0):
            raise KernelError(
                f"the kernel is random: on {self._box.name(points[i], points[j])} it returned "
                f"{values[i, j]} and then {again[i, j]}. Draw its random numbers once, outside it"
            )
        self._disagreement = max(self._disagreement, gap)

    def try_moving(self, points: Sequence[Any], values: Values) -> None:
        """Data has measurable noise if values follow a move by less than single precision can."""
        if self._domain.all_floats and self._can_move():
            path = random_path(self._domain, self._rng)
            with suppress(KernelError):
                moves = (self._box.full([path(x, step) for x in points]) for step in (1e-10, 1e-7))
                gaps = (self._largest_gap(values, moved)[0] for moved in moves)
                self._follows_moves = any(1e-15 < gap < SINGLE / 16 for gap in gaps)

    def is_coarse(self, values: Floats) -> bool:
        """Whether these values may be rounded more coarsely than the estimate allows for."""
        if self._stated is not None:
            return False
        if self._box.exact:  # Perhaps fixed point, as in int(1000 * k).
            return self._domain.continuous and is_counted(values) and self.median * COARSEST > 1
        return self._prober.coarse or self.noise(values).at(self.median) > 1e-4 * self.median

    def asymmetry(self, points: Sequence[Any], values: Values) -> Refutation | None:
        """A pair on which k(x, y) ≠ k(y, x) beyond the noise. A lesser gap counts as noise."""
        gap, i, j = self._largest_gap(values, values.T)
        if values[i, j] == values[j, i] or (gap < DOUBLE and not self._box.exact):
            return None
        pair, block, noise = [points[i], points[j]], values[np.ix_([i, j], [i, j])], None
        if not self._box.exact:
            floats = block.astype(np.float64)
            if gap <= 2 * self._disagreement:
                return None
            self._measure(pair, floats, far=gap < 4 * COARSEST)
            noise = self.noise(floats)
            measured = self._domain.continuous or self._stated is not None
            if abs(floats[0, 1] - floats[1, 0]) <= 2 * noise.roots(floats).prod() or not (
                measured or gap > _LOPSIDED or is_accurate(self._distinct(floats))
            ):
                self._disagreement = gap
                return None
        return Refutation(
            pair, block, [], -abs(Fraction(block[0, 1]) - Fraction(block[1, 0])), noise
        )

    def confirm(self, points: list[Any]) -> Refutation | None:
        """Evaluate the points afresh, measure the noise about them, and rule."""
        values = self._box.full(points)
        if lopsided := self.asymmetry(points, values):
            return lopsided
        floats = values.astype(np.float64)
        gross = worst_direction(floats, Noise(COARSEST, COARSEST * self.median, ""))[1] > 1
        self._measure(points, floats, far=not gross)
        self._survey(points, floats)
        noise = self.noise(floats)
        coefficients = whole_coefficients(floats, noise)
        if not coefficients or not self._survives_moving(points, floats, coefficients, noise):
            return None
        return refutation(points, values, coefficients, None if self._box.exact else noise)

    def _can_move(self) -> bool:
        return self._domain.movable and not self._box.exact and self._stated is None

    def _measure(self, points: Sequence[Any], values: Floats, far: bool) -> None:
        if self._box.exact or self._stated is not None:
            return
        own, roots = values.diagonal(), self.level(1.0).roots(values)
        alike = np.abs(values / roots / roots[:, None])
        np.fill_diagonal(alike, -1)
        low, high, size = int(own.argmin()), int(own.argmax()), len(points)
        pairs = [divmod(int(alike.argmax()), size), (low, low), (high, high), (low, high)]
        pairs += [divmod(self._rng.randrange(size * size), size) for _ in range(3)]
        affordable = 2 + self._box.budget.left // (4000 if far else 100)
        chosen = [(points[i], points[j]) for i, j in pairs[:affordable]]
        # Cancellation shows most between close inputs, and not between every two of them.
        ranked = np.argsort(-alike, axis=None, kind="stable")[:12].tolist()
        close = [(points[i], points[j]) for i, j in (divmod(n, size) for n in ranked) if i < j]
        stretched = [*close, *chosen[1:4]][: 1 + self._box.budget.left // 600]
        self._prober.stretch(stretched, DOUBLE / _SAFETY, self._rng)
        if self._can_move():
            self._prober.probe(chosen, DOUBLE / _SAFETY, self._rng, far)

    def _survey(self, points: list[Any], values: Floats) -> None:
        """Before a slight defect on a discrete domain is believed, look for noise in spectra."""
        if self._domain.continuous or self._box.exact or self._stated is not None:
            return
        limit, distinct = LOUDEST * self._range, self._distinct(values)
        small_counts = is_counted(distinct) and distinct.max(initial=0) < _FIXED_POINT
        if small_counts or worst_direction(values, self.level(limit))[1] > 1:
            return
        found = surveyed_noise(self._box, self._domain, points, self.level(1.0), limit, self._rng)
        self._crowding = max(self._crowding, found)

    def _survives_moving(
        self, points: list[Any], values: Floats, coefficients: list[int], noise: Noise
    ) -> bool:
        """A defect stays when the points move slightly and the coefficients do not."""
        if not self._can_move():
            return True
        vector = np.array(coefficients, dtype=np.float64)
        before = strength(values, vector, noise)
        for _ in range(max(1, min(8, min(self._box.budget.left // 2, 6000) // len(points) ** 2))):
            path = random_path(self._domain, self._rng)
            try:
                moved = self._box.gram([path(point, 1e-7) for point in points])
            except KernelError:
                return not (self._domain.continuous or self._follows_moves)
            if not before / 2 < strength(moved.astype(np.float64), vector, noise) < before * 2:
                return False
        return True

    def _distinct(self, values: Floats) -> Floats:
        distinct = np.union1d(self._seen, np.abs(values))
        return distinct[distinct > 0]

    def _worst(self, found: list[Noise]) -> Noise:
        return Noise(
            max(noise.relative for noise in found),
            max(noise.absolute for noise in found),
            max(found, key=lambda noise: noise.at(self.median)).cause,
        )

    def _largest_gap(self, values: Values, others: Values) -> tuple[float, int, int]:
        """The largest difference, as a share of the values about it, and where it is."""
        floats = values.astype(np.float64)
        roots = self.level(1.0).roots(floats)
        sizes = np.maximum(roots * roots[:, None], np.abs(floats))
        gaps = np.abs((values - others).astype(np.float64)) / sizes
        i, j = divmod(int(gaps.argmax()), len(values))
        return float(gaps[i, j]), i, j


def refutation(
    points: list[Any], values: Values, coefficients: list[int], noise: Noise | None
) -> Refutation | None:
    """The points that the coefficients use, if their form is negative in exact arithmetic."""
    used = [index for index, coefficient in enumerate(coefficients) if coefficient]
    block, kept = values[np.ix_(used, used)], [coefficients[index] for index in used]
    form = exact_form(block, kept)
    return Refutation([points[i] for i in used], block, kept, form, noise) if form < 0 else None
