"""With S = diag(2^exponents), a matrix A is PSD if SAS − RRᵀ is diagonally dominant."""

from __future__ import annotations

from operator import add, mul

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.data import PositiveCount
from psdverify.terms.matrices import Band


class Factor(Rule):
    """``diagonals`` are the lower diagonals of the integer matrix R, ``stride`` apart."""

    exponents: tuple[int, ...]
    stride: PositiveCount
    diagonals: tuple[tuple[int, ...], ...]

    def check(self, term: Band, domain: Rows, status: Proved) -> list[Claim]:
        size, exponents = term.size, self.exponents
        factor = {step * self.stride: values for step, values in enumerate(self.diagonals)}
        sizes = {len(exponents), *(offset + len(values) for offset, values in factor.items())}
        require(sizes == {size}, "the factor does not fit the matrix")
        stored = {0, *term.offsets}
        bits = max(
            (max(map(abs, values), default=0) for values in factor.values()), default=0
        ).bit_length()
        spend(sum(map(len, factor.values())) * len(factor) * (0.04 + bits**2 / 10**7))
        spend(size * len(stored) * (3 + max(map(abs, exponents), default=0) / 100))

        surplus = [0] * size
        for offset in stored | factor.keys():
            # Entry (j + offset, j) of RRᵀ sums R[j + offset, j − back]·R[j, j − back].
            square = [0] * (size - offset)
            for back, values in factor.items():
                if back + offset in factor:
                    products = map(mul, factor[back + offset], values)
                    square[back:] = map(add, square[back:], products)
            is_stored = offset in stored
            for column, explained in enumerate(square):
                top, bottom = term.entry(column, offset).as_integer_ratio() if is_stored else (0, 1)
                power = exponents[column] + exponents[column + offset]
                top, bottom = top << max(power, 0), bottom << max(-power, 0)
                residual = top - explained * bottom
                # Both divisions round against the claim.
                if offset == 0:
                    surplus[column] += residual // bottom
                else:
                    surplus[column] += (loss := -abs(residual) // bottom)
                    surplus[column + offset] += loss
        require(all(value >= 0 for value in surplus), "the factor's residual is not dominant")
        return []
