"""``verify``: one entry point for weights, kernels and matrices."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from psdverify.alphabets import read_alphabet
from psdverify.kernels.base import Kernel
from psdverify.proof.verdict import Verdict
from psdverify.theory.admissibility import verify_weights
from psdverify.theory.weights import Weights, read_length


def verify(
    subject: Any,
    *,
    length: int | None = None,
    alphabet: Iterable[Hashable] | None = None,
    tolerance: Any = None,
) -> Verdict:
    """Prove or refute that ``subject`` is positive semidefinite.

    - ``Weights``: Eq. (5) for every PSD character kernel. ``length`` fixes flat weights' length.
    - A kernel: on all inputs of ``length`` over ``alphabet``; one left out means any.
    - A matrix, dense or sparse: exactly for integers and fractions, to ``tolerance`` for floats.
    """
    length = None if length is None else read_length(length)
    if isinstance(subject, Weights):
        _refuse("weights", alphabet=alphabet, tolerance=tolerance)
        return verify_weights(subject.at_length(length))
    if isinstance(subject, Kernel):
        from psdverify.theory.kernel_verdicts import verify_formula

        _refuse("a kernel", tolerance=tolerance)
        letters = None if alphabet is None else read_alphabet(alphabet)
        return verify_formula(subject._formula(length, letters), length, letters)
    if callable(subject):
        raise TypeError("a black-box function has no proof: search with falsify(kernel, domain)")
    from psdverify.linalg.matrix.verdict import verify_matrix

    _refuse("a matrix", length=length, alphabet=alphabet)
    return verify_matrix(subject, tolerance)


def _refuse(subject: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise TypeError(f"{name} does not apply to {subject}")
