"""What all symbolic objects share: each either acts as the real one would, or ends the trace."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

from psdverify.functions.tape import BRANCH, HASH, Tape


def refusal(fault: str) -> Any:
    """A method that ends the trace."""
    return lambda self, *arguments, **options: self.tape.stop(fault)


class Symbol:
    """An operator that a subclass lacks raises ``TypeError``, which also ends the trace."""

    __slots__ = ("tape",)
    tape: Tape

    #: Makes NumPy's numbers and arrays leave an operator to us.
    __array_ufunc__ = None

    __bool__ = refusal(BRANCH)
    __hash__ = refusal(HASH)
    __contains__ = refusal(
        "uses `in`. Write `any(x[i : i + k] == word for i in ...)` for `word in x`"
    )
    __repr__ = __str__ = __format__ = refusal("turns letters, or a value made of them, into text")
    __reduce_ex__ = refusal("copies or pickles letters, or a value made of them")
    __array__ = refusal("hands letters to a part of NumPy that the trace does not follow")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__array"):
            self.__array__()
        self.tape.stop(f"uses `.{name}`, which the trace does not follow")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        # ``isinstance`` asks for this, as the operators of ``Fraction`` do before they yield to us.
        frame: Any = sys._getframe(1)
        while frame.f_code.co_name == "__instancecheck__":
            frame = frame.f_back
        if frame.f_globals.get("__name__") != "fractions":
            self.tape.stop("asks for the type of a value that depends on letters")
        return type(self)
