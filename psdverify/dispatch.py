"""``verify``: one entry point for weights, kernels, functions, formulas and matrices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np

from psdverify.alphabets import read_alphabet
from psdverify.search.libraries import library_of
from psdverify.theory.admissibility import verify_weights
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.weight_lists import read_length
from psdverify.theory.weights import Weights
from psdverify.verdict import Verdict

_SEARCH_OPTIONS = ("seed", "budget", "seconds", "noise", "progress", "calling")


def verify(
    subject: Any,
    domain: Any = None,
    *,
    length: int | None = None,
    alphabet: Iterable[Hashable] | None = None,
    tolerance: Any = None,
    negative_type: bool = False,
    **search: Any,
) -> Verdict:
    """Prove or refute that ``subject`` is positive semidefinite (PSD). It may be:

    - ``Weights``, which stand for Eq. (5) with every PSD character kernel. ``length`` fixes the
      length of flat weights, and of ``PeriodicWeights``.
    - One of our kernels, on all inputs of ``length`` over ``alphabet``, or on a ``domain``. If
      you leave out the length or the alphabet, the verdict is about any.
    - Your own function of two inputs, on a ``domain`` from ``psdverify.domains`` or a list of
      inputs. ``length`` and ``alphabet`` together also state a domain of strings. The function is
      decided by expansion or by enumeration where that is possible, and is otherwise searched for
      a counterexample. ``verdict.details["route"]`` says which. The options ``seed``, ``budget``,
      ``seconds``, ``noise``, ``progress`` and ``calling`` are those of ``falsify``.
    - A formula, as text or as a SymPy expression, on a space, a sphere or an interval.
    - A matrix, dense or sparse. Integers and fractions are decided exactly, and floats to a
      ``tolerance``.

    With ``negative_type=True`` the subject is a distance d, and the question is whether
    exp(−t·d) is PSD for every t > 0.
    """
    if type(subject) is np.ndarray and domain is None and not (length or alphabet or search):
        return _for_matrices()(subject, tolerance, negative_type)  # A small one takes microseconds.
    if unknown := search.keys() - set(_SEARCH_OPTIONS):
        raise TypeError(f"verify has no option {min(unknown)!r}")
    length = None if length is None else read_length(length)
    if isinstance(subject, Weights | PeriodicWeights):
        others = {"alphabet": alphabet, "tolerance": tolerance, "negative_type": negative_type}
        _refuse("weights", domain=domain, **others, **search)
        return verify_weights(subject.at_length(length))
    if _is_formula(subject):
        from psdverify.formulas.verdict import verify_formula

        _refuse("a formula", length=length, alphabet=alphabet, tolerance=tolerance, **search)
        return verify_formula(subject, domain, negative_type=negative_type)
    if callable(subject) or library_of(subject):
        from psdverify.kernels.algebra import Kernel

        if isinstance(subject, Kernel) and domain is None and not negative_type:
            from psdverify.functions.own_kernels import verify_kernel

            _refuse("a kernel without a domain", tolerance=tolerance, **search)
            letters = None if alphabet is None else read_alphabet(alphabet)
            return verify_kernel(subject, length, letters)
        from psdverify.functions.routes import verify_function

        _refuse("a function: state the error of its values with noise", tolerance=tolerance)
        return verify_function(subject, _domain(domain, length, alphabet), negative_type, **search)
    _refuse("a matrix", domain=domain, length=length, alphabet=alphabet, **search)
    return _for_matrices()(subject, tolerance, negative_type)


@cache
def _for_matrices() -> Callable[[Any, Any, bool], Verdict]:
    from psdverify.linalg.matrix.verdict import verify_matrix

    return verify_matrix


def _is_formula(subject: Any) -> bool:
    is_expression = hasattr(subject, "free_symbols") and not getattr(subject, "is_Matrix", False)
    return isinstance(subject, str) or is_expression


def _domain(domain: Any, length: int | None, alphabet: Iterable[Hashable] | None) -> Any:
    from psdverify import domains

    if domain is not None:
        if length is not None or alphabet is not None:
            raise TypeError("give a domain, or a length and an alphabet, but not both")
        return domain
    if length is None or alphabet is None:
        raise TypeError(
            'a function needs a domain, as in falsify, such as domains.strings("ACGT", 60, 60) '
            "or a list of inputs. A length and an alphabet together also state one"
        )
    return domains.strings(alphabet, length, length)


def _refuse(subject: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise TypeError(f"{name} does not apply to {subject}")
