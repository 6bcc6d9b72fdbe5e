"""A user's kernel behind a budget. Each failure is reported with the inputs that caused it."""

from __future__ import annotations

import math
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.numbers import to_fraction
from psdverify.search.calling import Convention, conventions, is_number

#: Kernel values: float64, or ``int`` and ``Fraction`` objects if all of them are exact.
Values = NDArray[Any]

_PLAIN = {float, np.float64}
_WHOLE = {int, bool, np.int64, np.bool_}
_SIMILAR_AT_ONCE = 8
_HUGE = 1e100
_WANTS_MATRIX = re.compile(r"\b2-?(D|dimensional) array")


class KernelError(ValueError):
    """The kernel raised, or gave something other than one finite real number."""


class NotFinite(KernelError):
    """The kernel gave a number that is not finite and real."""


class OutOfBudget(Exception):
    """The evaluations or the seconds ran out."""


class Budget:
    """Counts evaluations and seconds. ``report`` hears of each charge."""

    def __init__(
        self,
        evaluations: int = sys.maxsize,
        seconds: float = math.inf,
        report: Callable[[int], None] = lambda spent: None,
    ) -> None:
        self.evaluations, self.spent, self.timed_out = int(evaluations), 0, False
        self._deadline, self._report = time.monotonic() + seconds, report

    @property
    def left(self) -> int:
        """The evaluations that remain."""
        return self.evaluations - self.spent

    def charge(self, evaluations: int, seconds: float = 0.0) -> None:
        """Pay in advance for work that may take ``seconds``, or raise ``OutOfBudget``."""
        self.timed_out |= self.spent > 0 and time.monotonic() + seconds > self._deadline
        if self.timed_out or evaluations > self.left:
            raise OutOfBudget
        self.spent += evaluations
        self._report(self.spent)


