"""Strings whose length is known and whose letters are not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from psdverify.functions.symbols import Symbol, refusal
from psdverify.functions.tape import Tape
from psdverify.functions.values import BOOL, Value

# Types whose ``==`` we know. Any other may claim to equal a letter in a way of its own.
PLAIN = (str, np.str_, int, bool, float, bytes, type(None))


def same_letters(tape: Tape, left: tuple[int, ...], right: tuple[int | None, ...]) -> Any:
    """Whether two runs of operands are equal. None stands for a letter outside the alphabet."""
    if len(left) != len(right):
        return False
    pairs = []
    for a, b in zip(left, right, strict=True):
        if b is None or (a != b and a < 0 and b < 0):
            return False
        if a != b:
            pairs.append((a, b) if a > b else (b, a))
    tape.charge(len(left))
    return Value(tape, BOOL, [(tape.place(("equal", tuple(pairs))), 1)]) if pairs else True


def _operand(tape: Tape, letter: Any) -> int | None:
    if type(letter) is Token:
        return letter.operands[0]
    if type(letter) not in PLAIN:
        tape.stop(f"compares a letter with an object of type {type(letter).__name__}")
    return next((-1 - a for a, known in enumerate(tape.alphabet) if known == letter), None)


class Letters(Symbol):
    """Something made of letters, which can be compared with its like."""

    __slots__ = ("operands",)
    __hash__ = Symbol.__hash__

    def __init__(self, tape: Tape, operands: tuple[int, ...]) -> None:
        self.tape, self.operands = tape, operands

    def _operands_of(self, other: Any) -> tuple[Any, ...]:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        theirs = other.operands if type(other) is type(self) else self._operands_of(other)
        return same_letters(self.tape, self.operands, theirs)

    def __ne__(self, other: Any) -> Any:
        same = self == other
        return same.negation() if type(same) is Value else not same

    __lt__ = __le__ = __gt__ = __ge__ = refusal("orders letters. The trace follows `==` and `!=`")


class Token(Letters):
    """One letter of an alphabet whose letters are not all characters."""

    __slots__ = ()

    def _operands_of(self, other: Any) -> tuple[Any, ...]:
        return (_operand(self.tape, other),)


class Tokens(Letters):
    """A tuple of tokens."""

    __slots__ = ()
    _real: Any = tuple

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._real

    def _letter(self, operand: int) -> Letters:
        return Token(self.tape, (operand,))

    def _operands_of(self, other: Any) -> tuple[Any, ...]:
        if type(other) is self._real:
            return tuple(_operand(self.tape, letter) for letter in other)
        if type(other) is np.str_:
            return self._operands_of(str(other))
        if type(other) not in PLAIN:
            self.tape.stop(f"compares letters with an object of type {type(other).__name__}")
        return (None,)

    def __len__(self) -> int:
        return len(self.operands)

    def __bool__(self) -> bool:
        return bool(self.operands)

    def __iter__(self) -> Iterator[Letters]:
        return map(self._letter, self.operands)

    def __getitem__(self, index: Any) -> Letters:
        found = self.operands[index]
        if type(index) is slice:
            return type(self)(self.tape, found)
        if found not in (known := self.tape.letters):
            known[found] = self._letter(found)
        return known[found]  # type: ignore[no-any-return]

    def _joined(self, other: Any, before: bool) -> Any:
        theirs = other.operands if type(other) is type(self) else self._operands_of(other)
        if None in theirs:
            self.tape.stop("adds a letter that is not in the alphabet")
        return type(self)(self.tape, theirs + self.operands if before else self.operands + theirs)

    def __add__(self, other: Any) -> Any:
        return self._joined(other, before=False)

    def __radd__(self, other: Any) -> Any:
        return self._joined(other, before=True)

    def count(self, letter: Any) -> Any:
        """How often one letter occurs."""
        if self._real is str and len(letter) != 1:
            self.tape.stop("counts a word. Write `sum(x[i : i + k] == word for i in ...)`")
        return sum(own == letter for own in self)


class Text(Tokens):
    """A string. Each of its letters is a string too."""

    __slots__ = ()
    _real = str

    def _letter(self, operand: int) -> Letters:
        return Text(self.tape, (operand,))

    def _unchanged_by(self, method: str) -> Text:
        if any(getattr(letter, method)() != letter for letter in self.tape.alphabet):
            self.tape.stop(f"uses `.{method}`, which changes letters of this alphabet")
        return self

    def upper(self) -> Text:
        """Itself, where the alphabet has no small letters."""
        return self._unchanged_by("upper")

    def strip(self) -> Text:
        """Itself, where the alphabet has no white space."""
        return self._unchanged_by("strip")
