"""``assert_psd``: the one line that a kernel's author adds to a test suite."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from psdverify.dispatch import verify
from psdverify.search.agreement import Agreement, Mismatch
from psdverify.search.channels import with_channels
from psdverify.search.libraries import library_of, name_of
from psdverify.search.pools import as_domain
from psdverify.search.snippets import reproduction, with_snippet
from psdverify.search.turns import over_params
from psdverify.verdict import Verdict


class NotValidated(AssertionError):
    """A failure of ``assert_psd``. ``verdict`` holds the whole witness."""

    verdict: Verdict


def assert_psd(
    kernel: Any,
    domain: Any = None,
    *,
    length: int | None = None,
    alphabet: Iterable[Hashable] | None = None,
    formula: Any = None,
    params: Mapping[str, Any] | None = None,
    stable: bool = False,
    **options: Any,
) -> Verdict:
    """Fail with a witness if the kernel is not positive semidefinite, and else return the verdict.

    ``kernel`` is anything that ``verify`` takes, and gets a proof where there is one. Code on a
    ``domain`` that cannot be proved passes if a whole search finds nothing. Weights, a matrix, a
    formula, and one of our kernels without a domain need a proof.

    - ``formula`` is the formula that the code is meant to compute. It must be proved, and the code
      must agree with it on a few thousand pairs of inputs.
    - ``params`` gives hyperparameters to vary, as for ``falsify``.
    - ``stable=True`` also fails a kernel or a matrix that is indefinite only by rounding.
    - The other options are those of ``verify`` and ``falsify``, such as ``negative_type``,
      ``budget`` and ``noise``.

    A search that the time limit ends fails, and so does a negative form that cannot be told from
    noise. The ``AssertionError`` has the verdict as its attribute ``verdict``.
    """
    __tracebackhide__ = True
    domain = domain if domain is None else as_domain(domain)
    decide = partial(_decide, domain=domain, length=length, alphabet=alphabet)
    if formula is not None:
        if params is not None or length is not None or alphabet is not None:
            raise TypeError("formula goes with a domain, and not with params, length or alphabet")
        verdict = _by_formula(kernel, domain, formula, **options)
    elif params is None:
        verdict = decide(kernel, **options)
    elif domain is None:
        raise TypeError("params needs a domain, such as domains.vectors(2, -1, 1)")
    else:
        verdict = over_params(decide, kernel, params, **options)
    if (advice := _objection(verdict, stable)) is not None:
        failure = NotValidated(f"{verdict}{advice}")
        failure.verdict = verdict
        raise failure
    return verdict


def _decide(kernel: Any, domain: Any, **options: Any) -> Verdict:
    domain = domain if domain is None else with_channels(domain, kernel)
    verdict = verify(kernel, domain, **options)
    is_code = (library_of(kernel) or callable(kernel)) and verdict.details.get("route") != "formula"
    if not is_code or "snippet" in verdict.details:
        return verdict
    calling, negative_type = options.get("calling"), options.get("negative_type", False)
    return with_snippet(verdict, kernel, domain, calling, negative_type)


def _by_formula(
    code: Any, domain: Any, formula: Any, negative_type: bool = False, **options: Any
) -> Verdict:
    """The verdict on the formula, or ``undecided`` if the code computes something else."""
    from psdverify.formulas.values import evaluator

    verdict = verify(formula, domain, negative_type=negative_type)
    if verdict.status != "psd":
        return verdict
    # These limit a search, and the comparison is small.
    options = {k: v for k, v in options.items() if k not in ("budget", "seconds", "progress")}
    try:
        pairs = Agreement(code, evaluator(formula, domain), **options).compared_pairs(domain)
    except Mismatch as mismatch:
        reason = f"the formula is proved, but {mismatch}"
        return Verdict("undecided", name_of(code), reason, details={"finding": "mismatch"})
    tested = f"That {name_of(code)} computes it was tested on {pairs:,} pairs, and is not proved"
    return replace(verdict, covers=f"{verdict.covers}. {tested}")


def _objection(verdict: Verdict, stable: bool) -> str | None:
    """What to add to a verdict that fails; None if it passes."""
    details = verdict.details
    if verdict.status != "undecided":
        return reproduction(verdict) if verdict.status == "not_psd" else None
    if details.get("timed_out"):
        return (
            f"\nThe time limit ended the search after {details['evaluations']:,} kernel values, so "
            "it does not pass. Either raise seconds= (None is no limit), or lower budget=."
        )
    if "finding" not in details:
        return "\nThere is no proof. To search code for a counterexample instead, give a domain."
    if details.get("samples") == {}:
        return "\nThe budget ran out before any sample: raise budget=."
    passing = ["nothing"] if stable else ["nothing", "numerically_unstable"]
    return None if details["finding"] in passing else ""
