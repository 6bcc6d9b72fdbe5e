"""Lemma 1 and its converses in words."""

from __future__ import annotations

from typing import Any

from psdverify.explain.prose import Argument, Prose, TeX, argue, describe, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.lifts.constant_strings import ConstantStrings
from psdverify.proof.lifts.deep_leaves import DeepLeaves
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.lifts.mutations import Mutations
from psdverify.proof.lifts.one_length import OneLength
from psdverify.proof.lifts.padding import Padding
from psdverify.proof.lifts.spans import Spans, expand
from psdverify.terms import lifts
from psdverify.terms.base import show_letters

_CONVERSE = "Lemma 1, converse"
_DIFFERENCE = """The difference of a string at a position is the string with one letter there, minus
    the string with another. It cancels every term that does not read that position. """


@describe.register
def _lift(term: lifts.Lift) -> Prose:
    match term.base:
        case lifts.Words(betas) | lifts.Subsequences(betas) if betas != lifts.Words().betas:
            return say(
                r"""the lift $\sum_n \beta_n \sum_{i,j} C_{ij}\,m_n(i, j)$, where $m_n(i, j)$ counts
                the equal @parts of $n$ letters that start at $i$ in $x$ and at $j$ in $y$, and
                $\beta = (@betas)$,""",
                parts="words" if isinstance(term.base, lifts.Words) else "subsequences",
                betas=betas,
            )
        case lifts.Words() | lifts.Subsequences():
            return say(r"Eq. (5) with plain matching of letters, $\sum_{i,j} C_{ij}\,[x_i = y_j]$,")
        case lifts.Subtrees(by):
            return say(
                r"the lift that adds $C_{ij}$ for equal subtrees at positions $i$ and $j$ by @by",
                by="depth" if by == "depth" else "pre-order",
            )
        case lifts.Parts():
            return say(r"the lift that adds $C_{ij}\,k(a, b)$ for parts $a$ and $b$ at $i$ and $j$")
    return say(r"Eq. (5), $K(x, y) = \sum_{i,j} C_{ij}\,k(x_i, y_j)$,")


@describe.register
def _table(term: lifts.Table) -> Prose:
    return say("the table $k$ on @letters", letters=show_letters(term.letters))


@argue.register
def _lemma1(rule: Lemma1, step: Derivation) -> Argument:
    lift, domain = step.subject
    if not (orders := lift.orders(domain)):
        return Argument("Lemma 1", say("No part that counts fits into these inputs, so it is $0$."))
    text = r"""Write $C = RR^\top$, and let $\varphi$ be the features of the PSD kernel that
        compares two parts. Then the lift is the inner product of the features
        $\sum_i R_{im}\,\varphi(x_i)$, where $x_i$ is the part at position $i$."""
    if orders != [1]:
        text += """ Longer parts start at fewer positions. They use leading blocks of $C$, and a
            block of a PSD matrix is PSD."""
    trusts = ["that == on the letters or parts is an equivalence relation"]
    if isinstance(lift.base, lifts.EveryCharacterKernel):
        trusts = []
    if isinstance(lift.base, lifts.Parts):
        trusts.append("that your own functions depend on their arguments alone")
    return Argument("Lemma 1", say(text), trusts)


@argue.register
def _differences(rule: Differences, step: Derivation) -> Argument:
    lift, domain = step.subject
    if (degree := lift.degree(domain)) == 1:
        places = "at $i$. Under plain matching of letters"
    elif isinstance(lift.base, lifts.Subsequences):
        places = """at $i$ and at the last @rest positions. Only one subsequence of @degree letters
            is left, so"""
    else:
        places = (
            "at both ends of the word of @degree letters at $i$. No shorter word reads both, so"
        )
    text = rf"""Take $v$ with $v^\top C v < 0$, and add up $v_i$ times the difference of a constant
        string {places} the form of this combination is a positive multiple of $v^\top C v$."""
    return Argument(_CONVERSE, say(_DIFFERENCE + text, degree=degree, rest=degree - 1))


@argue.register
def _mutations(rule: Mutations, step: Derivation) -> Argument:
    lift, _ = step.subject
    a, b = (repr(lift.base.letters[number]) for number in rule.letters)
    text = r"""Take $v$ with $v^\top C v < 0$, and add up $v_i$ times the difference at $i$ of a
        constant string, between the letters $a$ = @a and $b$ = @b. The form is $v^\top C v$ times
        $k(a, a) + k(b, b) - 2k(a, b) = @distance$."""
    distance = lift.base.distance(*rule.letters)
    return Argument(_CONVERSE, say(_DIFFERENCE + text, a=a, b=b, distance=distance))


@argue.register
def _constant_strings(rule: ConstantStrings, step: Derivation) -> Argument:
    lift, domain = step.subject
    text = """On strings that repeat one letter, the kernel is the table times the sum of all
        entries of $C$. That sum is $@total$, which is positive."""
    return Argument("constant strings", say(text, total=lift.block(domain).total()))


@argue.register
def _deep_leaves(rule: DeepLeaves, step: Derivation) -> Argument:
    text = r"""Take $v$ with $v^\top C v < 0$. For each $i$, give the coefficient $v_i$ to a path
        with labels of its own that ends in $N$ equal leaves at position $i$. The leaves add
        $N^2\,v^\top C v$ to the form, and the rest does not grow with $N$."""
    return Argument(_CONVERSE, say(text))


@argue.register
def _spans(rule: Spans, step: Derivation) -> Argument:
    lift, domain = step.subject
    text = r"""On $q = @q$ letters, $[a = b] = q^{-1} \sum_t \chi_t(a)\,\chi_t(b)$ for orthonormal
        functions $\chi_0 = 1, \chi_1, \ldots$ Multiplying out gives
        $$K(x, y) = c + \sum_\pi \sum_{p,r} M_m[p, r]\,\chi_\pi(x \text{ at } p)\,
        \chi_\pi(y \text{ at } r).$$ Here $\pi$ runs over the patterns, which are products of the
        $\chi_t$ that span $m$ positions, and $c$ is the kernel's mean over all strings. With $C_n$
        the block of $C$ for words of $n$ letters, the matrix of those patterns is
        $$M_m[p, r] = \sum_{n \ge m} \beta_n q^{-n} \sum_{o=0}^{n-m} C_n[p - o, r - o].$$
        The patterns are linearly independent, so $K$ is PSD exactly when $c \ge 0$ and every $M_m$
        is PSD. """
    if rule.failing and step.claim.status == "not_psd":
        values: dict[str, Any] = {"m": TeX(str(rule.failing))}
        text += "That fails for $m = @m$."
    else:
        values = {"c": expand(lift, domain)[0]}
        text += "Here $c = @c$."
    return Argument("expansion in patterns", say(text, q=len(domain.alphabet), **values))


@argue.register
def _padding(rule: Padding, step: Derivation) -> Argument:
    text = """Give the feature vector $0$ to each part, or each window, that lies past the end of a
        string. Then the proof of Lemma 1 holds for strings of any lengths together."""
    return Argument("Lemma 1", say(text))


@argue.register
def _one_length(rule: OneLength, step: Derivation) -> Argument:
    return Argument("restriction", say("It already fails on strings of one length."))
