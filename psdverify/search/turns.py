"""One verdict from several runs that share a budget: on hyperparameters, or on dimensions."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from psdverify.numbers import whole_number
from psdverify.search.libraries import name_of
from psdverify.search.settings import Setting, configured, settings
from psdverify.search.source import pickled, spell, with_imports
from psdverify.verdict import Json, Verdict

BUDGET = 400_000
SECONDS = 30.0
_LEAST_BUDGET = 100

#: Findings without a witness, from the mildest to the gravest.
_GRAVITY = ("nothing", "numerically_unstable", "unconfirmed")


def check_limits(budget: Any, seconds: Any, runs: int = 1) -> None:
    """Raise unless these are limits for so many runs."""
    whole_number(budget, "budget", _LEAST_BUDGET * runs)
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) > 0):
        raise ValueError(f"seconds must be a positive number or None, not {seconds!r:.40}")


def in_turn(
    runs: Sequence[Callable[..., Verdict]], what: str, budget: int, seconds: float | None
) -> Verdict:
    """The first refutation, or else the gravest finding. Each run takes a budget and seconds."""
    # The last run gets a larger share, for the defects that all have and that need many values.
    shares = [1] * (len(runs) - 1) + [1 + len(runs) // 4]
    check_limits(budget, seconds, sum(shares))
    verdicts: list[Verdict] = []
    spent, start, timed_out = 0, time.monotonic(), False
    for done, run in enumerate(runs):
        left = seconds and max(1e-9, seconds - (time.monotonic() - start))
        verdict = run(budget=(budget - spent) * shares[done] // sum(shares[done:]), seconds=left)
        spent += verdict.details.get("evaluations", 0)
        if verdict.status == "not_psd":
            return replace(verdict, details=verdict.details | {"evaluations": spent})
        verdicts.append(verdict)
        if timed_out := verdict.details.get("timed_out", False):
            break
    worst = max(reversed(verdicts), key=lambda one: _GRAVITY.index(_finding(one)))
    samples: Counter[str] = Counter()
    for verdict in verdicts:
        samples.update(verdict.details.get("samples"))
    details: Json = {"finding": _finding(worst), "evaluations": spent, "timed_out": timed_out}
    if any("samples" in verdict.details for verdict in verdicts):
        details["samples"] = dict(samples)
    return Verdict(
        "undecided",
        f"only the {what} that were tried",
        f"none of {len(verdicts)} {what} was refuted. One of them gave this: {worst.reason}",
        details=worst.details | details,
    )


def _finding(verdict: Verdict) -> str:
    return str(verdict.details.get("finding", "nothing"))


def over_params(
    decide: Callable[..., Verdict],
    kernel: Any,
    params: Any,
    budget: int = BUDGET,
    seconds: float | None = SECONDS,
    **options: Any,
) -> Verdict:
    """``decide(kernel, **options)`` for several settings of the hyperparameters."""

    name = name_of(kernel)

    def run(setting: Setting, **limits: Any) -> Verdict:
        values = ", ".join(f"{key}={value!r:.60}" for key, value in setting.items())
        try:
            verdict = decide(configured(kernel, setting), **limits, **options)
        except Exception as error:
            error.add_note(f"The parameters were {values}.")
            raise
        details = verdict.details | {"params": {k: _plain(v) for k, v in setting.items()}}
        if "snippet" in details:
            first = with_imports([f"kernel = configured(kernel, {spell(setting, pickled)})"])
            details["snippet"] = f"{first}\n{details['snippet']}"
        return replace(verdict, reason=f"{name} with {values}: {verdict.reason}", details=details)

    runs = [
        partial(run, setting)
        for setting in settings(params, whole_number(options.get("seed", 0), "seed", 0))
    ]
    return in_turn(runs, "settings of the parameters", budget, seconds)


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else repr(value)
