"""A claim says that a term is PSD on a domain, or that it is not."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Annotated, Any, Literal

from psdverify.terms.data import Data, PositiveCount

DNA = ("A", "C", "G", "T")

Status = Literal["psd", "not_psd", "undecided"]
Proved = Literal["psd"]
Refuted = Literal["not_psd"]
Decided = Literal["psd", "not_psd"]

MAX_LENGTH = 10**7
Length = Annotated[int, lambda length: 1 <= length <= MAX_LENGTH]
Letters = Annotated[tuple[str, ...], lambda letters: 0 < len(letters) == len(set(letters))]


class Domain(Data):
    """A set of inputs."""

    def describe(self, status: Status) -> str:
        """The inputs in words, to follow "on"."""
        return "any inputs"


class Term(Data):
    """A kernel, stated exactly."""

    def describe(self) -> str:
        """The kernel in a few words."""
        return f"this kernel ({type(self).__name__})"

    def covers(self, domain: Any, status: Status) -> str:
        """What a verdict on it is a statement about."""
        return f"{self.describe()}, on {domain.describe(status)}"


class Claim(Data):
    """The term is PSD on the domain, or it is not."""

    term: Term
    domain: Domain
    status: Decided


class Inputs(Domain):
    """The inputs of this length over these letters that a kernel accepts. None stands for any."""

    length: Length | None = None
    alphabet: Letters | None = None

    def describe(self, status: Status) -> str:
        inputs = f"inputs of length {self.length}"
        if self.length is None:
            inputs = "long enough inputs" if status == "not_psd" else "all inputs that it accepts"
        return inputs if self.alphabet is None else f"{inputs} over {show_letters(self.alphabet)}"


class UpToPosition(Domain):
    """The inputs whose parts lie at these positions. An input's length need not bound them."""

    greatest: PositiveCount

    def describe(self, status: Status) -> str:
        return f"inputs with positions up to {self.greatest}"


class Rows(Domain):
    """All rows of a matrix, which is a kernel on its row numbers."""

    def describe(self, status: Status) -> str:
        return "all its rows"


class Token(str):
    """The name under which a proof states a letter that is not text."""

    letter: Hashable


def letter_names(letters: Sequence[Hashable]) -> tuple[str, ...]:
    """The letters as a claim states them."""
    if all(isinstance(letter, str) for letter in letters):
        return tuple(map(str, letters))
    names = [repr(letter) for letter in letters]
    if len(set(names)) < len(names):
        names = [f"{name} #{place}" for place, name in enumerate(names, 1)]
    tokens = tuple(map(Token, names))
    for token, letter in zip(tokens, letters, strict=True):
        token.letter = letter
    return tokens


def show_letters(letters: Sequence[str]) -> str:
    """An alphabet in words. Only capitals run together: d, n and a must not read as "dna"."""
    spelled = "".join(letters)
    if len(letters) > 30 or len(spelled) > 100 or not spelled.isprintable():
        return f"an alphabet of {len(letters)}"
    is_plain = all(len(letter) == 1 and letter.isupper() for letter in letters)
    if is_plain and spelled not in ("DNA", "RNA", "PROTEIN"):
        return spelled
    shown = (letter if isinstance(letter, Token) else repr(letter) for letter in letters)
    return f"the letters {', '.join(shown)}"
