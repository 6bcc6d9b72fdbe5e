"""The verdict at the end of a search."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.proof.derivation import Rule, Step, check
from psdverify.proof.samples.recorded_asymmetry import RecordedAsymmetry
from psdverify.proof.samples.recorded_form import RecordedForm
from psdverify.proof.samples.recorded_wave import RecordedWave
from psdverify.search.hunt import BROKEN, Hunt
from psdverify.search.judge import Refutation
from psdverify.search.libraries import name_of
from psdverify.search.snippets import about_witness, wave_snippet
from psdverify.search.waves import UNIT, Cells, Wave
from psdverify.terms.base import Claim, Rows, Term
from psdverify.terms.checks import allowance
from psdverify.terms.numerals import show_number
from psdverify.terms.samples import Lattice, Sample
from psdverify.verdict import Json, Verdict, Witness


def verdict_of(hunt: Hunt, found: Refutation | Wave | None, domain: str) -> Verdict:
    """``not_psd`` with the witness, or ``undecided`` with what was tried."""
    question = hunt.question
    details: Json = {
        "seed": question.seed,
        "evaluations": hunt.budget.spent,
        "timed_out": hunt.budget.timed_out,
        "samples": dict(hunt.samples),
        "largest_sample": hunt.largest,
    }
    if found is None:
        return _undecided(hunt, domain, details)
    subject = "the negative type of " * question.negative_type + name_of(question.kernel)
    verdict = _by_wave(hunt, found) if isinstance(found, Wave) else _by_points(hunt, found)
    coarse = ". Its values move in coarse steps: if that is rounding, state it with noise="
    return replace(
        verdict,
        covers=f"{subject} on {domain}{verdict.covers}",
        reason=verdict.reason + coarse * hunt.judge.is_coarse(),
        details=verdict.details | details | {"tactic": hunt.tactic},
    )


def _undecided(hunt: Hunt, domain: str, details: Json) -> Verdict:
    tried = (
        f"{hunt.samples.total():,} samples of up to {hunt.largest} inputs, "
        f"{hunt.budget.spent:,} evaluations" + ", ended by the time limit" * hunt.budget.timed_out
    )
    finding, reason = "nothing", f"no counterexample was found ({tried}), which proves nothing"
    if suspicion := hunt.suspicion():
        seen = f"Gram matrices have eigenvalues down to {suspicion.eigenvalue:.2g} of the diagonal"
        details |= {"least_eigenvalue": suspicion.eigenvalue, "noise": suspicion.cause}
        if suspicion.explained:
            finding = "numerically_unstable"
            reason = (
                f"numerically unstable, though the formula may be valid: {seen}, which is within "
                f"the kernel's own noise ({suspicion.cause}); {tried}"
            )
        else:
            finding = "unconfirmed"
            cures = ["Raise budget= or seconds=."] * hunt.cut_short
            if suspicion.cause == BROKEN:
                cures.append(f"There seem to be {BROKEN}: use wider numbers or a narrower domain.")
            cures.append(
                "You can return exact values, or state their relative error with noise=, which is "
                "0 if they are good to double precision"
            )
            reason = f"{seen}, but that could not be told from noise ({tried}). {' '.join(cures)}"
    covers = f"only the samples tried from {domain}"
    return Verdict("undecided", covers, reason, details={"finding": finding} | details)


def _by_points(hunt: Hunt, found: Refutation) -> Verdict:
    texts, coefficients = list(map(hunt.domain.describe, found.points)), found.coefficients
    values, exact = found.values, found.noise is None
    value = found.form if exact else _as_float(found.form)
    beyond = "in exact arithmetic" if exact else "beyond the kernel's noise"
    rule: Rule
    if coefficients:
        finding = "negative_form" if len(texts) > 1 else "negative_diagonal"
        count = f"{len(texts)} inputs" if len(texts) > 1 else "one input"
        reason = f"{_form(hunt)} = {show_number(value)} on {count}, {beyond}"
        rule = RecordedForm(tuple(range(len(texts))), tuple(map(Fraction, coefficients)))
    else:
        finding, rule = "asymmetric", RecordedAsymmetry(0, 1)
        reason = f"not symmetric: k(x, y) = {values[0, 1]} but k(y, x) = {values[1, 0]}, {beyond}"
    witness, gram = Witness(found.points, coefficients, value), hunt.box.convention.source
    details = {"finding": finding, "exact": exact, "inputs": texts, "coefficients": coefficients}
    details |= about_witness(witness, hunt.domain, gram, hunt.question.negative_type)

    def derivation() -> Any:
        recorded = tuple(tuple(map(Fraction, row)) for row in values.tolist())
        return _checked(Sample(tuple(texts), recorded), rule)

    return Verdict(
        "not_psd",
        "",
        reason,
        build_derivation=derivation,
        build_witness=lambda: witness,
        details=details,
    )


def _by_wave(hunt: Hunt, wave: Wave) -> Verdict:
    rank, factors = len(wave.steps), wave.factors
    spacing = float(np.linalg.norm(wave.steps[0]))
    recorded = [(key, value) for key, value in np.ndenumerate(wave.table) if not math.isnan(value)]
    lattice = Lattice(
        (wave.side,) * rank,
        wave.by_distance,
        tuple((key, Fraction(value)) for key, value in recorded),
        Fraction(wave.far),
    )
    rule = RecordedWave(tuple(tuple(int(UNIT * c) for c in factor) for factor in factors))
    derivation = _checked(lattice, rule)
    with allowance(math.inf):
        value = _as_float(rule.form(lattice) / UNIT ** (2 * rank))
    witness = Witness(Cells(wave, wave.input), Cells(wave, wave.coefficient), value)
    shape = " × ".join([str(wave.side)] * rank) if rank <= 4 else f"{wave.side}^{rank}"
    wavelength = math.tau * spacing / math.hypot(*wave.frequencies)
    facts = {"origin": wave.origin.tolist(), "steps": wave.steps.tolist(), "side": wave.side}
    return Verdict(
        "not_psd",
        f", given that it depends only on the {lattice.measure} of its inputs, as it did on "
        f"{wave.tested_pairs} random pairs of the lattice",
        f"{_form(hunt)} = {show_number(value)} on a lattice of {shape} points, beyond the "
        f"kernel's noise. The points are {spacing:.3g} apart, and the coefficients are a wave of "
        f"length {wavelength:.3g}",
        build_derivation=lambda: derivation,
        build_witness=lambda: witness,
        details={
            "finding": "negative_form",
            "exact": False,
            "lattice": facts | {"frequencies": list(wave.frequencies)},
            "snippet": wave_snippet(wave, hunt.box, value),
        },
    )


def _form(hunt: Hunt) -> str:
    if hunt.question.negative_type:
        return "with coefficients that sum to zero, −Σ cᵢ cⱼ d(xᵢ, xⱼ)"
    return "Σ cᵢ cⱼ k(xᵢ, xⱼ)"


def _checked(term: Term, rule: Rule) -> Any:
    with allowance(math.inf):  # The search's own budget has bounded the work.
        return check(Claim(term, Rows(), "not_psd"), Step(rule))


def _as_float(form: Fraction) -> Fraction | float:
    return float(form) if 1e-300 < -form < 1e300 else form