class BlackBox:
    """Evaluates a kernel, whichever way it wants to be called."""

    #: The sign of the user's values in ``gram``, and how many of them make one entry.
    sign, terms = 1, 1
    #: The type of short integers in ``full``. A caller that does no arithmetic may ask for int64.
    whole_type: type = object

    def __init__(
        self,
        kernel: Any,
        points: Sequence[Any],
        describe: Callable[[Any], str],
        budget: Budget,
        calling: str | None = None,
    ) -> None:
        self.budget, self._describe = budget, describe
        #: Whether every value so far was an integer or a fraction.
        self.exact = True
        #: The rounding unit of the shortest floating-point type that a value came in.
        self.epsilon = 0.0
        #: The limit of the shortest integer type that a value came in.
        self.integer_limit = 2.0**63
        #: The user's own values in the latest Gram matrix.
        self.latest: Values = np.zeros((0, 0))
        self._seconds_a_value = math.inf
        trial = ([*points[:3]] * 3)[:3]  # Three points, even if the domain has fewer.
        self.convention = self._choose(conventions(kernel, trial, calling), trial)

    def value(self, x: Any, y: Any) -> float:
        """One value, rounded to a float."""
        if not self.convention.batched:
            return float(self._pairs([(x, y)])[0])
        return float(self._batch([x] if x is y else [x, y])[0, -1])

    def gram(self, points: Sequence[Any], known: Values | None = None) -> Values:
        """The Gram matrix, of which ``known`` is a leading block.

        A function of two points is asked for one triangle.
        """
        if self.convention.batched:
            self.latest = self._batch(list(points))
            return self.latest
        start = 0 if known is None else len(known)
        rows = [
            self._pairs([(x, y) for y in points[: i + 1]])
            for i, x in enumerate(points)
            if i >= start
        ]
        values = np.zeros((len(points),) * 2, dtype=object if self.exact else np.float64)
        if known is not None:
            values[:start, :start] = known
        for i, row in enumerate(rows, start):
            values[i, : i + 1] = values[: i + 1, i] = row
        self.latest = values
        return values

    def full(self, points: Sequence[Any]) -> Values:
        """The Gram matrix with both of its triangles evaluated afresh."""
        if self.convention.batched:
            return BlackBox.gram(self, points)
        rows = [self._pairs([(x, y) for y in points]) for x in points]
        self.latest = np.array(rows, dtype=None if self.exact else np.float64)
        return self.latest

    def row(self, x: Any, others: Sequence[Any]) -> NDArray[np.float64]:
        """k(x, y) for each y, rounded to floats."""
        if not self.convention.batched:
            return self._pairs([(x, y) for y in others]).astype(np.float64)
        if self.convention.blocks:
            self.budget.charge(len(others))
            with suppress(Exception):  # The Gram matrices below will name any fault.
                block = np.asarray(self.convention.call([x], list(others)), dtype=np.float64)
                if block.shape == (1, len(others)) and np.isfinite(block).all():
                    return block[0]  # type: ignore[no-any-return]
        return np.concatenate([block[0, 1:] for block in self._beside(x, others)])

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """For inputs of another type, whose values say nothing of the usual ones."""
        before = self.exact, self.epsilon
        try:
            yield
        finally:
            self.exact, self.epsilon = before

    def cost(self, size: int) -> int:
        """What ``full`` charges."""
        return size * (size + 1) // 2 if self.convention.batched else size * size

    def similarity(self, x: Any, others: Sequence[Any]) -> list[float]:
        """k(x, y) / √|k(x, x) k(y, y)| for each y, and 0 where that divides by 0."""
        if not self.convention.batched:
            across = self._pairs([(x, y) for y in others]).astype(float)
            own = self._pairs([(y, y) for y in (x, *others)]).astype(float)
        else:
            blocks = self._beside(x, others)
            across = np.concatenate([block[0, 1:] for block in blocks]).astype(float)
            own = np.concatenate([blocks[0][0, :1], *(b.diagonal()[1:] for b in blocks)])
        norms = np.sqrt(np.abs(own.astype(float)))
        return list(np.nan_to_num(across / (norms[0] * norms[1:]), posinf=0.0, neginf=0.0))

    def distance(self, x: Any, y: Any) -> float:
        """How unlike two points are, or NaN. It stops growing at the kernel's own scale."""
        with suppress(KernelError):
            values = BlackBox.gram(self, [x, y]).astype(np.float64)
            if np.abs(values).max() < _HUGE:
                return self._apart(values[0, 0], values[1, 1], values[0, 1])
        return math.nan

    def _apart(self, first: float, second: float, between: float) -> float:
        norms = math.sqrt(abs(first * second))
        return round(1 - between / norms, 9) if norms else 1.0

    def name(self, *points: Any) -> str:
        """The points, for a message."""
        texts = map(self._describe, points)
        return " and ".join(text if len(text) <= 300 else f"{text[:300]}..." for text in texts)

    def _choose(self, ways: list[Convention], points: list[Any]) -> Convention:
        """The convention that the kernel was written for, from its values on three points."""
        working: dict[str, tuple[Convention, Values]] = {}
        faults: list[KernelError] = []
        for way in ways:
            if way.name in working or (way.name == "gram" and "blocks" in working):
                continue
            try:
                working[way.name] = way, self._trial(way, points)
            except KernelError as fault:
                faults.append(fault)
                continue
            # Python's own result is final. NumPy's code may run on tuples too, but there
            # ``x + y`` and ``x == y`` mean something else, so it is tried on arrays as well.
            if way.name == "pairs" and not self._from_numpy:
                break
        if not working:
            raise _main_fault(faults)
        _, values = working.get("arrays") or next(iter(working.values()))
        # Of the ways that give these values, a Gram function is the fastest. It comes last.
        same = [way for way, found in working.values() if _agree(found, values)]
        chosen = same[-1] if same[-1].batched else same[0]
        self._trial(chosen, points)
        return chosen

    def _trial(self, way: Convention, points: list[Any]) -> Values:
        self.convention, self.exact, self.epsilon = way, True, 0.0
        if not way.batched:
            return self._pairs([(points[-1], y) for y in points])
        # Two sizes, since ``x @ y`` makes a square of n points that have n coordinates.
        self._batch(points[:2])
        return np.asarray(self._batch(points)[-1])

    def _beside(self, x: Any, others: Sequence[Any]) -> list[NDArray[np.float64]]:
        """Small Gram matrices that each start with x, and between them hold all the others."""
        groups = (others[i : i + _SIMILAR_AT_ONCE] for i in range(0, len(others), _SIMILAR_AT_ONCE))
        return [self._batch([x, *group]).astype(np.float64) for group in groups]

    def _note_type(self, dtype: np.dtype[Any]) -> None:
        if dtype.kind == "f":
            self.epsilon = max(self.epsilon, float(np.finfo(dtype).eps))
        elif dtype.kind in "iu":
            self.integer_limit = min(self.integer_limit, np.iinfo(dtype).max + 1.0)

    def _pairs(self, pairs: list[tuple[Any, Any]]) -> Values:
        call, results = self.convention.call, []
        for start in range(0, len(pairs), 16):  # Short runs let a slow kernel notice the time.
            run = pairs[start : start + 16]
            self.budget.charge(len(run))
            try:
                for x, y in run:
                    results.append(call(x, y))
            except Exception as error:
                raise KernelError(f"the kernel raised {error!r} on {self.name(x, y)}") from error
        kinds = set(map(type, results))
        self._from_numpy = any(issubclass(kind, np.generic | np.ndarray) for kind in kinds)
        if kinds <= _PLAIN and all(map(math.isfinite, results)):
            self.exact = False
            return np.array(results)
        if kinds <= _PLAIN | _WHOLE:  # A kernel in floats often returns a plain 0.
            with suppress(OverflowError):
                if np.abs(values := np.array(results, np.float64)).max() < 2**53:
                    self.exact &= kinds <= _WHOLE
                    return values.astype(np.int64).astype(self.whole_type) if self.exact else values
        results = [v.flat[0] if isinstance(v, np.ndarray) and v.size == 1 else v for v in results]
        numbers = [self._number(value, *pair) for value, pair in zip(results, pairs, strict=True)]
        return np.array(numbers, dtype=object if self.exact else np.float64)

    def _batch(self, points: list[Any]) -> Values:
        size = len(points)
        # A call cannot be interrupted, so one that would end long after the deadline is not made.
        cost, pace = size * (size + 1) // 2, self._seconds_a_value
        self.budget.charge(cost, cost * pace if cost > 500 and pace < math.inf else 0)
        try:
            start = time.monotonic()
            result = self.convention.call(points)
            self._seconds_a_value = min(pace, (time.monotonic() - start) / cost)
            values = np.asarray(result)
        except Exception as error:
            named = self.name(*self._culprits(points))
            raise KernelError(f"the kernel raised {error!r} on {named}") from error
        if values.shape != (size, size):
            raise KernelError(
                f"the kernel returned {result!r:.60} on {size} inputs, starting with "
                f"{self.name(*points[:2])}: it must give a {size} by {size} matrix"
            )
        self._note_type(values.dtype)
        if values.dtype.kind == "f" and np.isfinite(values).all():
            self.exact = False
            return values.astype(np.float64)
        if values.dtype.kind in "biu":
            return np.array(values + 0, dtype=object if self.exact else np.float64)
        numbers = [self._number(v, points[i], points[j]) for (i, j), v in np.ndenumerate(values)]
        return np.array(numbers, dtype=object if self.exact else np.float64).reshape(size, size)

    def _culprits(self, points: list[Any]) -> list[Any]:
        """Few of these points on which a Gram function still raises."""
        while len(points) > 1:
            parts = [points[i :: min(3, len(points))] for i in range(min(3, len(points)))]
            for left_out in parts:
                rest = [point for part in parts if part is not left_out for point in part]
                try:
                    self.convention.call(rest)
                except Exception:
                    points = rest
                    break
            else:
                break
        return points[:4]

    def _number(self, value: Any, x: Any, y: Any) -> Fraction | int | float:
        def refuse(must: str, kind: type[KernelError] = NotFinite) -> KernelError:
            return kind(f"the kernel returned {value!r:.60} on {self.name(x, y)}: {must}")

        if type(value) is int and abs(value) < 2**1000:
            return value
        if not is_number(value):
            raise refuse("it must return a number", KernelError)
        try:
            rounded = complex(value)
        except OverflowError:
            raise refuse("values must be finite as floats, so scale them down") from None
        if not (math.isfinite(rounded.real) and math.isfinite(rounded.imag)):
            raise refuse("values must be finite, so mend it or narrow the domain")
        if rounded.imag:
            raise refuse("values must be real")
        if isinstance(value, np.generic):
            self._note_type(value.dtype)
        if isinstance(value, Rational | np.bool_):
            return int(value) if isinstance(value, np.bool_) else to_fraction(value)
        self.exact = False
        return rounded.real


def _agree(some: Values, others: Values) -> bool:
    first, second = some.astype(np.float64), others.astype(np.float64)
    return bool(np.abs(first - second).max() <= 1e-5 * np.abs(first).max())


def _main_fault(faults: list[KernelError]) -> KernelError:
    """Why no way of calling a kernel worked. One that gave numbers was the right one."""
    # A function that asks for a matrix has said only that it is a Gram function.
    faults = [f for f in faults if not _WANTS_MATRIX.search(str(f.__cause__))] or faults
    main = next((fault for fault in faults if isinstance(fault, NotFinite)), faults[0])
    others = {repr(fault.__cause__)[:120]: None for fault in faults if fault.__cause__}
    others.pop(repr(main.__cause__)[:120], None)
    if main.__cause__ and others:
        main.args = (f"{main} (called in other ways: {'; '.join(others)})",)
    return main
