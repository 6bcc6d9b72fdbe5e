"""Numbers that depend on letters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from psdverify.functions.exponentials import Exponential
from psdverify.functions.symbols import Symbol, refusal
from psdverify.functions.tape import Tape
from psdverify.terms.programs import MAX_VALUE_BITS, ONE, Pair

#: A function of a whole number becomes a polynomial if the number has at most so many values.
MAX_CASES = 17

#: The type that the real number would have, as flags: mixing two types joins their flags.
Kind = int
BOOL, NUMPY, INTEGER, REAL = 0, 1, 2, 6
NUMPY_BOOL = NUMPY | BOOL


class Value(Symbol):
    """(constant + Σ coefficient·node)/denominator, over the first ``count`` of ``terms``.

    A sum extends its longer operand's list in place if nobody else has. So a running total costs
    time in proportion to its length, and no value ever changes.
    """

    __slots__ = ("constant", "count", "denominator", "kind", "terms")
    __hash__ = Symbol.__hash__

    def __init__(
        self, tape: Tape, kind: Kind, terms: list[tuple[int, int]], constant: int = 0, over: int = 1
    ) -> None:
        self.tape, self.kind, self.terms, self.count = tape, kind, terms, len(terms)
        self.constant, self.denominator = constant, over

    def as_kind(self, kind: Kind) -> Value:
        """The same number, of another type."""
        return self.scaled(1, 1, kind)

    def scaled(self, top: int, bottom: int, kind: Kind) -> Value:
        """This value times top/bottom, with its like terms merged."""
        self.tape.charge((self.count + 1) * (1 + self.denominator.bit_length() // 1000))
        merged: dict[int, int] = {}
        for node, c in self.terms[: self.count] if top else ():
            merged[node] = merged.get(node, 0) + c * top
        terms = list(merged.items())
        made = Value(self.tape, kind, terms, self.constant * top, self.denominator * bottom)
        if kind == NUMPY | INTEGER and max(map(abs, made._limits())) >= 2**63:
            self.tape.stop("may overflow NumPy's integers. Convert with `int` or `float` first")
        return made

    def plus(self, other: Value, kind: Kind) -> Value:
        """The sum, whatever ``+`` means for the operands' types."""
        long, short = (self, other) if self.count >= other.count else (other, self)
        over = math.lcm(long.denominator, short.denominator)
        # A recurrence would double its repeated terms at each step, unless a copy merged them.
        must_copy = long.count < len(long.terms) or long.count > 2 * len(self.tape.nodes)
        if (factor := over // long.denominator) > 1 or must_copy:
            long = long.scaled(factor, factor, kind)
        factor = over // short.denominator
        self.tape.charge(short.count + 1)
        for node, c in short.terms[: short.count]:
            long.terms.append((node, c * factor))
        return Value(self.tape, kind, long.terms, long.constant + short.constant * factor, over)

    def as_node(self) -> tuple[int, int, int]:
        """A node, and the top and bottom of the number by which it differs from this value."""
        tape = self.tape
        if self.count == 1 and not self.constant:
            return *self.terms[0], self.denominator
        merged, one = dict(self.as_kind(REAL).terms), tape.place(ONE)
        merged[one] = merged.get(one, 0) + self.constant
        common = math.gcd(*merged.values()) or 1
        terms = [(node, c // common) for node, c in sorted(merged.items()) if c]
        # Comparisons stay together, as one part that the closure rules can ask about.
        matches = tuple(term for term in terms if tape.nodes[term[0]][0] == "equal")
        if 1 < len(matches) < len(terms):
            terms = [term for term in terms if tape.nodes[term[0]][0] != "equal"]
            terms.append((tape.place(("plus", matches)), 1))
        place = tape.place(("plus", tuple(terms)))
        return place, *Fraction(common, self.denominator).as_integer_ratio()

    def _read(self, other: Any) -> Any:
        return other if type(other) is Value else constant(self.tape, other)

    def __add__(self, other: Any) -> Any:
        if type(other) is not Value and (other := constant(self.tape, other)) is None:
            return NotImplemented
        kind = self.kind | other.kind
        return self | other if kind == NUMPY_BOOL else self.plus(other, kind or INTEGER)

    def __mul__(self, other: Any) -> Any:
        if (other := self._read(other)) is None:
            return NotImplemented
        kind = (self.kind | other.kind) or INTEGER
        if not other.count:
            return self.scaled(other.constant, other.denominator, kind)
        if not self.count:
            return other.scaled(self.constant, self.denominator, kind)
        (mine, a, b), (theirs, c, d) = self.as_node(), other.as_node()
        return _product(self.tape, [(mine, 1), (theirs, 1)], kind).scaled(a * c, b * d, kind)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return self.scaled(-1, 1, self.kind | INTEGER)

    def __pos__(self) -> Value:
        return self.as_kind(self.kind | INTEGER)

    def __sub__(self, other: Any) -> Any:
        return NotImplemented if (other := self._read(other)) is None else self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        if (other := self._read(other)) is None:
            return NotImplemented
        if other.count:
            return self * other.through(lambda n: Fraction(1, n), REAL, "divides by")
        return self.scaled(*Fraction(other.denominator, other.constant).as_integer_ratio(), REAL)

    def __rtruediv__(self, other: Any) -> Any:
        return NotImplemented if (other := self._read(other)) is None else other / self

    def __pow__(self, other: Any) -> Any:
        if (other := self._read(other)) is None:
            return NotImplemented
        kind = self.kind | other.kind | INTEGER
        if other.count and not self.count:
            base = Fraction(self.constant, self.denominator)
            if base > 0 and other.cases() is None:
                return Exponential(other, math.log(base))
            return other.through(lambda n: base**n, REAL, "raises a number to")
        power, rest = divmod(other.constant, other.denominator)
        if other.count or rest or power < 0:
            self.tape.stop("takes a power whose exponent is not a fixed whole number")
        if power == 0:
            return Value(self.tape, kind, [], 1)
        node, top, bottom = self.as_node()
        if power * max(abs(top), bottom).bit_length() > MAX_VALUE_BITS:
            self.tape.stop(f"makes numbers of more than {MAX_VALUE_BITS:,} bits")
        return _product(self.tape, [(node, power)], kind).scaled(top**power, bottom**power, kind)

    def __rpow__(self, other: Any) -> Any:
        return NotImplemented if (other := self._read(other)) is None else other**self

    def _logical(self, other: Any, both: int, each: int) -> Any:
        """both·a·b + each·(a + b), for two truth values."""
        if (other := self._read(other)) is None or self.kind | other.kind > NUMPY_BOOL:
            return NotImplemented
        kind = self.kind | other.kind
        together = (self * other).scaled(both, 1, kind)
        return together.plus(self, kind).plus(other, kind) if each else together

    def __and__(self, other: Any) -> Any:
        return self._logical(other, 1, 0)

    def __or__(self, other: Any) -> Any:
        return self._logical(other, -1, 1)

    def __xor__(self, other: Any) -> Any:
        return self._logical(other, -2, 1)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Any:
        if self.kind != NUMPY_BOOL:
            self.tape.stop("uses `~`, which is not `not` outside NumPy. Write `1 - match`")
        return self.negation()

    def negation(self) -> Value:
        """``not``, for a truth value."""
        return self.scaled(-1, 1, self.kind).plus(Value(self.tape, BOOL, [], 1), self.kind)

    def _limits(self) -> Pair:
        """A lower and an upper bound on its whole values."""
        low = high = self.constant
        for node, c in self.terms[: self.count]:
            most = c * self.tape.bounds[node]
            least = 0 if self.tape.nodes[node][0] == "equal" else -most
            low, high = low + min(least, most), high + max(least, most)
        return -(-low // self.denominator), high // self.denominator

    def cases(self) -> range | None:
        """A range that holds all its values, if it is a whole number with few of them."""
        if self.kind <= NUMPY_BOOL:
            return range(2)
        low, high = self._limits()
        return range(low, high + 1) if self.kind < REAL and high - low < MAX_CASES else None

    def through(self, function: Callable[[int], Any], kind: Kind, action: str) -> Value:
        """Any function of a whole number with few values, as Newton's polynomial through them."""
        if (cases := self.cases()) is None:
            self.tape.stop(f"{action} a value that is not a count with at most {MAX_CASES} values")
        exact = (constant(self.tape, function(n)) for n in cases)
        differences = [Fraction(one.constant, one.denominator) for one in exact]
        total, choose = Value(self.tape, REAL, []), Value(self.tape, REAL, [], 1)
        for order, case in enumerate(cases, 1):
            total += choose * differences[0]
            differences = [b - a for a, b in pairwise(differences)]
            choose = choose * (self - case) / order
        return total.as_kind(kind)

    def _compared(self, other: Any, holds: Callable[[int], bool]) -> Any:
        if (other := self._read(other)) is None:
            self.tape.stop("compares a value that depends on letters with something else")
        return (+self - other).through(holds, (self.kind | other.kind) & NUMPY, "compares")

    def __eq__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n == 0)

    def __ne__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n != 0)

    def __lt__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n < 0)

    def __le__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n <= 0)

    def __gt__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n > 0)

    def __ge__(self, other: Any) -> Any:
        return self._compared(other, lambda n: n >= 0)

    def __abs__(self) -> Value:
        return self.through(abs, self.kind | INTEGER, "takes the absolute value of")

    __int__ = __float__ = __complex__ = __index__ = refusal(
        "needs a plain number where there is a value that depends on letters. The trace follows "
        "sums, products, whole powers and division by numbers. If the line normalises a kernel, "
        "verify the kernel without it"
    )


