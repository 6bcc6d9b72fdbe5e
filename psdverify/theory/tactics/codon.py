"""The codon-improved kernel: what is proved, what is refuted, and what is open."""

from __future__ import annotations

from dataclasses import replace

from psdverify.proof.codon.confined_window import ConfinedWindow
from psdverify.proof.codon.five_strings import FiveStrings
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.codon.unshifted import Unshifted
from psdverify.terms.base import DNA, Inputs
from psdverify.terms.codon import CODON, Codon
from psdverify.theory.kernel_margins import codon_margin
from psdverify.theory.prover import Finding, attempt, margin_of, tactic
from psdverify.theory.tactics.lifts import restricted

margin_of.register(Codon, codon_margin)


@tactic.register
def _codon(term: Codon, domain: Inputs) -> Finding:
    if (proof := attempt(Unshifted(), term, domain, "psd")).derivation:
        return replace(proof, reason="no shifted term is left")
    if (window := attempt(ConfinedWindow(), term, domain, "psd")).derivation:
        return replace(window, reason=f"in each window, {window.reason}")
    if term.d1 == 1:
        return _by_summed_windows(term, domain)
    if term.confined:
        return Finding(f"the window's C is not proved PSD ({window.reason}), which refutes nothing")
    return _by_five_strings(term, domain)


def _by_summed_windows(term: Codon, domain: Inputs) -> Finding:
    if domain.length is None:
        for length in range(len(term.weights), len(term.weights) + CODON + 1):
            short = Inputs(length, domain.alphabet)
            if (finding := _by_summed_windows(term, short)).status == "not_psd":
                return restricted(term, domain, short, finding)
        return Finding("the answer may depend on the length: give length=")
    finding = attempt(SummedWindows(), term, domain, "psd")
    reason = f"with the windows summed, {finding.reason}"
    if finding.premises and finding.premises[0].status == "not_psd":
        finding = attempt(SummedWindows(), term, domain, "not_psd", finding.premises)
        reason += "" if finding.derivation else f"; {finding.reason}"
    return replace(finding, reason=reason)


def _by_five_strings(term: Codon, domain: Inputs) -> Finding:
    block = len(term.weights) - 2 * term.idle + CODON
    inputs = Inputs(domain.length or term.d2 * block + 2 * term.idle, domain.alphabet or DNA)
    for reach in range(block, block - CODON, -1):
        if (finding := attempt(FiveStrings(reach), term, inputs, "not_psd")).derivation:
            reason = "with d1 ≥ 2, the shifted pairs that leave the window make it indefinite"
            return restricted(term, domain, inputs, replace(finding, reason=reason))
    return Finding("no proof and no witness is known for these parameters")
