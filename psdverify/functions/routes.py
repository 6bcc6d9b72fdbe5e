"""Takes the strongest route that applies to a function: expansion, enumeration, or search."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from psdverify.functions.enumeration import by_enumeration
from psdverify.functions.expansion import by_expansion
from psdverify.functions.no_verdict import NoVerdict
from psdverify.functions.own_kernels import by_formula
from psdverify.kernels.algebra import Kernel
from psdverify.search.falsify import falsify
from psdverify.search.pools import as_domain
from psdverify.search.sequences import Strings
from psdverify.verdict import Verdict


def verify_function(function: Any, domain: Any, negative_type: bool, **search: Any) -> Verdict:
    """The verdict of the first route that gives one. ``search`` holds options of ``falsify``."""
    domain = as_domain(domain)
    is_ours = isinstance(function, Kernel) and not negative_type
    if is_ours and (own := by_formula(function, domain)) is not None:
        return own
    routes: dict[str, Callable[..., Verdict]] = {"enumeration": partial(by_enumeration, **search)}
    takes_pairs = not isinstance(function, Kernel) and search.get("calling") in (None, "pairs")
    if isinstance(domain, Strings) and callable(function) and takes_pairs:
        routes = {"expansion": by_expansion, **routes}
    passed: dict[str, str] = {}
    for name, route in routes.items():
        try:
            return _noting(passed, route(function, domain, negative_type))
        except NoVerdict as why:
            passed[name] = str(why)
    verdict = falsify(function, domain, negative_type=negative_type, **search)
    reason = f"by search: {verdict.reason}"
    if verdict.status == "undecided":
        reason += "".join(f". No proof by {name}: {why}" for name, why in passed.items())
    details = verdict.details | {"route": "search"}
    return _noting(passed, replace(verdict, reason=reason, details=details))


def _noting(passed: dict[str, str], verdict: Verdict) -> Verdict:
    return replace(verdict, details=verdict.details | {"passed_over": passed})