def constant(tape: Tape, number: Any) -> Any:
    """A number of the user's as a ``Value``, or None if it is of no type that we know."""
    kind = _KINDS.get(type(number))
    if kind is None:
        return None
    if kind < REAL:
        return Value(tape, kind, [], int(number))
    if type(number) is not Fraction:
        tape.epsilon = max(tape.epsilon, 2.0**-23 if type(number) is np.float32 else 2.0**-52)
    return Value(tape, REAL, [], *number.as_integer_ratio())


def _product(tape: Tape, factors: Iterable[Pair], kind: Kind) -> Value:
    """The product of powers of nodes. Comparisons merge into one, which is its own square."""
    powers: Counter[int] = Counter()
    comparisons: set[Pair] = set()
    for outer, times in factors:
        is_product = tape.nodes[outer][0] == "times"
        for node, power in tape.nodes[outer][1] if is_product else [(outer, 1)]:
            if tape.nodes[node][0] == "equal":
                comparisons.update(tape.nodes[node][1])
            else:
                powers[node] += power * times
    tape.charge(len(powers) + len(comparisons))
    if comparisons or not powers:
        powers[tape.place(("equal", tuple(sorted(comparisons))))] = 1
    if powers.total() == 1:
        return Value(tape, kind, list(powers.items()))
    return Value(tape, kind, [(tape.place(("times", tuple(sorted(powers.items())))), 1)])


# Subclasses may do other arithmetic, and NumPy's short and unsigned integers wrap around.
_KINDS = {
    bool: BOOL,
    np.bool_: NUMPY_BOOL,
    int: INTEGER,
    np.int64: NUMPY | INTEGER,
    float: REAL,
    np.float64: REAL,
    np.float32: REAL,
    Fraction: REAL,
}
