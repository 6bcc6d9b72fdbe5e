"""The verdict at the end of a search."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from psdverify.search.hunt import Hunt
from psdverify.search.judge import Refutation
from psdverify.terms.numerals import show_number, write_number
from psdverify.verdict import Json, Verdict, Witness

_IMPORTS = {
    "Fraction(": "from fractions import Fraction",
    "nx.": "import networkx as nx",
    "np.": "import numpy as np",
    "domains.": "from psdverify import domains",
}


def verdict_of(hunt: Hunt, found: Refutation | None, domain: str, seed: int) -> Verdict:
    """``not_psd`` with the witness, or ``undecided`` with what was tried."""
    details: Json = {
        "seed": seed,
        "evaluations": hunt.budget.spent,
        "timed_out": hunt.budget.timed_out,
        "samples": dict(hunt.samples),
        "largest_sample": hunt.largest,
    }
    if found:
        return _refuted(hunt, found, domain, details)
    tried = (
        f"{hunt.samples.total():,} samples of up to {hunt.largest} inputs, "
        f"{hunt.budget.spent:,} evaluations"
        + (", ended by the time limit" if hunt.budget.timed_out else "")
    )
    finding, reason = "nothing", f"no counterexample was found ({tried}), which proves nothing"
    if suspicion := hunt.suspicion:
        noise, size = (
            suspicion.noise,
            f"eigenvalues down to {suspicion.eigenvalue:.2g} of the diagonal",
        )
        details |= {"least_eigenvalue": suspicion.eigenvalue, "noise": noise.cause}
        if suspicion.explained:
            finding = "numerically_unstable"
            reason = (
                f"numerically unstable, though the formula may be valid: Gram matrices have "
                f"{size}, which is within the kernel's own noise ({noise.cause}); {tried}"
            )
        else:
            finding = "unconfirmed"
            reason = (
                f"Gram matrices have {size}, but that could not be told from noise ({tried}): "
                + ("raise budget= or seconds=; or " if hunt.cut_short else "")
                + "return exact values, or state their relative error with noise=, which is 0 "
                "if they are good to double precision"
            )
    covers = f"only the samples tried from {domain}"
    return Verdict("undecided", covers, reason, details={"finding": finding} | details)


def _refuted(hunt: Hunt, found: Refutation, domain: str, details: Json) -> Verdict:
    texts = list(map(hunt.domain.describe, found.points))
    values, coefficients = found.values, found.coefficients
    exact = found.noise is None
    value = found.form if exact else _as_float(found)
    beyond = "in exact arithmetic" if exact else "beyond the kernel's noise"
    if coefficients:
        finding = "negative_form" if len(texts) > 1 else "negative_diagonal"
        count = f"{len(texts)} inputs" if len(texts) > 1 else "one input"
        reason = f"Σ cᵢ cⱼ k(xᵢ, xⱼ) = {show_number(value)} on {count}, {beyond}"
        evidence: Json = {
            "kind": "vector",
            "indices": list(range(len(texts))),
            "values": list(map(write_number, coefficients)),
        }
    else:
        finding = "asymmetric"
        reason = f"not symmetric: k(x, y) = {values[0, 1]} but k(y, x) = {values[1, 0]}, {beyond}"
        evidence = {"kind": "asymmetry", "row": 0, "column": 1}
    if hunt.judge.is_coarse(values.astype(float)):
        reason += ". Its values move in coarse steps: if that is rounding, state it with noise="
    source = snippet(texts, coefficients, hunt.box.convention.source, value)
    details = {"finding": finding, **details, "tactic": hunt.tactic, "exact": exact}
    details |= {"inputs": texts, "coefficients": coefficients, "snippet": source}
    return Verdict(
        "not_psd",
        f"this kernel on {domain}",
        reason,
        build_claim=lambda: {
            "kind": "sample",
            "inputs": texts,
            "values": [list(map(write_number, row)) for row in values.tolist()],
        },
        build_evidence=lambda: evidence,
        build_witness=lambda: Witness(found.points, coefficients, value),
        details=details,
    )


def snippet(
    inputs: Sequence[str], coefficients: Sequence[Any], gram: str, value: Fraction | float
) -> str:
    """Python that prints a witness's form, or with no coefficients its asymmetry."""
    lines = ["inputs = [", *(f"    {text}," for text in inputs), "]"]
    lines.append(f"K = np.array({gram}, dtype=object).reshape(len(inputs), -1)")
    if coefficients:
        spelled = ", ".join(str(c) if c == int(c) else repr(c) for c in coefficients)
        lines.append(f"c = np.array([{spelled}], dtype=object)")
        lines.append(f"print(c @ K @ c)  # {show_number(value)}")
    else:
        lines.append("print(K[0, 1] - K[1, 0])  # not 0")
    source = "\n".join(lines)
    return "\n".join([*(line for mark, line in _IMPORTS.items() if mark in source), "", source])


def _as_float(found: Refutation) -> Fraction | float:
    return float(found.form) if 1e-300 < -found.form < 1e300 else found.form
