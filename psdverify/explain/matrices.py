"""The evidence on one matrix in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, argue, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.matrices.asymmetry import Asymmetry
from psdverify.proof.matrices.basis import Basis
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.factor import Factor
from psdverify.proof.matrices.given_dominance import GivenDominance
from psdverify.proof.matrices.given_vector import GivenVector
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.matrices import sparse_vector


@argue.register
def _vector(rule: Vector | GivenVector, step: Derivation) -> Argument:
    matrix, _ = step.subject
    vector = sparse_vector(rule.indices, rule.values, matrix.size)
    text = say(
        r"""Let $v$ be $(@values)$ at the rows $(@rows)$, counted from 1, and $0$ elsewhere. In exact
        arithmetic its quadratic form is $@form$, which is negative.""",
        values=list(vector.values()),
        rows=[index + 1 for index in vector],
        form=matrix.form(vector) if isinstance(rule, Vector) else rule.forms(matrix)[0],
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
    text = r"""Gaussian elimination in fractions writes it as $LDL^\top$, and no entry of the diagonal
        matrix $D$ is negative."""
    return Argument("exact elimination", say(text))


@argue.register
def _asymmetry(rule: Asymmetry, step: Derivation) -> Argument:
    text = """It is not symmetric: the entries $A[@i, @j]$ and $A[@j, @i]$, counted from 0, differ by
        more than the tolerance."""
    return Argument("symmetry", say(text, i=rule.row, j=rule.column))


@argue.register
def _basis(rule: Basis, step: Derivation) -> Argument:
    text = """It is symmetric to within the tolerance, and in exact arithmetic every row is a
        combination of @count rows. So it is PSD if its block on those rows is."""
    return Argument("a basis of rows", say(text, count=len(rule.rows)))
