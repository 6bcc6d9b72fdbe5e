"""The rules about the codon-improved kernel in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, Prose, argue, describe, say
from psdverify.proof.codon.confined_window import ConfinedWindow
from psdverify.proof.codon.five_strings import FiveStrings
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.codon.unshifted import Unshifted
from psdverify.proof.derivation import Derivation
from psdverify.terms.codon import Codon

_POWERS = "Sums keep a kernel PSD, and by Schur's product theorem so do powers."


@describe.register
def _codon(term: Codon) -> Prose:
    return say(
        r"""the codon-improved kernel $(\sum_p W_p^{@d1})^{@d2}$, whose window at $p$ scores
        $$W_p = \sum_{|j| \le \ell} \gamma_{|j|}\,\bigl([x_i = y_i] + \bar w\,[x_{i+3} = y_i] +
        \bar w\,[x_i = y_{i+3}]\bigr), \quad i = p + j,$$ with $\gamma = (@window)$ and
        $\bar w = @weight$@confined,""",
        d1=term.d1,
        d2=term.d2,
        window=term.window,
        weight=term.shift_weight,
        confined=", and only the pairs that lie inside the window" if term.confined else "",
    )


@argue.register
def _unshifted(rule: Unshifted, step: Derivation) -> Argument:
    text = "No shifted term is left, so each window is a sum of plain matches. "
    return Argument("Schur's product theorem", say(text + _POWERS))


@argue.register
def _confined_window(rule: ConfinedWindow, step: Derivation) -> Argument:
    text = "Each window is Eq. (2) on its own letters, with this $C$, so it is PSD. "
    return Argument("Lemma 1", say(text + _POWERS))


@argue.register
def _summed_windows(rule: SummedWindows, step: Derivation) -> Argument:
    text = r"""The inner power is $1$, so the windows add up to $\sum_{i,j} C_{ij}\,[x_i = y_j]$ for
        one matrix $C$. That sum is PSD exactly when $C$ is. """
    return Argument("Lemma 1", say(text + (_POWERS if step.claim.status == "psd" else "")))


@argue.register
def _five_strings(rule: FiveStrings, step: Derivation) -> Argument:
    term, _ = step.subject
    text = r"""On a background of the letter $a$, let $D$ be the signed sum of four strings: the
        difference between $a$ and $b$ at position @first, and between $b$ and $c$ at position
        @last. Only the first window reads position @first. It reads position @last only through a
        shifted pair, which never matches within $D$. So $\langle D, D \rangle = 0$. Let $y$ have
        $b$ at position @probe. In exact arithmetic $\langle D, y \rangle \ne 0$, which
        contradicts $\langle D, y \rangle^2 \le \langle D, D \rangle \langle y, y \rangle$."""
    if term.d2 > 1:
        text += """ For the outer power, the same differences are multiplied over @blocks blocks of
            @reach letters, and each factor of the power must take one whole block."""
    last = term.idle + rule.reach
    places = {"first": term.idle + 1, "last": last, "probe": last - 3}
    return Argument(
        "the Cauchy–Schwarz inequality", say(text, **places, blocks=term.d2, reach=rule.reach)
    )
