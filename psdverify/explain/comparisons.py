"""The rules about polynomials in comparisons, in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, Prose, argue, describe, say
from psdverify.proof.comparisons.coefficient_matrix import EveryBlock, OneBlock
from psdverify.proof.comparisons.enumeration import Enumeration
from psdverify.proof.comparisons.matching_words import MatchingWords
from psdverify.proof.comparisons.parts import Parts
from psdverify.proof.comparisons.strings import Asymmetry, NegativeForm
from psdverify.proof.comparisons.trace import Trace
from psdverify.proof.comparisons.written_out import WrittenOut
from psdverify.proof.derivation import Derivation
from psdverify.terms.comparisons import Polynomial, Traced
from psdverify.terms.numerals import show_number
from psdverify.witnesses.comparisons import as_input

_LEMMA = "Lemma 1 for polynomials"
_MATRIX = r"""Choose functions $h_0 = 1, h_1, \ldots$ of one letter that form an orthogonal basis.
    Their products $\varphi(x) = \prod_i h_{t_i}(x_i)$ are then a basis of the functions of a
    string. Let $M_{\varphi\psi}$ be the mean of $K(x, y)\,\varphi(x)\,\psi(y)$ over all strings.
    This matrix is congruent to the whole Gram matrix, so the two have the same status."""
_CONDITIONAL = " Since the coefficients sum to $0$, the constant function is left out."
_NOTATION = " A bracket [a = b] is 1 if the letters agree and 0 if not. Positions count from 0."
_SUMMING = ", for coefficients that sum to 0,"


def reason(step: Derivation) -> str:
    """One line on how a polynomial was decided."""
    polynomial, _ = step.subject
    rule, blocks = step.rule, len(step.premises)
    if isinstance(rule, Parts):
        return "it is made of PSD parts by sums and products"
    if isinstance(rule, MatchingWords):
        return "it compares words, and the matrix of their coefficients is PSD"
    if isinstance(rule, EveryBlock):
        return f"each block of its coefficient matrix is PSD ({blocks} distinct)"
    if isinstance(rule, OneBlock):
        rows = len(polynomial.coefficient_blocks[rule.block].rows)
        return f"its coefficient matrix is not PSD, in a block of size {rows}"
    if isinstance(rule, NegativeForm):
        value = show_number(polynomial.form(rule.strings, rule.coefficients))
        form = "−Σ cᵢ cⱼ d(xᵢ, xⱼ)" if polynomial.conditional else "Σ cᵢ cⱼ k(xᵢ, xⱼ)"
        return f"{form} = {value} on {len(rule.strings)} of the strings, in exact arithmetic"
    return "it is not symmetric"


@describe.register
def _polynomial(term: Polynomial) -> Prose:
    summing = _SUMMING if term.conditional else ""
    return say("the polynomial $K$ = @text@summing", text=term.spelled(), summing=summing)


@describe.register
def _traced(term: Traced) -> Prose:
    if term.role == "distance":
        return say(r"for every $t > 0$, $\exp(-t\,d)$ with $d$ the function @name", name=term.name)
    return say("the function @name", name=term.name)


@argue.register
def _trace(rule: Trace, step: Derivation) -> Argument:
    term, _ = step.subject
    text = {
        "kernel": "It gave the polynomial $K$ when it was run on symbolic @strings.",
        "distance": r"""It gave $d = -K$ when it was run on symbolic @strings. By Schoenberg's
            theorem, $\exp(tK)$ is PSD for all $t > 0$ exactly when $K$ is PSD for coefficients that
            sum to $0$.""",
        "exponential": r"""It gave $a \exp(tK)$ with $a, t > 0$ when it was run on symbolic
            @strings. By Schoenberg's theorem that is PSD if $K$ is PSD for coefficients that sum
            to $0$.""",
    }[term.role]
    trust = (
        f"that {term.name} computes its trace, up to rounding (the two were compared on real "
        "strings, but a proof file holds no code)"
    )
    return Argument("trace", say(text + _NOTATION, strings=term.polynomial.strings()), [trust])


@argue.register
def _written_out(rule: WrittenOut, step: Derivation) -> Argument:
    return Argument(
        "definition", say("On these strings its definition is that polynomial." + _NOTATION)
    )


@argue.register
def _enumeration(rule: Enumeration, step: Derivation) -> Argument:
    term, _ = step.subject
    if step.claim.status == "psd":
        text = (
            "The matrix holds its values on every pair of points, so it contains each Gram matrix."
        )
    else:
        text = "The matrix holds its values on some of the points, or on all of them."
    trust = f"that {term.name} gives the recorded values (a proof file holds no code)"
    return Argument("enumeration", say(text), [trust])


@argue.register
def _blocks(rule: EveryBlock | OneBlock, step: Derivation) -> Argument:
    polynomial, _ = step.subject
    text = _MATRIX + _CONDITIONAL * polynomial.conditional
    if isinstance(rule, EveryBlock):
        text += """ The matrix is block diagonal. Up to positive factors it has @count distinct
            blocks, and each is PSD."""
        return Argument(_LEMMA, say(text, count=len(step.premises)))
    letters, rows = len(polynomial.alphabet), polynomial.coefficient_blocks[rule.block].rows
    positions = sorted({code // letters for feature, _ in rows for code in feature})
    if not positions:
        return Argument(_LEMMA, say(text + " Its block of constant functions is not PSD."))
    text += " Its block for some products over the positions $@positions$ is not PSD."
    return Argument(_LEMMA, say(text, positions=positions))


@argue.register
def _words(rule: MatchingWords, step: Derivation) -> Argument:
    polynomial, _ = step.subject
    text = r"""Multiplied out, it is $\sum_{I,J} N_{IJ}\,[x_I = y_J]$, where $x_I$ is the word that
        $x$ has at the positions $I$. That is the sum over all words $w$ of $u_w(x)^T N u_w(y)$,
        where the vector $u_w(x)$ marks the positions at which $x$ has $w$. So it is PSD if $N$ is.
        Up to positive factors $N$ has @count distinct diagonal blocks, and each is PSD."""
    text += _CONDITIONAL * polynomial.conditional
    return Argument("Lemma 1 for words", say(text, count=len(step.premises)))


@argue.register
def _parts(rule: Parts, step: Derivation) -> Argument:
    polynomial, _ = step.subject
    text = r"""A comparison $[x_i = y_i]$ is PSD. So is a product of PSD kernels, and a sum of them
        with coefficients $\ge 0$. The polynomial is made in those ways from such comparisons"""
    text += " and from PSD parts." if step.premises else " alone."
    return Argument("Schur's product theorem", say(text + _CONDITIONAL * polynomial.conditional))


@argue.register
def _negative_form(rule: NegativeForm, step: Derivation) -> Argument:
    polynomial, _ = step.subject
    text = "Its form on the @count strings of the witness is $@value$."
    value = polynomial.form(rule.strings, rule.coefficients)
    return Argument("a negative form", say(text, count=len(rule.strings), value=value))


@argue.register
def _asymmetry(rule: Asymmetry, step: Derivation) -> Argument:
    polynomial, _ = step.subject
    text = say(
        "For $x$ = @x and $y$ = @y, $K(x, y) = @here$ but $K(y, x) = @there$.",
        x=f"{as_input(rule.x, polynomial.alphabet)!r:.200}",
        y=f"{as_input(rule.y, polynomial.alphabet)!r:.200}",
        here=polynomial.value(rule.x, rule.y),
        there=polynomial.value(rule.y, rule.x),
    )
    return Argument("symmetry", text)
