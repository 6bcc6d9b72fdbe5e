"""Kernels that the paper's conditions leave open, decided for one length and alphabet."""

from __future__ import annotations

from collections.abc import Iterator

from psdverify.dispatch import verify
from psdverify.kernels.strings.shifted import Shifted
from psdverify.kernels.strings.shifted_subsequence import ShiftedSubsequence
from psdverify.kernels.strings.windowed import CodonImproved
from psdverify.paper.claims import Claim, all_strings, form, is_psd_on
from psdverify.theory.weights import Weights


def open_cases() -> Iterator[Claim]:
    """Each goes past the paper, so each is labelled as an extension."""
    for statement, kernel, length, alphabet in (
        (
            "with d₁ = 2 the codon-improved kernel fails on two letters too",
            CodonImproved([3, 2, 1], "1/100", 2, 1, allow_indefinite=True),
            30,
            "AC",
        ),
        (
            "with d₁ = 1 it can fail even when it is squared (d₂ = 2)",
            CodonImproved([1, 1], "3/5", 1, 2, allow_indefinite=True),
            12,
            "ACGT",
        ),
    ):
        witness = verify(kernel, length=length, alphabet=alphabet).witness
        value, count = form(kernel, witness), len(witness.inputs) if witness else 0
        computed = f"{count} strings of length {length}, form {float(value):.3g}"
        yield Claim("§2.3", statement, computed, value < 0, "extension")

    shifts = {1: "0.575"}
    gapped = ShiftedSubsequence(2, [1, 1], shifts=shifts, allow_indefinite=True)
    two, four = (verify(gapped, length=6, alphabet=letters).status for letters in ("AC", "ACGT"))
    matrix = verify(Weights([1] * 6, shifts)).status
    yield Claim(
        "Eq. (6)",
        "where C is not PSD, the answer can depend on the alphabet",
        f"L = 6, w̄₁ = 0.575: C is {matrix}; the kernel is {two} on two letters, {four} on four",
        (matrix, two, four) == ("not_psd", "psd", "not_psd"),
        "extension",
    )

    table = {"A": {"A": -2, "C": -1}, "C": {"A": -1, "C": -3}}
    negated = Shifted(table, [-2, -2], {1: "1/4"}, allow_indefinite=True)
    status = verify(negated).status
    yield Claim(
        "Lemma 1",
        "for one given character kernel, neither it nor C need be PSD",
        f"with both negative definite, the kernel is {status}",
        status == "psd" and is_psd_on(negated, all_strings("AC", 2)),
        "extension",
    )
