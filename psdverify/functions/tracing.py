"""Turns a function of two strings into a polynomial, and holds the polynomial to the function."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any, Literal

from psdverify.functions.exponentials import Exponential
from psdverify.functions.no_verdict import NoVerdict
from psdverify.functions.stand_ins import accepting_symbols
from psdverify.functions.strings import Text, Tokens
from psdverify.functions.tape import Stopped, Tape, describe_fault
from psdverify.functions.values import Value, constant
from psdverify.functions.watch import watching
from psdverify.search.sequences import Strings
from psdverify.terms.comparisons import Piece
from psdverify.terms.programs import MAX_VALUE_BITS, Pair, Word, extract
from psdverify.witnesses.comparisons import as_input

#: A value in floats is taken to be within so many units of rounding of the polynomial's bound.
_ROUNDING_UNITS = 64
_RANDOM_PAIRS = 16
_UNDERFLOW = 1e-300


class Tracer:
    """Traces one function on pairs of lengths, all within one limit on the work."""

    def __init__(self, function: Any, domain: Strings, is_distance: bool = False) -> None:
        self.function, self.domain = function, domain
        #: What the function is, in terms of the polynomial: see ``Traced``.
        self.role: Literal["kernel", "distance", "exponential"]
        self.role = "distance" if is_distance else "kernel"
        self._copy = accepting_symbols(function)
        self._tape = Tape(domain.alphabet)
        self._pieces: dict[Pair, Piece] = {}
        self._outer: tuple[float, float] | None = None
        self._rng = Random(0)

    @property
    def rounding(self) -> float:
        """The error of the function's values as a share of their bound; 0 if they are exact."""
        return _ROUNDING_UNITS * self._tape.epsilon

    def trace(self, lengths: Pair) -> Piece:
        """The polynomial for these lengths, once it has agreed with the function."""
        if lengths not in self._pieces:
            # A function that remembers its first or its last input must not be left with a symbol.
            self._call(*((0,) * length for length in lengths))
            self._pieces[lengths] = self._run(lengths)
            for pair in self._trial_pairs(lengths):
                self._compare(*pair)
        return self._pieces[lengths]

    def compare_on(self, inputs: Sequence[Any]) -> None:
        """Raises ``NoVerdict`` unless the function agrees with its trace on all these pairs."""
        words = [tuple(map(self.domain.alphabet.index, one)) for one in inputs]
        for x, y in product(words, repeat=2):
            self._compare(x, y)

    def _run(self, lengths: Pair) -> Piece:
        tape = self._tape
        kind = Text if isinstance(as_input((), tape.alphabet), str) else Tokens
        x, y = (kind(tape, tuple(range(side, 2 * n, 2))) for side, n in enumerate(lengths))
        try:
            with watching(tape):
                result = self._copy(x, y)
            if tape.fault is None:
                return self._piece(result, lengths)
        except (Stopped, Exception) as error:
            if tape.fault is None:
                why = str(error) if isinstance(error, NoVerdict) else _raising(error, lengths)
                raise NoVerdict(why) from None
        raise NoVerdict(describe_fault(*tape.fault))

    def _piece(self, result: Any, lengths: Pair) -> Piece:
        tape, outer = self._tape, None
        if type(result) is Exponential and self.role != "distance":
            result, outer = result.exponent, (result.factor, result.rate)
        if self._pieces and outer != self._outer:
            raise NoVerdict("it is not one exponential of a polynomial")
        self._outer, self.role = outer, "exponential" if outer else self.role
        if (value := result if type(result) is Value else constant(tape, result)) is None:
            raise NoVerdict("it does not return a number that the trace can follow")
        place, top, bottom = (-value if self.role == "distance" else value).as_node()
        if bottom.bit_length() > MAX_VALUE_BITS:
            raise NoVerdict(f"it makes numbers of more than {MAX_VALUE_BITS:,} bits")
        if top != 1:
            terms = tape.nodes[place][1] if tape.nodes[place][0] == "plus" else [(place, 1)]
            place = tape.place(("plus", tuple((node, c * top) for node, c in terms)))
        return Piece(lengths, extract(tape.nodes, place), bottom)

    def _call(self, x: Word, y: Word) -> tuple[Any, Value | None]:
        """What the function returns on real strings, and that as a value if it is a number."""
        try:
            real = self.function(*(as_input(word, self.domain.alphabet) for word in (x, y)))
            return real, constant(self._tape, real)
        except Exception as error:
            raise NoVerdict(_raising(error, (len(x), len(y)))) from None

    def _compare(self, x: Word, y: Word) -> None:
        real, value = self._call(x, y)
        if value is None or not self._agrees(Fraction(value.constant, value.denominator), x, y):
            first, second = (as_input(word, self.domain.alphabet) for word in (x, y))
            raise NoVerdict(
                f"on {first!r:.70} and {second!r:.70} it returns {real!r:.30}, which is not the "
                f"value of its trace"
            )

    def _agrees(self, real: Fraction, x: Word, y: Word) -> bool:
        piece = self._pieces[len(x), len(y)]
        traced = piece.value(x, y)
        if self._outer:
            factor, rate = self._outer
            # In logarithms, since an exact power may be past the range of floats.
            expected = math.log(factor) + rate * traced
            if real < _UNDERFLOW:
                return real >= 0 and expected < math.log(2 * _UNDERFLOW)
            found = math.log(real.numerator) - math.log(real.denominator)
            return math.isclose(found, expected, rel_tol=1e-12, abs_tol=1e-9)
        # A long sum of floats may drift further than ``rounding``, which only guards refutations.
        drift = Fraction(self.rounding * (1 + piece.work / 8)) * piece.bound
        return abs(real - (-traced if self.role == "distance" else traced)) <= drift

    def _trial_pairs(self, lengths: Pair) -> Iterator[tuple[Word, Word]]:
        """Strings that match everywhere, nowhere, by chance, and in long runs at some shift."""
        rng, letters = self._rng, range(len(self.domain.alphabet))
        m, n = lengths
        yield (0,) * m, (0,) * n
        yield (letters[-1],) * m, (0,) * n
        for turn in range(_RANDOM_PAIRS if len(self._pieces) == 1 else 2):
            used = rng.sample(letters, min(2, len(letters))) if turn % 2 else letters
            x = rng.choices(used, k=m + n)
            shift, changed = rng.randint(0, min(3, m)) * (turn > 0), (0, 1, 0.1, 0.4)[turn // 2 % 4]
            y = [rng.choice(letters) if rng.random() < changed else a for a in x[shift : shift + n]]
            yield tuple(x[:m]), tuple(y)


def _raising(error: BaseException, lengths: Pair) -> str:
    return f"on strings of lengths {lengths[0]} and {lengths[1]} it raises {type(error).__name__}"
