"""``learn_weights``: scores from the labels, a matrix from the scores, and then the proof."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from psdverify import profiles
from psdverify.kernels.algebra import Kernel, Mapped, _Composed, require_kernel
from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import Inputs, as_inputs
from psdverify.kernels.parameters import read_flag
from psdverify.learning.estimate import estimate
from psdverify.learning.labels import Task, label_columns
from psdverify.learning.scores import Learnable, alignment_scores, pair_shares
from psdverify.numbers import whole_number
from psdverify.runtime import one_blas_thread
from psdverify.theory.repair import repair
from psdverify.theory.weights import Weights

MAX_SHIFT = 100
_DECIMALS = 4


def learn_weights(
    kernel: Kernel,
    X: Iterable[Any],
    y: Any,
    max_shift: int = 5,
    *,
    sample_weight: Any = None,
    task: Task = "auto",
    by_position: bool | None = None,
) -> Weights:
    """Position and shift weights that fit the labels ``y`` of the strings ``X``, proved PSD.

    ``kernel`` is a ``WeightedDegree`` or a ``Shifted``, or is built from one, as by
    ``normalized()``. Its own weights play no part. The position weights have a mean of 1. The less
    the labels say, the nearer the result is to flat positions with ``profiles.raetsch(max_shift)``.

    With ``by_position=True`` each shift up to ``max_shift`` gets a weight for each position, and
    with False one weight, as in the paper. The default is True if all strings have one length.
    Otherwise they are seldom aligned at a site, and so many weights would only fit noise.

    ``y`` holds classes, or measurements if some are not whole numbers. ``task="classes"`` or
    ``"regression"`` says which. Pass training data only: ``psdverify.sklearn.LearnedWeights``
    sees to that in cross-validation.
    """
    whole_number(max_shift, "max_shift", least=0, limit=MAX_SHIFT)
    path, inputs = learnable_path(kernel), Inputs(as_inputs(X, "X"))
    kept, labels = label_columns(y, len(inputs), sample_weight, task)
    part: Any = kernel._checked()
    for name in path:
        inputs = part._images(inputs) if isinstance(part, Mapped) else inputs
        part = getattr(part, name)
    if by_position is not None:
        by_position = read_flag(by_position, "by_position")
    with one_blas_thread():
        scores, chance = alignment_scores(part, inputs, kept, labels, max_shift)
        shares = pair_shares(part, inputs, kept)
        band = estimate(scores / shares, chance / shares, _default_band(*scores.shape))
    if by_position is None:
        by_position = len({len(inputs[index]) for index in kept}) == 1
    # Whatever the floats did, repair returns only weights that it has proved.
    return repair(_as_weights(band, by_position), tolerance=1e-3)


def learnable_path(kernel: Kernel) -> list[str]:
    """The names of the parameters that lead to the one part whose weights can be learned."""
    parts = {"": require_kernel(kernel)} | kernel.get_params()
    names = [name for name, part in parts.items() if isinstance(part, Learnable)]
    if len(names) != 1:
        raise ValueError(
            "weights are learned for a kernel that holds exactly one WeightedDegree or Shifted, "
            f"and {kernel!r:.80} holds {len(names)}"
        )
    path = names[0].split("__") if names[0] else []
    for depth in range(len(path)):
        if not isinstance(outer := parts["__".join(path[:depth])], _Composed):
            raise ValueError(
                f"weights cannot be learned inside a {type(outer).__name__}: only inside sums, "
                "products, powers, normalized() and on()"
            )
    return path


def _default_band(size: int, length: int) -> Floats:
    """Flat positions with Rätsch's shift weights, which are PSD for any number of shifts."""
    shifts = profiles.raetsch(size).values()
    return np.outer(np.array([1, *shifts], float)[:size], np.ones(length))


def _as_weights(band: Floats, by_position: bool) -> Weights:
    positions = np.maximum(band[0].round(_DECIMALS), 10.0**-_DECIMALS)
    shifts = {}
    for shift in range(1, len(band)):
        entries, own = band[shift, :-shift], positions[:-shift]
        weight = entries / own if by_position else entries.sum() / own.sum()
        shifts[shift] = weight.round(_DECIMALS)
    return Weights(positions, shifts)
