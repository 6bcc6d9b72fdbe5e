"""The evidence on one matrix in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, argue, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.matrices.anchoring import Anchoring
from psdverify.proof.matrices.asymmetry import Asymmetry
from psdverify.proof.matrices.balanced_vector import BalancedVector
from psdverify.proof.matrices.basis import Basis
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.factor import Factor
from psdverify.proof.matrices.given_dominance import GivenDominance
from psdverify.proof.matrices.given_vector import GivenVector
from psdverify.proof.matrices.spanning import Spanning
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.matrices import sparse_vector


@argue.register
def _vector(rule: Vector | GivenVector, step: Derivation) -> Argument:
    matrix, _ = step.subject
    vector = sparse_vector(rule.indices, rule.values, matrix.size)
    text = say(
        r"""Let $v$ be $(@values)$ at the rows $(@rows)$, counted from 1, and $0$ elsewhere. In
        exact arithmetic its quadratic form is $@form$, which is negative.""",
        values=list(vector.values()),
        rows=[index + 1 for index in vector],
        form=matrix.form(vector),
    )
    return Argument("a negative vector", text)


@argue.register
def _dominance(rule: Dominance | GivenDominance, step: Derivation) -> Argument:
    text = """In exact arithmetic, each diagonal entry is at least the sum of the absolute values of
        the other entries in its row."""
    return Argument("Gershgorin's theorem", say(text))


@argue.register
def _factor(rule: Factor, step: Derivation) -> Argument:
    text = r"""After its rows and columns are scaled by powers of two, it equals $RR^\top + E$ for a
        matrix $R$ of integers. In exact arithmetic $E$ is diagonally dominant, so both terms are
        PSD."""
    return Argument("a Cholesky factor", say(text))


@argue.register
def _elimination(rule: Elimination, step: Derivation) -> Argument:
    text = r"""Gaussian elimination in fractions writes it as $LDL^\top$, and no entry of the
        diagonal matrix $D$ is negative."""
    return Argument("exact elimination", say(text))


@argue.register
def _asymmetry(rule: Asymmetry, step: Derivation) -> Argument:
    text = """It is not symmetric: the entries $A[@i, @j]$ and $A[@j, @i]$, counted from 0, differ
        by more than the tolerance."""
    return Argument("symmetry", say(text, i=rule.row, j=rule.column))


@argue.register
def _basis(rule: Basis, step: Derivation) -> Argument:
    matrix, _ = step.subject
    text = r"""It is symmetric to within the tolerance $\tau = @tolerance$. Take its symmetric part,
        and multiply the diagonal by $1 + \tau$. In exact arithmetic, every row of the result is a
        combination of @count rows. So it is PSD if its block on those rows is."""
    return Argument("a basis of rows", say(text, tolerance=matrix.tolerance, count=len(rule.rows)))


@argue.register
def _spanning(rule: Spanning, step: Derivation) -> Argument:
    matrix, _ = step.subject
    text = r"""Let $R$ be the @count rows that the proof states, and $B$ their square block. It is
        symmetric, and invertible because its determinant is not $0$ modulo a prime. The only
        symmetric matrix of rank @count with these rows is $R^\top B^{-1} R$, which is PSD if $B$
        is."""
    trust = "that the stated rows span the matrix, which verify checked in exact arithmetic"
    return Argument("spanning rows", say(text, count=len(matrix.rows)), [trust])


@argue.register
def _anchoring(rule: Anchoring, step: Derivation) -> Argument:
    distances, _ = step.subject
    text = r"""The matrix $D$ is symmetric to within $\varepsilon = @tolerance$. Let
        $b = (D + D^\top)/2 - \varepsilon I$, and call
        $K_{ij} = @constant + b_{i0} + b_{j0} - b_{00} - b_{ij}$ the anchored matrix. If the
        coefficients $c$ sum to zero, then $c^\top K c = -c^\top b c$. So $D$ is of negative type,
        to within $\varepsilon$, if $K$ is PSD."""
    prose = say(text, tolerance=distances.tolerance, constant=rule.constant)
    return Argument("Schoenberg's criterion", prose)


@argue.register
def _balanced_vector(rule: BalancedVector, step: Derivation) -> Argument:
    matrix = step.subject[0].matrix
    vector = sparse_vector(rule.indices, rule.values, matrix.size)
    text = say(
        r"""Let $c$ be $(@values)$ at the rows $(@rows)$, counted from 1, and $0$ elsewhere. These
        sum to zero, and in exact arithmetic $c^\top D c = @form$, which is positive. So the matrix
        $D$ is not of negative type.""",
        values=list(vector.values()),
        rows=[index + 1 for index in vector],
        form=matrix.form(vector),
    )
    return Argument("coefficients that sum to zero", text)
