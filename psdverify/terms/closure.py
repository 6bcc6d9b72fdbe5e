"""Kernels that make sense on any inputs, and the ways to build one kernel from others."""

from __future__ import annotations

from fractions import Fraction

from psdverify.terms.base import Term
from psdverify.terms.data import Count


class Named(Term):
    """The class or function of this name, which is taken to compute ``term``.

    ``parameters`` are those that it was given, as text for the reader. No rule looks at them.
    """

    name: str
    term: Term
    parameters: tuple[tuple[str, str], ...] = ()

    def describe(self) -> str:
        return f"this kernel ({self.name})"


class Opaque(Term):
    """Code of which nothing is known. No rule is about it."""

    name: str

    def describe(self) -> str:
        return self.name


class Constant(Term):
    """The same value on every pair."""

    value: Fraction


class Features(Term):
    """Σ c·φ(x)·φ(y) over features φ, where each c is a product of some of the ``weights``.

    ``features`` says in words what they are, such as "the counts of words".
    """

    features: str
    weights: tuple[Fraction, ...] = ()


class Sum(Term):
    """The sum of the parts."""

    parts: tuple[Term, ...]


class Product(Term):
    """The product of the parts, value by value. A multiple is a product with a ``Constant``."""

    parts: tuple[Term, ...]


class Power(Term):
    """Each value of the part, raised to the exponent."""

    part: Term
    exponent: Count


class Normalized(Term):
    """k(x, y) / √(k(x, x)·k(y, y)), and 0 where a diagonal value is 0."""

    part: Term


class Pullback(Term):
    """k(f(x), f(y)) for some function f of one input."""

    part: Term


class Convolution(Term):
    """Σ Πₙ kₙ(aₙ, bₙ), over the ways to split x into (a₁, a₂, …) and y into (b₁, b₂, …)."""

    parts: tuple[Term, ...]
