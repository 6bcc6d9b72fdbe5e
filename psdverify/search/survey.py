"""Estimates noise from spectra, for inputs that cannot be moved smoothly.

Where a Gram matrix is nearly singular, noise leaves a crowd of small eigenvalues with both signs.
A slight defect leaves a few negative ones instead, and a gross one is too large for noise.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain, count
from random import Random
from typing import Any

import numpy as np

from psdverify.search.blackbox import BlackBox
from psdverify.search.domain import Domain
from psdverify.search.forms import Floats, Noise

#: The largest error that a crowd can stand for, as a share of the range of the values.
LOUDEST = 4e-3

_SIZE, _LEAST_SIZE = 72, 52


def surveyed_noise(
    box: BlackBox, domain: Domain, witness: list[Any], unit: Noise, limit: float, rng: Random
) -> float:
    """The error, in units of ``unit`` and below ``limit``, that samples about a witness show."""
    levels = (
        _crowd(box.gram(points).astype(np.float64), unit)
        for points in _samples(box, domain, witness, rng)
    )
    return max((level for level in levels if level <= limit), default=0.0)


def _samples(box: BlackBox, domain: Domain, witness: list[Any], rng: Random) -> Iterator[list[Any]]:
    size = _SIZE if box.budget.left > 30_000 else _LEAST_SIZE
    drawn = (domain.draw(rng) for _ in count())
    close = (domain.mutate(rng.choice(witness), rng) for _ in count())
    yield domain.some(size, rng)
    yield domain.distinct(chain(witness[:size], close), min(len(witness), size // 2) + size)
    others = domain.distinct(chain.from_iterable(zip(drawn, close, strict=False)), 6 * size)
    closeness = box.similarity(witness[0], others)
    yield [others[i] for i in np.argsort(np.negative(closeness), kind="stable")[:size]]


def _crowd(values: Floats, unit: Noise) -> float:
    """The error of an entry that would cause the crowd of eigenvalues about 0; 0 without one."""
    roots = unit.roots(values)
    spectrum = np.linalg.eigvalsh(values / roots / roots[:, None])
    spectrum = spectrum[np.abs(spectrum) > 1e-12]  # Equal rows give zeros whatever the noise.
    edge = -float(spectrum.min(initial=0))
    negative = (spectrum < 0).sum()
    # A defect may have a tail of negative eigenvalues too, but it falls off, and has no mirror.
    flat = (spectrum <= -edge / 8).sum() >= max(3, len(spectrum) / 14)
    positive = (spectrum <= 2 * edge).sum() - negative
    # A wide gap above the crowd marks a null space, where noise may well be lopsided.
    apart = (
        min(negative, positive) >= 3 and not ((spectrum > 3 * edge) & (spectrum < 30 * edge)).any()
    )
    if not (apart or (flat and positive >= 0.7 * negative)):
        return 0.0
    # Independent errors of size σ spread n eigenvalues over ±2σ√n; allow 8σ.
    return 4 * edge / math.sqrt(len(spectrum))
