"""From noisy scores to a band matrix C that is PSD by construction."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from psdverify.kernels.driver import Floats

# Standard deviations, in positions. How far a word may move changes abruptly at a site.
_POSITION_WIDTH, _SHIFT_WIDTH = 5, 1
_FLOOR = 0.5  # The score that every position is granted, in units of the noise.
_INSIDE = 0.99  # Keeps C clear of the boundary, so that its entries can be rounded.
_CHUNK = 2**20


def estimate(scores: Floats, chance: Floats, default: Floats) -> Floats:
    """The band of C, with a mean of 1 on its diagonal.

    It is a mixture of the band ``default`` and of the fit to the scores. The share of the fit is
    the share of the scores' energy that shuffled labels do not reach, as in James and Stein's rule.
    """
    signal = gaussian_filter1d(scores[0], _POSITION_WIDTH)
    noise = np.sqrt(np.mean(gaussian_filter1d(chance[:, 0], _POSITION_WIDTH) ** 2))
    strength = np.maximum(signal, 0)
    if not (energy := np.mean(strength**2)) > noise**2 or energy < 1e-20:
        return default
    noise = max(noise, 1e-6 * strength.max())
    positions = np.sqrt(strength + _FLOOR * noise)
    roots = np.sqrt(positions / positions.mean())
    fit = _correlations(gaussian_filter1d(scores, _SHIFT_WIDTH) / noise)
    for shift, row in enumerate(fit):
        row *= roots * np.roll(roots, -shift)
    share = 1 - noise**2 / energy
    mixed: Floats = share * fit + (1 - share) * default
    return mixed


def _correlations(scores: Floats) -> Floats:
    """A PSD band with 1 on its diagonal, from scores in units of their noise.

    Each window of S + 1 positions gives a small correlation matrix, and the band is their mean.
    """
    size, length = scores.shape
    padded = np.pad(scores, ((0, 0), (size - 1, size - 1)))
    total = np.zeros_like(padded)
    steps = np.arange(size)
    shifts, firsts = np.abs(steps[:, None] - steps), np.minimum.outer(steps, steps)
    windows = np.arange(length + size - 1)
    for starts in np.array_split(windows, -(-len(windows) * size**2 // _CHUNK)):
        places = starts[:, None, None] + firsts
        values, vectors = np.linalg.eigh(padded[shifts, places])
        blocks = (vectors * np.maximum(values, 0)[:, None]) @ vectors.transpose(0, 2, 1)
        blocks += (1 + np.eye(size)) / 2  # Where noise is all there is, a correlation of a half.
        scales = np.sqrt(np.diagonal(blocks, axis1=1, axis2=2))
        np.add.at(total, (shifts, places), blocks / (scales[:, :, None] * scales[:, None]))
    band: Floats = total[:, size - 1 : size - 1 + length] / size
    band[1:] *= _INSIDE / 2  # Each entry off the diagonal was added from both sides.
    band[steps[:, None] + np.arange(length) >= length] = 0
    return band
