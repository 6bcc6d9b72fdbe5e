"""With a null vector for each other row, a matrix is congruent to its block on ``rows`` plus 0."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.data import Count
from psdverify.terms.matrices import Block, Given, Rational, sparse_vector


class Basis(Rule):
    rows: tuple[Count, ...]
    null_vectors: tuple[tuple[tuple[Count, ...], tuple[Fraction, ...]], ...]

    def check(self, term: Given, domain: Rows, status: Proved) -> list[Claim]:
        rows, basis = term.symmetric_rows, set(self.rows)
        spanned = set(basis)
        for indices, values in self.null_vectors:
            vector = sparse_vector(indices, values, term.size)
            outside = [index for index, value in vector.items() if value and index not in basis]
            require(len(outside) == 1, "a null vector must use exactly one row outside the basis")
            image: dict[int, Rational] = defaultdict(int)
            for index, value in vector.items():
                spend(len(row := rows.get(index, {})) / 5)
                for column, entry in row.items():
                    image[column] += value * entry
            require(not any(image.values()), "a null vector is not null")
            spanned.update(outside)
        require(spanned >= rows.keys(), "a row is neither in the basis nor shown to depend on it")
        return [Claim(Block(term, self.rows), domain, status)]
