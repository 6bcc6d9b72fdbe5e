"""C, the paper's conditions on it, and flat weights at every length, in words."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from psdverify.explain.prose import Argument, Prose, TeX, argue, describe, say, tex
from psdverify.proof.derivation import Derivation
from psdverify.proof.weights.corollary1 import Corollary1
from psdverify.proof.weights.corollary2 import Corollary2
from psdverify.proof.weights.symbol_factor import SymbolFactor
from psdverify.proof.weights.symbol_point import SymbolPoint
from psdverify.proof.weights.theorem1 import Theorem1
from psdverify.proof.weights.theorem2 import Theorem2
from psdverify.terms.weights import Coefficients

_SHOWN_SHIFTS = 10
_SYMBOL = r"""For flat weights, $v^\top C v$ is the mean over $\theta$ of
    $f(\theta)\,|\sum_j v_j e^{ij\theta}|^2$, where
    $f(\theta) = 1 + 2\sum_s \bar w_s \cos s\theta$."""


@describe.register
def _coefficients(term: Coefficients) -> Prose:
    positions = term.positions or (1,)
    is_flat = all(weight == positions[0] for weight in positions)
    values = [f"w_i = {tex(positions[0]).source}" if is_flat else f"w = ({tex(positions).source})"]
    for shift, weight in list(term.active_shifts.items())[:_SHOWN_SHIFTS]:
        shown = tex(weight).source
        values.append(
            rf"\bar w_{{{shift}}} = " + (f"({shown})" if isinstance(weight, Sequence) else shown)
        )
    values += [r"\ldots"] * (len(term.offsets) > _SHOWN_SHIFTS)
    return say(
        r"""the coefficient matrix $C$ @size, which has $C_{ii} = w_i$ and
        $C_{i,i+s} = C_{i+s,i} = \bar w_s w_i$ for $@values$,""",
        size="of every length" if term.length is None else f"on {term.length} positions",
        values=TeX(r", \ ".join(values)),
    )


@argue.register
def _theorem1(rule: Theorem1, step: Derivation) -> Argument:
    term, _ = step.subject
    chains = say(
        r"""With one shift $s$, $C$ splits into the chains of positions $a, a + s, a + 2s, \ldots$
        The leading minors of chain $a$ obey Eq. (3), where $i = s(b - 1) + a$:
        $$\gamma_b^{(a)} = w_i\,\gamma_{b-1}^{(a)} - \bar w_s^2\,w_{i-s}^2\,\gamma_{b-2}^{(a)}.$$"""
    )
    return Argument("Theorem 1", (*chains, " ", *_signs(rule, term, step.claim.status == "psd")))


def _signs(rule: Theorem1, term: Coefficients, is_psd: bool) -> Prose:
    if term.length is None and is_psd:
        return say(
            r"""As $|\bar w_s| \le 1/2$, induction keeps each ratio $\gamma_b/\gamma_{b-1}$ above
            $1/2$. So every $\gamma$ is positive."""
        )
    if term.length is None:
        return say(
            r"""As $|\bar w_s| > 1/2$, the characteristic roots of this recurrence are not real. So
            $\gamma$ oscillates, and is negative at some length."""
        )
    shift = min(term.offsets, default=term.size)
    if is_psd:
        least, index = min((low, index) for index, low, _ in rule.pivots(term))
        return say(
            r"""Every $\gamma$ is positive, because no ratio $\gamma_b/\gamma_{b-1}$ is below
            $@least$, its bound at position @position. The ratios were computed in fractions, and
            rounded downwards only.""",
            least=least,
            position=str(index + 1),
        )
    index = rule.negative_position(term) or 0
    return say(
        r"""Computed in fractions, $\gamma_{@b}^{(@a)}$ at position @position is negative, and no
        PSD matrix has a negative principal minor.""",
        a=TeX(str(index % shift + 1)),
        b=TeX(str(index // shift + 1)),
        position=str(index + 1),
    )


@argue.register
def _corollary1(rule: Corollary1, step: Derivation) -> Argument:
    text = r"""The weights are not negative, and $|\bar w_s| \le w_i/(w_{i-s} + w_i)$ at every
        position $i > s$, which is Eq. (4)."""
    return Argument("Corollary 1", say(text))


@argue.register
def _theorem2(rule: Theorem2, step: Derivation) -> Argument:
    term, _ = step.subject
    text = r"""Each shift $s$ alone is admissible with a weight $b'_s$, and
        $\sum_s |\bar w_s|/b'_s = @share$ is at most $1$. So $C$ is a convex combination of PSD
        matrices."""
    return Argument("Theorem 2", say(text, share=rule.share(term)))


@argue.register
def _corollary2(rule: Corollary2, step: Derivation) -> Argument:
    term, _ = step.subject
    total = sum(map(abs, term.uniform_shifts.values()), Fraction(0))
    text = r"""The position weights satisfy $0 \le w_1 \le \dots \le w_L$, and
        $\sum_s |\bar w_s| = @total$ is at most $1/2$."""
    return Argument("Corollary 2", say(text, total=total))


@argue.register
def _symbol_factor(rule: SymbolFactor, step: Derivation) -> Argument:
    text = r""" In exact arithmetic $f = |g|^2\,(|h|^2 + e)$ for polynomials $g$ and $h$ in
        $e^{i\theta}$, and the constant term of the remainder $e$ outweighs its others. So
        $f \ge 0$."""
    return Argument("the Fourier transform", say(_SYMBOL + text))


@argue.register
def _symbol_point(rule: SymbolPoint, step: Derivation) -> Argument:
    text = r""" In exact arithmetic $f$ is negative where $\cos g\theta = @cosine$, with $g$ the
        greatest common divisor of the shifts. So $v_j = \cos j\theta$ has a negative form once
        the strings are long enough."""
    return Argument("the Fourier transform", say(_SYMBOL + text, cosine=rule.cosine))
