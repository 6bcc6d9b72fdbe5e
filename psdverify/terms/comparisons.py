"""String kernels that are polynomials in comparisons of letters."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

from psdverify.terms.base import MAX_LENGTH, Domain, Letters, Status, Term, show_letters
from psdverify.terms.checks import require, spend
from psdverify.terms.contrasts import (
    Entries,
    Matrix,
    Row,
    blocks,
    empty_matrix,
    moments,
    symmetric_part,
    without_constants,
)
from psdverify.terms.data import Count, Data, PositiveCount
from psdverify.terms.matrices import Diagonals
from psdverify.terms.numerals import show_number
from psdverify.terms.programs import (
    Monomials,
    Pair,
    Program,
    Word,
    as_words,
    bound_of,
    evaluate,
    extract,
    multiply_out,
    spell,
)

_SHOWN_CHARACTERS = 160


class OwnStrings(Domain):
    """All strings that have the letters and the lengths which a polynomial states."""

    def describe(self, status: Status) -> str:
        return "its strings"


class Piece(Data):
    """A kernel on the strings x and y of these two lengths: a program over a denominator."""

    lengths: tuple[Count, Count]
    program: Annotated[Program, bool]
    denominator: PositiveCount = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require(max(self.lengths) <= MAX_LENGTH, "the strings are too long")
        for place, (kind, pairs) in enumerate(self.program):
            if kind == "equal":
                valid = all(
                    a > b and a >= 0 and self._holds(a) and self._holds(b) for a, b in pairs
                )
            else:
                valid = all(0 <= child < place and (n > 0 or kind == "plus") for child, n in pairs)
            require(valid, "a node refers to what is not there")

    def _holds(self, operand: int) -> bool:
        return operand // 2 < self.lengths[operand % 2]

    @cached_property
    def bounds(self) -> list[int]:
        """A bound on the absolute value of each node."""
        bounds: list[int] = []
        for node in self.program:
            bounds.append(bound_of(node, bounds))
        return bounds

    @cached_property
    def is_plain(self) -> list[bool]:
        """For each node, whether it is made of comparisons xᵢ = yᵢ without a negative number."""
        plain: list[bool] = []
        for kind, pairs in self.program:
            if kind == "equal":
                plain.append(all(a == b + 1 and b >= 0 and b % 2 == 0 for a, b in pairs))
            else:
                plain.append(all(number >= 0 and plain[child] for child, number in pairs))
        return plain

    @property
    def bound(self) -> Fraction:
        """A bound on the absolute value of the kernel."""
        return Fraction(self.bounds[-1], self.denominator)

    @cached_property
    def work(self) -> float:
        """The work of one pass over the program."""
        pairs = sum(len(pairs) + 1 for _, pairs in self.program)
        return (pairs + sum(self.lengths) / 10) * (1 + max(self.bounds).bit_length() / 500) / 8

    def value(self, x: Word, y: Word) -> Fraction:
        """The kernel's value."""
        spend(self.work)
        return Fraction(evaluate(self.program, x, y), self.denominator)


class Block(NamedTuple):
    """A diagonal block of a matrix, which is ``unit`` times the one that is stated."""

    rows: list[Row]
    stated: Diagonals
    unit: Fraction


