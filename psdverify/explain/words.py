"""Kernels of mismatches, and ignored letters, in words."""

from __future__ import annotations

from psdverify.explain import codon, lifts  # noqa: F401  They describe the parts of Ignoring.
from psdverify.explain.prose import Argument, Prose, argue, describe, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.words.blanks import Blanks
from psdverify.proof.words.kept_letters import KeptLetters
from psdverify.proof.words.krawtchouk import Krawtchouk
from psdverify.proof.words.lone_words import LoneWords
from psdverify.proof.words.masks import Masks
from psdverify.proof.words.no_words import NoWords
from psdverify.proof.words.whole_words import WholeWords
from psdverify.terms.base import Claim, show_letters
from psdverify.terms.words import Ignoring, Mismatches, eigenvalues, mask_weights

_BOTH_STRANDS = """ Taking the reverse complement of both words keeps their mismatches, so the
    kernel on both strands is half the kernel on one, applied to the sum of a string and its
    reverse complement."""


@describe.register
def _mismatches(term: Mismatches) -> Prose:
    return say(
        r"""the kernel that adds $c_m$ for each pair of words of $l = @length$ letters with $m$
        mismatches@strands, where $c = (@weights)$ and later weights are $0$,""",
        length=term.length,
        strands=", on both strands" * term.both_strands,
        weights=term.weights or (0,),
    )


@describe.register
def _ignoring(term: Ignoring) -> Prose:
    return (*describe(term.part), f" with {show_letters(term.letters)} matching nothing,")


@argue.register
def _krawtchouk(rule: Krawtchouk, step: Derivation) -> Argument:
    term, domain = step.subject
    letters = term.letter_count(domain)
    values = eigenvalues(term.length, term.weights, letters)
    j = values.index(min(values))
    text = r"""The kernel is $f(x)^\top M f(y)$, where $f$ counts each word and $M$ holds the weight
        of each pair of words. On $q = @letters$ letters, the eigenvalues of $M$ are
        $$\lambda_j = \sum_m c_m \sum_i (-1)^i (q-1)^{m-i} \binom{j}{i} \binom{l-j}{m-i},$$
        which gives $\lambda = (@values)$. The least is $\lambda_{@j} = @least$."""
    if step.claim.status == "psd":
        text += " So $M$ is PSD." + _BOTH_STRANDS * term.both_strands
    elif j:
        text += """ Take the difference of two letters at the first $@j$ positions of a string, and
            sum over all letters at the other positions of its first word. Every later word
            cancels, and the counts that are left are an eigenvector for that eigenvalue."""
    else:
        text += """ The sum of all strings of period $l$ counts every word equally often, and such
            counts are an eigenvector for that eigenvalue."""
    if step.claim.status == "not_psd" and term.both_strands:
        text += _BOTH_STRANDS + " That sum is again such an eigenvector, and is not $0$."
    reasoning = say(text, letters=letters, values=values, j=j, least=values[j])
    return Argument("Krawtchouk eigenvalues", reasoning)


@argue.register
def _masks(rule: Masks, step: Derivation) -> Argument:
    term, _ = step.subject
    text = r"""Two words with $m$ mismatches agree on $\binom{l-m}{k}$ sets of $k$ positions, and
        $c_m = \sum_k a_k \binom{l-m}{k}$ with $a = (@factors)$, none negative. Agreeing on one set
        is an inner product of counts, so the kernel is a sum of PSD kernels."""
    factors = mask_weights(term.length, term.weights)
    return Argument("gapped k-mers", say(text + _BOTH_STRANDS * term.both_strands, factors=factors))


@argue.register
def _no_words(rule: NoWords, step: Derivation) -> Argument:
    return Argument("no words", say("These strings hold no word, so every value is $0$."))


@argue.register
def _whole_words(rule: WholeWords, step: Derivation) -> Argument:
    text = """It is a sum over the pairs of words that hold no ignored letter. Such a sum is PSD if
        the kernel is PSD on single words."""
    return Argument("whole words", say(text))


@argue.register
def _kept_letters(rule: KeptLetters, step: Derivation) -> Argument:
    text = "Strings over @letters hold no ignored letter, and it already fails on those."
    return Argument("restriction", say(text, letters=show_letters(rule.letters)))


@argue.register
def _blanks(rule: Blanks, step: Derivation) -> Argument:
    term, domain = step.subject
    plain = Claim(term.lift or term.part, domain, "psd")
    inner = argue(rule.proof, Derivation(plain, rule.proof, step.premises))
    note = say("This holds whatever the features of the letters are, and an ignored one has $0$.")
    return Argument(inner.title, (*inner.reasoning, " ", *note), inner.trusts)


@argue.register
def _lone_words(rule: LoneWords, step: Derivation) -> Argument:
    term, domain = step.subject
    text = r"""The shortest words that count have $n = @order$. For each position, take the string
        that has one such word there and ignored letters elsewhere. The Gram matrix of these
        strings is $\beta_n$ times a leading block of $C$."""
    return Argument("Lemma 1, converse", say(text, order=term.lift.orders(domain)[0]))
