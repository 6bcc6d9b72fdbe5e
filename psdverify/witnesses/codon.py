"""The strings on which a refuted codon-improved kernel is negative."""

from __future__ import annotations

import math

from psdverify.proof.codon.five_strings import FiveStrings
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.derivation import Derivation
from psdverify.terms.base import DNA
from psdverify.terms.numerals import bit_size
from psdverify.witnesses.base import Witness, build
from psdverify.witnesses.matrices import negative_vector
from psdverify.witnesses.strings import MAX_WITNESS_LETTERS, mutation_witness, spell

_MAX_VALUE_BITS = 10**6


@build.register
def _summed_windows(rule: SummedWindows, step: Derivation) -> Witness | None:
    _, domain = step.subject
    found = negative_vector(step.premises[0])
    return mutation_witness(*found, domain.length, domain.alphabet or DNA) if found else None


@build.register
def _five_strings(rule: FiveStrings, step: Derivation) -> Witness | None:
    """With ⟨D, D⟩ = 0 and t = ⟨D, y⟩, the form of y − (K(y, y) + 1)/t·D is −K(y, y) − 2."""
    codon, domain = step.subject
    length, width, d1, d2 = domain.length, len(codon.weights), codon.d1, codon.d2
    scores = rule.first_scores(codon, length)
    bits = d1 * d2 * max(bit_size(score) for _, score in scores)
    if bits > _MAX_VALUE_BITS or 4**d2 * length * width > MAX_WITNESS_LETTERS:
        return None
    combination, probe = rule.blocks(codon, length, d2)
    cross = math.factorial(d2) * sum(sign * score**d1 for sign, score in scores) ** d2
    windows = range(length - width + 1)
    norm = sum(codon.score(probe, probe, start) ** d1 for start in windows) ** d2
    top, bottom = ((abs(norm) + 1) / cross).as_integer_ratio()
    combined = [(probe, bottom), *((word, -top * sign) for word, sign in combination)]
    return spell(combined, bottom**2 * (norm - 2 * abs(norm) - 2), domain.alphabet or DNA)
