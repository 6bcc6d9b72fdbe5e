"""Hyperparameters: the settings to try, and a kernel with one of them."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from itertools import islice, product
from numbers import Real
from random import Random
from typing import Any

from psdverify.search.libraries import library_of

Setting = dict[str, Any]

_CORNERS, _INSIDE = 8, 6
_WIDE = 20  # A range whose ends have this ratio is searched on a log scale.


def settings(params: Any, seed: int) -> list[Setting]:
    """The corners of the ranges, and then values spread between them."""
    if not isinstance(params, Mapping) or not params:
        raise TypeError(
            f'params must be a dict such as {{"lengthscale": (0.01, 100)}}, not {params!r:.40}'
        )
    rng = Random(seed)
    listed = [len(given) for given in params.values() if isinstance(given, list | range)]
    number = max([_INSIDE, *listed])
    columns = [_values(name, given, number, rng) for name, given in params.items()]
    ends = [(column[0], column[-1]) for column in columns]
    corners = list(islice(product(*ends), _CORNERS + 1))
    if len(corners) > _CORNERS:
        mixed = (tuple(map(rng.choice, ends)) for _ in range(_CORNERS - 2))
        corners = [*zip(*ends, strict=True), *mixed]
    inside = zip(*(rng.sample(column[1:-1], number) for column in columns), strict=True)
    rows = {repr(row): row for row in [*corners, *inside]}
    return [dict(zip(params, row, strict=True)) for row in rows.values()]


def _values(name: str, given: Any, number: int, rng: Random) -> list[Any]:
    """The first value, ``number`` more that cover the range or the list, and the last."""
    if isinstance(given, list | range) and given:
        return [given[0], *(given[i % len(given)] for i in range(number)), given[-1]]
    is_pair = isinstance(given, tuple) and len(given) == 2
    if not (is_pair and all(isinstance(end, Real) and math.isfinite(end) for end in given)):
        raise TypeError(
            f"params[{name!r}] must be a range (low, high) of finite numbers, or a list of "
            f"values, not {given!r:.40}"
        )
    low, high = map(float, given)
    if low > high:
        raise ValueError(f"params[{name!r}] needs low ≤ high, not {given}")
    shares = [(i + rng.random()) / number for i in range(number)]
    if 0 < _WIDE * low <= high:
        between = [low * (high / low) ** share for share in shares]
    else:
        between = [low + (high - low) * share for share in shares]
    digits = (
        3 - math.floor(math.log10((high - low) / max(abs(low), abs(high)))) if low < high else 17
    )
    return [low, *(min(max(low, float(f"{value:.{digits}g}")), high) for value in between), high]


def configured(kernel: Any, setting: Setting) -> Any:
    """The kernel with these values. It may be an object, a factory, or a function that takes them.

    An object is copied. A plain name sets every part of it that has such a parameter.
    """
    if inspect.isroutine(kernel) or isinstance(kernel, type | partial):
        signature = inspect.signature(kernel)
        signature.bind_partial(**setting)  # It raises for a name that is not known.
        try:
            signature.bind(**setting)
        except TypeError:
            return partial(kernel, **setting)
        return kernel(**setting)
    kernel = deepcopy(kernel)
    for name, value in setting.items():
        if hasattr(kernel, "set_params"):
            names = [known for known in kernel.get_params() if f"__{known}".endswith(f"__{name}")]
            kernel.set_params(**dict.fromkeys(names or [name], value))
            continue
        *path, last = name.split(".")
        holders = list(_parts(kernel))
        for step in path:
            holders = [getattr(holder, step) for holder in holders if hasattr(holder, step)]
        if not (holders := [one for one in holders if getattr(one, last, None) is not None]):
            raise ValueError(f"{type(kernel).__name__} has no parameter {name!r}")
        for holder in holders:
            setattr(holder, last, value)
    return kernel


def _parts(kernel: Any) -> Iterator[Any]:
    if library_of(kernel) == "gpytorch":
        yield from kernel.modules()
    else:
        yield kernel
        for part in getattr(kernel, "parts", ()):
            yield from _parts(part)