class Polynomial(Term):
    """A kernel with one piece for each pair of the lengths that its strings may have.

    If ``conditional``, only coefficients that sum to 0 count: the claim is that minus the
    polynomial has negative type. With a ``tolerance`` τ, a claim of "psd" is that the coefficient
    matrix M is symmetric to τ and that M + τ·diag(M) is PSD.
    """

    alphabet: Letters
    pieces: Annotated[tuple[Piece, ...], bool]
    conditional: bool = False
    tolerance: Annotated[Fraction, lambda tolerance: 0 <= tolerance < 1] = Fraction(0)

    def __post_init__(self) -> None:
        super().__post_init__()
        is_square = len(self.pieces) == len(self.by_lengths) == len(self.lengths) ** 2
        require(is_square, "there must be one piece for each pair of lengths")

    @cached_property
    def by_lengths(self) -> dict[Pair, Piece]:
        """The pieces."""
        return {piece.lengths: piece for piece in self.pieces}

    @cached_property
    def lengths(self) -> list[int]:
        """The lengths of its strings, in order."""
        return sorted({length for piece in self.pieces for length in piece.lengths})

    def value(self, x: Word, y: Word) -> Fraction:
        """The kernel's value."""
        is_input = (len(x), len(y)) in self.by_lengths
        require(is_input and all(0 <= a < len(self.alphabet) for a in x + y), "no such string")
        return self.by_lengths[len(x), len(y)].value(x, y)

    def form(self, strings: tuple[Word, ...], coefficients: tuple[int, ...]) -> Fraction:
        """Σ cᵢ·cⱼ·K(xᵢ, xⱼ)."""
        if (key := (strings, coefficients)) not in self._forms:
            pairs = product(zip(strings, coefficients, strict=True), repeat=2)
            terms = (a * b * self.value(x, y) for (x, a), (y, b) in pairs)
            self._forms[key] = sum(terms, Fraction(0))
        return self._forms[key]

    @cached_property
    def _forms(self) -> dict[Any, Fraction]:
        return {}

    def part(self, place: int) -> Polynomial:
        """One node of the only piece, as a kernel of its own."""
        (piece,) = self.pieces
        own = Piece(piece.lengths, extract(piece.program, place))
        spend(100 + 50 * own.work)
        return Polynomial(self.alphabet, (own,))

    @cached_property
    def denominator(self) -> int:
        """The common denominator of the pieces."""
        common = 1
        for piece in self.pieces:
            spend(common.bit_length() * piece.denominator.bit_length() / 10**4)
            common = math.lcm(common, piece.denominator)
        return common

    @cached_property
    def monomials(self) -> dict[Pair, Monomials]:
        """Each piece multiplied out, and times ``denominator``."""
        expanded = {}
        for piece in self.pieces:
            factor = self.denominator // piece.denominator
            own = multiply_out(piece.program, piece.bounds)
            spend(len(own) * factor.bit_length() / 100)
            expanded[piece.lengths] = {monomial: c * factor for monomial, c in own.items()}
        return expanded

    @cached_property
    def coefficient_blocks(self) -> list[Block]:
        """The distinct blocks of the coefficient matrix M, up to positive factors."""
        matrix, scale = moments(self.monomials, len(self.alphabet))
        return self._distinct(matrix, scale, "M")

    @cached_property
    def word_blocks(self) -> list[Block]:
        """The same for the matrix N with K = Σ N[I, J]·[x at the positions I = y at J]."""
        matrix = empty_matrix()
        for (m, n), monomials in self.monomials.items():
            spend(sum(10 + 2 * len(monomial) for monomial in monomials))
            for monomial, coefficient in monomials.items():
                require(words := as_words(monomial), "a product does not compare words in order")
                in_x, in_y = words or ((), ())
                matrix[in_x, m][in_y, n] += coefficient
        return self._distinct(matrix, 1, "N")

    def _distinct(self, matrix: Matrix, scale: int, name: str) -> list[Block]:
        matrix = symmetric_part(matrix, self.tolerance)
        if self.conditional:
            matrix = without_constants(matrix, self.lengths)
        found = {entries: (rows, common) for rows, entries, common in blocks(matrix)}
        unit = Fraction(1, 2 * scale * self.denominator)
        return [
            Block(rows, self._banded(entries, len(rows), name), common * unit)
            for entries, (rows, common) in sorted(found.items(), key=lambda item: item[1][0][0])
        ]

    def _banded(self, entries: Entries, size: int, name: str) -> Diagonals:
        offsets = sorted({0, *(i - j for i, j, _ in entries)})
        spend(50 + size * len(offsets) / 4)
        diagonals: dict[int, list[Any]] = {offset: [0] * (size - offset) for offset in offsets}
        for i, j, value in entries:
            diagonals[i - j][j] = (
                value * (1 + self.tolerance) if i == j and self.tolerance else value
            )
        listed = tuple((offset, tuple(values)) for offset, values in diagonals.items())
        return Diagonals(f"a block of {name} of size {size}", listed)

    def describe(self) -> str:
        return f"the polynomial {self.spelled()}"

    def spelled(self, sign: int = 1) -> str:
        """The first terms of the piece for the longest strings, in Python's notation."""
        longest = self.by_lengths[self.lengths[-1], self.lengths[-1]]
        text = ""
        for part in spell(longest.program, self.alphabet, Fraction(sign, longest.denominator)):
            if len(text := text + part) > _SHOWN_CHARACTERS and part.startswith(" "):
                return f"{text}…"
        return text

    def strings(self) -> str:
        """Its inputs in words."""
        first, last = self.lengths[0], self.lengths[-1]
        lengths = f"length {first}" if first == last else f"lengths {first} to {last}"
        if len(self.lengths) <= last - first:
            lengths = f"lengths {', '.join(map(str, self.lengths))}"
        return f"strings of {lengths} over {show_letters(self.alphabet)}"

    def scope(self) -> str:
        """Its inputs, and any tolerance."""
        within = f", to tolerance {show_number(self.tolerance)}" if self.tolerance else ""
        return f"on all {self.strings()}{within}"

    def covers(self, domain: Any, status: Status) -> str:
        summing = ", for coefficients that sum to 0" if self.conditional else ""
        return f"{self.describe()}, {self.scope()}{summing}"


class Traced(Term):
    """A user's function, which is taken to compute a polynomial K in exact arithmetic.

    A "distance" computes −K, and the claim is about its negative type. An "exponential" computes
    a·exp(t·K) for some a, t > 0.
    """

    name: str
    role: Literal["kernel", "distance", "exponential"]
    polynomial: Polynomial

    def __post_init__(self) -> None:
        super().__post_init__()
        is_kernel = self.role == "kernel"
        require(self.polynomial.conditional != is_kernel, "the polynomial does not fit its role")

    def describe(self) -> str:
        return f"the function {self.name}"

    def covers(self, domain: Any, status: Status) -> str:
        polynomial = self.polynomial
        traced = polynomial.spelled(-1 if self.role == "distance" else 1)
        if self.role == "exponential":
            traced = f"a·exp(t·K) with a, t > 0 and K = {traced}"
        question = "the negative type of " if self.role == "distance" else ""
        longest = f"At length {polynomial.lengths[-1]} its" if polynomial.lengths[1:] else "Its"
        return f"{question}{self.describe()}, {polynomial.scope()}. {longest} trace is {traced}"


class Enumerated(Term):
    """A user's function on a finite domain, by the matrix of the values that it gave there.

    A refutation may hold the values on some of the points only.
    """

    name: str
    points: str
    values: Term

    def describe(self) -> str:
        return f"the function {self.name} on {self.points}"

    def covers(self, domain: Any, status: Status) -> str:
        held = self.values.covers(domain, status).partition(";")[0]
        return f"{self.describe()}, by its recorded values: {held}"
