"""Takes the strongest route that applies to a function: expansion, enumeration, or search."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from psdverify.functions.enumeration import by_enumeration
from psdverify.functions.naming import NoVerdict
from psdverify.functions.own_kernels import by_formula
from psdverify.kernels.base import Kernel
from psdverify.search.falsify import falsify
from psdverify.search.pools import as_domain
from psdverify.verdict import Verdict


def verify_function(function: Any, domain: Any, negative_type: bool, **search: Any) -> Verdict:
    """The verdict of the first route that gives one. ``search`` holds options of ``falsify``."""
    domain = as_domain(domain)
    is_ours = isinstance(function, Kernel) and not negative_type
    if is_ours and (own := by_formula(function, domain)) is not None:
        return own
    passed = {}
    try:
        return by_enumeration(function, domain, negative_type, **search)
    except NoVerdict as why:
        passed["enumeration"] = str(why)
    verdict = falsify(
        function, domain, **({"negative_type": True} if negative_type else {}), **search
    )
    reasons = "".join(f"\nNo {route}, because {why}." for route, why in passed.items())
    return replace(
        verdict,
        reason=f"by search: {verdict.reason}"
        + (f".{reasons}" if verdict.status == "undecided" else ""),
        details=verdict.details | {"route": "search", "passed_over": passed},
    )
