"""The lift of Section 4: K(x, y) = Σᵢⱼ C[i, j]·k(the part of x at i, the part of y at j).

The base says what the parts are, and how two of them are compared.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, cast

from psdverify.terms.base import Inputs, Letters, Status, Term, UpToPosition
from psdverify.terms.checks import require
from psdverify.terms.codon import Codon
from psdverify.terms.data import Data, NonNegative
from psdverify.terms.matrices import Band, Rational
from psdverify.terms.weights import Coefficients


class EveryCharacterKernel(Data):
    """Single letters under each PSD kernel in turn: the claim that is made of weights alone."""


class Table(Band):
    """Single letters, compared by a symmetric table."""

    letters: Letters
    rows: tuple[tuple[Fraction, ...], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        is_square = {len(self.rows), *map(len, self.rows)} == {len(self.letters)}
        is_symmetric = is_square and self.rows == tuple(zip(*self.rows, strict=True))
        require(is_symmetric, "the table must be symmetric, with a row for each letter")

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def offsets(self) -> Sequence[int]:
        return range(1, self.size)

    def entry(self, column: int, offset: int) -> Rational:
        return self.rows[column + offset][column]

    def distance(self, a: int, b: int) -> Fraction:
        """k(a, a) + k(b, b) − 2k(a, b), for two letters by number."""
        return self.rows[a][a] + self.rows[b][b] - 2 * self.rows[a][b]

    def describe(self) -> str:
        return "the table of the character kernel"


class Words(Data):
    """Words of n adjacent letters, which count βₙ where they are equal. Eq. (5) has β₁ alone."""

    betas: tuple[NonNegative, ...] = (Fraction(1),)


class Subsequences(Data):
    """Subsequences of n letters, which count βₙ where their letters are equal: Eq. (6)."""

    betas: tuple[NonNegative, ...]


class Subtrees(Data):
    """Complete subtrees, which count 1 where they are equal."""

    by: Literal["depth", "preorder"]


class Parts(Data):
    """Any parts at any positions, compared by a kernel."""

    kernel: Term


class Lift(Term):
    """Σᵢⱼ C[i, j]·k(xᵢ, yⱼ). A part of n letters can start at the first L − n + 1 positions."""

    coefficients: Coefficients
    base: EveryCharacterKernel | Table | Words | Subsequences | Subtrees | Parts

    @property
    def is_on_strings(self) -> bool:
        """Whether an input's length is the number of its positions."""
        return not isinstance(self.base, Subtrees | Parts)

    def length_on(self, domain: Inputs | UpToPosition) -> int | None:
        """How many positions are in use. None is any number."""
        if isinstance(domain, UpToPosition):
            return min(domain.greatest, self.coefficients.length or domain.greatest)
        return (domain.length if self.is_on_strings else None) or self.coefficients.length

    def orders(self, domain: Inputs | UpToPosition) -> list[int]:
        """The numbers of letters of the parts that count. Other parts take one position."""
        if not isinstance(self.base, Words | Subsequences):
            return [1]
        return [n for n, beta in enumerate(self.base.betas[: self.length_on(domain)], 1) if beta]

    def degree(self, domain: Inputs | UpToPosition) -> int:
        """The number of letters of the longest parts that count."""
        require(orders := self.orders(domain), "every term is 0 at this length")
        return max(orders, default=1)

    def beta(self, order: int) -> Fraction:
        """The weight of the parts of ``order`` letters."""
        return Fraction(
            self.base.betas[order - 1] if isinstance(self.base, Words | Subsequences) else 1
        )

    def table_on(self, domain: Inputs) -> Table:
        """The base, which must be a table whose letters all occur in the domain."""
        table: Any = self.base
        letters = set(table.letters if isinstance(table, Table) else ())
        require(
            letters and letters <= set(domain.alphabet or letters), "it needs the table's letters"
        )
        return cast(Table, table)

    def block(self, domain: Inputs | UpToPosition, order: int = 1) -> Coefficients:
        """C on the positions at which a part of ``order`` letters can start."""
        whole = self.coefficients.leading(self.length_on(domain))
        return whole if whole.length is None else whole.leading(whole.length - order + 1)

    def covers(self, domain: Any, status: Status) -> str:
        if (
            isinstance(self.base, EveryCharacterKernel)
            and isinstance(domain, Inputs)
            and not domain.alphabet
        ):
            return weights_scope(status, self.length_on(domain))
        return super().covers(domain, status)


class LeftAligned(Term):
    """The kernel on strings up to a length, from their starts, without terms past their ends."""

    part: Annotated[Lift, lambda lift: lift.is_on_strings] | Codon

    def describe(self) -> str:
        return "the kernel on strings of unequal lengths, aligned on the left"


def weights_scope(status: Status, length: int | None) -> str:
    """What a verdict on weights covers."""
    if status == "not_psd":
        strings = "long enough strings" if length is None else f"strings of length {length}"
        return f"Eq. (5) with plain matching of letters, on {strings} over two letters or more"
    strings = "every length" if length is None else f"length {length}"
    return f"Eq. (5) with every PSD character kernel, on strings of {strings}"
