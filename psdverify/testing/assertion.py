"""``assert_psd``: the one line that a kernel's author adds to a test suite."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any

from psdverify.dispatch import verify
from psdverify.search.channels import with_channels
from psdverify.search.libraries import library_of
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
    params: Mapping[str, Any] | None = None,
    stable: bool = False,
    **options: Any,
) -> Verdict:
    """Fail with a witness if the kernel is not positive semidefinite, and else return the verdict.

    ``kernel`` is anything that ``verify`` takes, and gets a proof where there is one. Code on a
    ``domain`` that cannot be proved passes if a whole search finds nothing. Weights, a matrix, a
    formula, and one of our kernels without a domain need a proof.

    - ``params`` gives hyperparameters to vary, as for ``falsify``.
    - ``stable=True`` also fails a kernel or a matrix that is indefinite only by rounding.
    - The other options are those of ``verify`` and ``falsify``, such as ``negative_type``,
      ``budget`` and ``noise``.

    A search that the time limit ends fails, and so does a negative form that cannot be told from
    noise. The ``AssertionError`` has the verdict as its attribute ``verdict``.
    """
    __tracebackhide__ = True
    decide = partial(_decide, domain=domain, length=length, alphabet=alphabet)
    if params is None:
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
    if library := library_of(kernel):
        domain = domain if domain is None else with_channels(as_domain(domain), kernel)
    verdict = verify(kernel, domain, **options)
    if not (library or callable(kernel)) or "snippet" in verdict.details:
        return verdict
    calling, negative_type = options.get("calling"), options.get("negative_type", False)
    return with_snippet(verdict, kernel, domain, calling, negative_type)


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
        return "\nThere is no proof. To search a kernel or a function instead, give a domain."
    if details.get("samples") == {}:
        return "\nThe budget ran out before any sample: raise budget=."
    passing = ["nothing"] if stable else ["nothing", "numerically_unstable"]
    return None if details["finding"] in passing else ""
