"""The two ways in which the checker says no: a condition fails, or the work is too much."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: A unit of work is about a microsecond. It is counted, so no limit depends on the machine.
BASE_WORK = 10**7

_work_left: ContextVar[list[float] | None] = ContextVar("work_left", default=None)


class ProofError(ValueError):
    """A proof is damaged, or its evidence does not establish its claim."""


def require(condition: object, complaint: str) -> None:
    """Reject the proof unless the condition holds."""
    if not condition:
        raise ProofError(complaint)


@contextmanager
def allowance(work: float = BASE_WORK) -> Iterator[None]:
    """Limit the work inside the block, unless an outer block already does."""
    token = _work_left.set(_work_left.get() or [work])
    try:
        yield
    finally:
        _work_left.reset(token)


@contextmanager
def portion(work: float) -> Iterator[None]:
    """Limit the work inside the block to a part of what an outer block has left."""
    outer = _work_left.get() or [work]
    share = [granted := min(work, outer[0])]
    token = _work_left.set(share)
    try:
        yield
    finally:
        _work_left.reset(token)
        outer[0] -= granted - max(share[0], 0)


def spend(work: float) -> None:
    """Account for work before doing it."""
    if left := _work_left.get():
        left[0] -= work
        require(left[0] >= 0, "checking it is past the work limit")


def arithmetic_work(bits: int) -> float:
    """The work of one operation on fractions of this many bits, which must find a gcd."""
    return 2 + bits / 200 + bits * bits / 400_000
