"""Tells a defect of the formula from noise in its values.

Noise has four witnesses: the digits of the values, the stairs that they make as the inputs move,
their disagreement when they are computed again in another way, and crowds of small eigenvalues.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from psdverify.linalg.matrix.verdict import verify_matrix
from psdverify.search.blackbox import BlackBox, KernelError, Values
from psdverify.search.chopping import chopping
from psdverify.search.digits import COARSEST, DOUBLE, SINGLE, Digits, holds_floats
from psdverify.search.domain import Domain
from psdverify.search.forms import (
    Floats,
    Noise,
    exact_form,
    strength,
    whole_coefficients,
    worst_direction,
)
from psdverify.search.moving import widened
from psdverify.search.probes import Prober, random_path
from psdverify.search.survey import LOUDEST, surveyed_noise

_SAFETY = 4  # The noise in a value is the sum of several roundings.
_ONE_PROBE = 1500  # About as many values as the stairs of one pair take.
_RANDOM = 1e-6  # Sums on several threads may differ from call to call, but by less than this.
_LOPSIDED = 1e-3  # Where noise cannot be measured, a smaller asymmetry is taken for it.


@dataclass(frozen=True)
class Refutation:
    """Points with their values, and coefficients; these are empty for an asymmetric pair."""

    points: list[Any]
    values: Values
    coefficients: list[int]
    form: Fraction
    #: None if the values are exact.
    noise: Noise | None


class Judge:
    """Learns a kernel's noise during one search, and rules on candidate witnesses."""

    def __init__(
        self, box: BlackBox, domain: Domain, points: list[Any], stated: float | None, rng: Random
    ) -> None:
        """``points`` are a first sample. A kernel that is random on them raises."""
        self._box, self._domain, self._stated, self._rng = box, domain, stated, rng
        self.first = box.full(points)
        self.digits = Digits(domain.continuous)
        self.digits.read(box.latest)
        floats = self.first.astype(np.float64)
        sizes = np.abs(floats)
        own = sizes.diagonal() if sizes.diagonal().any() else sizes
        own = own[own > 0] if own.any() else np.zeros(1)
        self.median = float(np.median(own))
        # A value far below this may be what a cancellation left. Probes can afford a lower bar.
        self._typical = float(np.quantile(own, 0.1 if domain.continuous else 0.5, method="lower"))
        self._range = float(np.ptp(floats) / (sizes.max() or 1))
        self._prober = Prober(box, domain, self._typical, rng)
        self._disagreement = self._crowding = 0.0
        self._mostly_changed = False
        # Whole numbers and fractions that come from real inputs have been rounded somewhere.
        self._through_floats = domain.continuous
        #: How many candidates were dropped because their own values changed grossly.
        self.dropped = 0
        self._check_repeatable(points)
        self._holds_up(points, self.first)

    @property
    def exact(self) -> bool:
        """Whether the values are free of noise."""
        if self._stated is not None:
            return self._box.exact and self._stated == 0
        return self._box.exact and not self._through_floats

    def level(self, share: float, cause: str = "") -> Noise:
        """Noise that is this share of each value, and of a typical one."""
        return Noise(share, share * self._typical, cause)

    def evident_noise(self, floor: float = DOUBLE) -> Noise:
        """The noise that the kernel has shown so far."""
        found = [self.level(floor, "rounding in double precision")]
        if self._stated is not None:
            found.append(self.level(self._stated, "the stated noise"))
        elif not self.exact:
            found += [
                self.level(_SAFETY * self._prober.level, "values that jump as the inputs move"),
                self.level(_SAFETY * self._disagreement, "values that should agree and do not"),
                self.level(self._crowding, "small eigenvalues of both signs"),
                *(noise.times(self._box.terms) for noise in self.digits.roundings()),
            ]
        return self._worst(found)

    def noise(self, floor: float = DOUBLE) -> Noise:
        """``evident_noise``, and any that cannot be ruled out."""
        evident = self.evident_noise(floor)
        if self._is_measured():
            return evident
        return self._worst([evident, self.level(SINGLE, "what single precision would cause")])

    def is_broken(self) -> bool:
        """Whether the values overflow or lose nearly all their digits, and so refute nothing."""
        wraps = self.digits.may_wrap(self._box.integer_limit)
        gross = self._mostly_changed or self._prober.level > COARSEST
        return self._stated is None and (wraps or gross)

    def is_coarse(self) -> bool:
        """Whether the values may be rounded more coarsely than the estimate allows for."""
        if self._stated is not None or self.exact:
            return False
        return self._prober.coarse or self.noise().at(self.median) > 1e-4 * self.median

    def asymmetry(self, points: Sequence[Any], values: Values) -> Refutation | None:
        """A pair on which k(x, y) ≠ k(y, x) beyond the noise. A lesser gap counts as noise."""
        gaps = self.gaps(values, values.T)
        i, j = divmod(int(gaps.argmax()), len(gaps))
        gap, negligible = float(gaps[i, j]), max(DOUBLE, 2 * self._disagreement)
        if values[i, j] == values[j, i] or (gap <= negligible and not self.exact):
            return None
        pair, block = [points[i], points[j]], values[np.ix_([i, j], [i, j])]
        floats, form = block.astype(np.float64), -abs(Fraction(block[0, 1]) - Fraction(block[1, 0]))
        holds_up = self._holds_up(pair, block)
        self.probe(pair, floats, far=gap < 4 * COARSEST)
        if not holds_up or self.is_broken():
            return None
        if self.exact:
            return Refutation(pair, block, [], form, None)
        noise = self.noise()
        if -form > 2 * noise.roots(floats).prod() and (gap > _LOPSIDED or self._is_measured()):
            return Refutation(pair, block, [], form, noise)
        self._disagreement = max(self._disagreement, gap)
        return None

    def confirm(self, points: list[Any], earlier: Values | None = None) -> Refutation | None:
        """Evaluate the points afresh, measure the noise about them, and rule.

        ``earlier`` are their values in a larger sample, which a Gram function may round otherwise.
        """
        values = self._box.full(points)
        self.digits.read(self._box.latest)
        if lopsided := self.asymmetry(points, values):
            return lopsided
        holds_up, floats = self._holds_up(points, values), values.astype(np.float64)
        gross = worst_direction(floats, Noise(COARSEST, COARSEST * self.median, ""))[1] > 1
        self.probe(points, floats, far=not gross)
        if not holds_up or self.is_broken():
            return None
        self._survey(points, floats)
        noise = self.noise()
        coefficients = whole_coefficients(floats, noise)
        if self.exact:
            return refutation(points, values, coefficients or exact_coefficients(values), None)
        if coefficients and self._survives_moving(points, floats, coefficients, noise):
            return refutation(points, values, coefficients, noise)
        if earlier is not None and not self._agree(floats, earlier):
            self.dropped += 1
        return None

    def probe(self, points: Sequence[Any], values: Floats, far: bool) -> None:
        """Look for stairs about these points; on long paths too if ``far``."""
        if self.exact or self._stated is not None:
            return
        own, roots = values.diagonal(), self.level(1.0).roots(values)
        low, high = int(own.argmin()), int(own.argmax())
        # Cancellation shows most between close inputs, and not between every two of them.
        rows, columns = np.triu_indices(len(points), 1)
        alike = np.abs(values / roots / roots[:, None])[rows, columns]
        close = [(rows[n], columns[n]) for n in np.argsort(-alike, kind="stable")[:5]]
        pairs = dict.fromkeys([*close[:1], (low, low), (low, high), *close[1:], (high, high)])
        kept = 2 * self._box.budget.left // 3
        for i, j in pairs:
            self._prober.probe(points[i], points[j], far)
            if self._box.budget.left < max(kept, _ONE_PROBE):
                break

    def _is_measured(self) -> bool:
        """Whether noise as fine as that of single precision would have shown."""
        if self.exact or self._stated is not None or self._domain.continuous:
            return True
        return (self._domain.all_floats and self._prober.followed) or self.digits.are_accurate()

    def _check_repeatable(self, points: Sequence[Any]) -> None:
        first, again = self.first, self._box.full(points)
        gaps = self.gaps(first, again)
        i, j = divmod(int(gaps.argmax()), len(gaps))
        if gaps[i, j] > max(_RANDOM, self._stated or 0):
            raise KernelError(
                f"the kernel is random: on {self._box.name(points[i], points[j])} it returned "
                f"{first[i, j]} and then {again[i, j]}. Draw its random numbers once, outside it"
            )
        self._agree(first, again)

    def _holds_up(self, points: list[Any], values: Values) -> bool:
        """Whether the values stay much the same under another rounding, and with wider numbers."""
        if self._stated is not None:
            return True
        if self._box.exact:
            self._through_floats |= any(map(holds_floats, values.flat))
        again = []
        with suppress(KernelError), chopping():
            again.append(self._box.full(points))
        wide = list(map(widened, points))
        if any(x is not y for x, y in zip(wide, points, strict=True)):
            with suppress(KernelError), self._box.unrecorded():
                again.append(self._box.full(wide))
        agreed = [self._agree(values, other) for other in again]
        self.dropped += not all(agreed)
        return all(agreed)

    def _agree(self, values: Values, others: Values) -> bool:
        """Whether two computations differ by no more than rounding, which is then remembered.

        A few gross gaps may be ties at a threshold of the formula, so they spoil these values
        alone. Many of them spoil all the values.
        """
        gaps = self.gaps(values, others)
        gross = gaps > COARSEST
        self._through_floats |= bool(gaps[~gross].any())
        self._disagreement = max(self._disagreement, float(gaps[~gross].max(initial=0)))
        telling = np.count_nonzero(values) if self._domain.continuous else values.size
        self._mostly_changed |= len(values) >= 8 and bool(gross.sum() > telling / 4)
        return not gross.any()

    def _survey(self, points: list[Any], values: Floats) -> None:
        """Before a slight defect on a discrete domain is believed, look for noise in spectra."""
        if self._domain.continuous or self.exact or self._stated is not None:
            return
        limit = LOUDEST * self._range
        if self.digits.are_small_counts() or worst_direction(values, self.level(limit))[1] > 1:
            return
        found = surveyed_noise(self._box, self._domain, points, self.level(1.0), limit, self._rng)
        self._crowding = max(self._crowding, found)

    def _survives_moving(
        self, points: list[Any], values: Floats, coefficients: list[int], noise: Noise
    ) -> bool:
        """A defect stays when the points move slightly and the coefficients do not."""
        if not self._domain.movable or self._stated is not None:
            return True
        vector = np.array(coefficients, dtype=np.float64)
        before = strength(values, vector, noise)
        # Stairs can grow without bound as two inputs meet, so a noisy kernel must bear more.
        step = float(np.clip(_SAFETY * self._prober.level, 1e-7, 1e-3))
        affordable = min(self._box.budget.left // 2, 6000) // len(points) ** 2
        for _ in range(np.clip(affordable, 1, 8)):
            path = random_path(self._domain, self._rng)
            try:
                moved = self._box.gram([path(point, step) for point in points]).astype(np.float64)
            except KernelError:
                return not (self._domain.continuous or self._prober.followed)
            if not before / 2 < strength(moved, vector, noise) < before * 2:
                self.dropped += self.gaps(values, moved).max() > COARSEST
                return False
        return True

    def _worst(self, found: list[Noise]) -> Noise:
        return Noise(
            max(noise.relative for noise in found),
            max(noise.absolute for noise in found),
            max(found, key=lambda noise: noise.at(self.median)).cause,
        )

    def gaps(self, values: Values, others: Values) -> Floats:
        """The differences, as shares of the values about them."""
        floats = values.astype(np.float64)
        roots = self.level(1.0).roots(floats)
        sizes = np.maximum(roots * roots[:, None], np.abs(floats))
        gaps: Floats = np.abs((values - others).astype(np.float64)) / sizes
        return gaps


def exact_coefficients(values: Values) -> list[int]:
    """Integers with a negative form on an exact matrix, however slight; none if it is PSD."""
    if (witness := verify_matrix(values).witness) is None:
        return []
    found = dict(zip(witness.inputs, witness.coefficients, strict=True))
    return [int(found.get(row, 0)) for row in range(len(values))]


def refutation(
    points: list[Any], values: Values, coefficients: list[int], noise: Noise | None
) -> Refutation | None:
    """The points that the coefficients use, if their form is negative in exact arithmetic."""
    used = [index for index, coefficient in enumerate(coefficients) if coefficient]
    block, kept = values[np.ix_(used, used)], [coefficients[index] for index in used]
    form = exact_form(block, kept)
    return Refutation([points[i] for i in used], block, kept, form, noise) if form < 0 else None
