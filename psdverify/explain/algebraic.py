"""The arguments about weights that are algebraic or periodic."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from psdverify.explain.prose import Argument, Prose, TeX, argue, describe, say, tex
from psdverify.proof.algebraic.common_field import CommonField
from psdverify.proof.algebraic.double_roots import DoubleRoots
from psdverify.proof.algebraic.lemma1 import RealLemma1
from psdverify.proof.algebraic.null_vectors import NullVectors
from psdverify.proof.algebraic.periodic import Periodic
from psdverify.proof.algebraic.rounding import Rounding
from psdverify.proof.derivation import Derivation
from psdverify.terms.algebraic import RealCoefficients, RealWeights
from psdverify.terms.roots import Algebraic, Real, Root

_SHOWN = 8


def _polynomial(coefficients: Sequence[Fraction], variable: str) -> str:
    terms = []
    for power, value in reversed([pair for pair in enumerate(coefficients) if pair[1]]):
        size = "" if abs(value) == 1 and power else tex(abs(value)).source
        monomial = [size, rf"{size}\,{variable}", rf"{size}\,{variable}^{{{power}}}"][min(power, 2)]
        terms.append(f"{'-' if value < 0 else '+'} {monomial}")
    shown = terms if len(terms) <= _SHOWN else [*terms[:2], r"+ \cdots", terms[-1]]
    return " ".join(shown).removeprefix("+ ")


def _name(root: Root, roots: Sequence[Root]) -> str:
    return rf"\alpha_{{{roots.index(root) + 1}}}" if roots[1:] else r"\alpha"


def _pattern(pattern: Sequence[Real], roots: Sequence[Root]) -> str:
    items = [
        _polynomial(w.polynomial, _name(w.root, roots))
        if isinstance(w, Algebraic)
        else tex(w).source
        for w in pattern[:_SHOWN]
    ]
    listed = r",\allowbreak ".join(items + [r"\ldots"] * (len(pattern) > _SHOWN))
    return f"({listed})" if pattern[1:] else listed


def _repeats(term: RealCoefficients) -> bool:
    patterns = [(0, term.positions), *term.shifts]
    return any(1 < len(one) < (term.length or math.inf) - shift for shift, one in patterns)


@describe.register
def _coefficients(term: RealCoefficients) -> Prose:
    roots = term.roots
    values = [f"w = {_pattern(term.positions, roots)}"]
    values += [rf"\bar w_{{{s}}} = {_pattern(one, roots)}" for s, one in term.shifts[:_SHOWN]]
    values += [r"\ldots"] * (len(term.shifts) > _SHOWN)
    prose = say(
        "the coefficient matrix $C$ @size for the weights $@values$@repeat,",
        size="of every length" if term.length is None else f"on {term.length} positions",
        values=TeX(r",\ \allowbreak ".join(values)),
        repeat=", which repeat" if _repeats(term) else "",
    )
    for root in roots[:_SHOWN]:
        text = say(
            r"where $@name$ is the root of $@polynomial$ between $@low$ and $@high$,",
            name=TeX(_name(root, roots)),
            low=float(root.low) if abs(root.low) < 10**5 else root.low,
            high=float(root.high) if abs(root.high) < 10**5 else root.high,
            polynomial=TeX(_polynomial(root.polynomial, "x")),
        )
        prose = (*prose, " ", *text)
    return (*prose, " and so on,") if roots[_SHOWN:] else prose


@describe.register
def _weights(term: RealWeights) -> Prose:
    return ("Eq. (5) with these weights, taken for every PSD character kernel,",)


@argue.register
def _lemma1(rule: RealLemma1, step: Derivation) -> Argument:
    text = r"""The kernel is $\sum_{i,j} C_{ij}\,k(x_i, y_j)$, which is PSD for every PSD $k$
        exactly when $C$ is."""
    has_roots = step.subject[0].coefficients.roots
    trusts = ["SymPy's minimal polynomial and numerical value of each irrational weight"]
    return Argument("Lemma 1", say(text), trusts if has_roots else [])


@argue.register
def _rounding(rule: Rounding, step: Derivation) -> Argument:
    if not step.subject[0].roots:
        return Argument("rational weights", say("Every weight is rational, so none is rounded."))
    text = r"""Round each weight to a fraction, within a share $\varepsilon = 2^{-@bits}$ of its
        size. With $S$ shifts and a unit diagonal, that moves a PSD matrix by at most
        $6S\varepsilon$ in norm. The rounded shift weights were then @changed by
        $1 - 6S\varepsilon$, which makes up for it."""
    changed = "divided" if step.claim.status == "psd" else "multiplied"
    return Argument("rounding", say(text, bits=TeX(str(rule.bits)), changed=changed))


@argue.register
def _common_field(rule: CommonField, step: Derivation) -> Argument:
    text = """Each of the roots is a polynomial in one other root. That was checked by putting it
        into the root's own polynomial and interval. So these are the same weights."""
    return Argument("a primitive element", say(text))


@argue.register
def _null_vectors(rule: NullVectors, step: Derivation) -> Argument:
    text = r"""For each $k$ in $\{@rows\}$ there is a vector $v$ with $Cv = 0$ exactly, which is
        not $0$ at position $k$ and is $0$ at the others. Adding it to a vector changes no form,
        so the weights of these positions may be set to $0$."""
    return Argument("null vectors", say(text, rows=[index + 1 for index, _ in rule.vectors]))


@argue.register
def _double_roots(rule: DoubleRoots, step: Derivation) -> Argument:
    text = r"""Flat weights are PSD at every length exactly when
        $f(\theta) = 1 + 2\sum_s \bar w_s \cos s\theta$ is never negative. In exact arithmetic
        $f = c\,|g|^2 h$, where $c$ is a constant, $g$ is a polynomial in $e^{i\theta}$, and $h$
        is the $f$ of other weights. (The shifts were first divided by their greatest common
        divisor.) As $f$ has the mean $1$, $c$ is positive."""
    return Argument("double roots", say(text))


@argue.register
def _periodic(rule: Periodic, step: Derivation) -> Argument:
    text = r"""The weights have the period $p = @period$. So $C$ is PSD at every length exactly
        when the $p \times p$ matrix $F_{ij}(\theta) = \sum_m C_{i,j+mp}\,e^{im\theta}$ is PSD at
        every $\theta$. That is so exactly when, for each $k$, the sum $e_k(\theta)$ of its
        principal minors of size $k$ is never negative. """
    if step.premises:
        text += r"""For $k \in \{@orders\}$, $e_k$ over its mean is the function
            $1 + 2\sum_s \bar w_s \cos s\theta$ of certain flat weights, whose matrix is PSD at
            every length exactly when that function is never negative."""
    elif rule.scales:
        text += r"For $k \in \{@orders\}$, $e_k$ is not $0$ and has no positive mean."
    values = {"period": step.subject[0].period, "orders": [order for order, _ in rule.scales]}
    return Argument("the Fourier transform by blocks", say(text, **values))
