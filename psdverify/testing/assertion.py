"""``assert_psd``: the one line that a kernel's author adds to a test suite."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

from psdverify.dispatch import verify
from psdverify.functions.own_kernels import by_formula
from psdverify.kernels.base import Kernel
from psdverify.search.calling import conventions
from psdverify.search.falsify import falsify
from psdverify.search.pools import as_domain
from psdverify.search.report import snippet
from psdverify.verdict import Verdict

_MOST_PRINTED = 400


def assert_psd(
    kernel: Any,
    domain: Any = None,
    *,
    length: int | None = None,
    alphabet: Iterable[Hashable] | None = None,
    stable: bool = False,
    **search: Any,
) -> Verdict:
    """Fail with a witness if the kernel is not PSD: by a proof where there is one, else a search.

    ``domain`` and ``search`` (``seed``, ``budget``, ``seconds``, ``noise``) are ``falsify``'s.
    With no domain a proof is required, of one of our kernels (on ``length`` and ``alphabet``), of
    ``Weights`` or of a matrix. ``stable=True`` also fails a kernel whose Gram matrices are
    indefinite by rounding. Without it, a negative form that could not be told from noise passes
    with a ``RuntimeWarning``. The verdict that passed is returned.
    """
    __tracebackhide__ = True
    if domain is None:
        if search or (callable(kernel) and not isinstance(kernel, Kernel)):
            raise TypeError("a search needs a domain, such as domains.vectors(2, -1, 1)")
        verdict = verify(kernel, length=length, alphabet=alphabet)
        if verdict.status == "undecided":
            raise AssertionError(f"{verdict}\nThere is no proof: give a domain to search instead.")
    elif length is not None or alphabet is not None:
        raise TypeError("give a domain, or a length and an alphabet, but not both")
    else:
        domain = as_domain(domain)
        proof = by_formula(kernel, domain) if isinstance(kernel, Kernel) else None
        verdict = falsify(kernel, domain, **search) if proof is None else proof
    if verdict.status == "not_psd":
        raise AssertionError(f"{verdict}{_reproduction(kernel, verdict)}")
    if verdict.details.get("samples") == {}:
        raise AssertionError(f"{verdict}\nThe time ran out before any sample: raise seconds.")
    if stable and verdict.details.get("finding") in ("numerically_unstable", "unconfirmed"):
        raise AssertionError(str(verdict))
    if verdict.details.get("finding") == "unconfirmed":
        message = f"the kernel may not be PSD. {verdict.reason}. With stable=True this fails."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return verdict


def _reproduction(kernel: Any, verdict: Verdict) -> str:
    source, witness = verdict.details.get("snippet"), verdict.witness
    if source is None and witness is not None and len(witness.inputs) <= _MOST_PRINTED:
        if not isinstance(kernel, Kernel):
            return f"\nInputs: {list(witness.inputs)}\nCoefficients: {list(witness.coefficients)}"
        gram = conventions(kernel, [])[0].source
        source = snippet(list(map(repr, witness.inputs)), witness.coefficients, gram, witness.value)
    return f"\n\nTo reproduce it, with your kernel as `kernel`:\n\n{source}" if source else ""
