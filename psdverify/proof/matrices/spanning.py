"""A matrix RᵀB⁻¹R, given by its rows R and their invertible block B, is PSD if B is."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.matrices import Diagonals, Spanned

_PRIME = 2**61 - 1


class Spanning(Rule):
    def check(self, term: Spanned, domain: Rows, status: Proved) -> list[Claim]:
        rank = len(term.rows)
        spend(rank**3 / 10)
        block = [[row[column] for column in term.basis] for row in term.rows]
        mirrored = [list(column) for column in zip(*block, strict=True)]
        require(block == mirrored, "the block of the spanning rows is not symmetric")
        require(_is_invertible(block), "the block of the spanning rows is not shown invertible")
        diagonals = tuple(
            (offset, tuple(block[i + offset][i] for i in range(rank - offset)))
            for offset in range(rank)
        )
        name = f"the block on its {rank} spanning rows"
        return [Claim(Diagonals(name, diagonals), domain, status)]


def _is_invertible(block: list[list[Fraction]]) -> bool:
    """Whether elimination modulo a prime meets no zero pivot, so that the determinant is not 0."""
    rows = [[v.numerator * pow(v.denominator, -1, _PRIME) % _PRIME for v in row] for row in block]
    while rows:
        (pivot, *first), *rest = rows
        if not pivot:
            return False
        inverse = pow(pivot, -1, _PRIME)
        first = [value * inverse % _PRIME for value in first]
        rows = [
            [(x - lead * y) % _PRIME for x, y in zip(row, first, strict=True)]
            for lead, *row in rest
        ]
    return True
