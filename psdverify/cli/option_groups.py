"""Lets several commands share a group of options, which a dataclass declares."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, get_type_hints

Command = Callable[..., int]


def takes(group: type, keyword: str) -> Callable[[Command], Command]:
    """Gives a command fields of ``group`` as options, gathered in its parameter ``keyword``."""

    def decorate(command: Command) -> Command:
        own = signature(command, eval_str=True).parameters
        shared, hints = signature(group).parameters, get_type_hints(group, include_extras=True)
        parameters = [p for name, p in own.items() if name != keyword]
        parameters += [
            field.replace(kind=Parameter.KEYWORD_ONLY, annotation=hints[name])
            for name, field in shared.items()
        ]

        @wraps(command)
        def run(**arguments: Any) -> int:
            gathered = group(**{name: arguments.pop(name) for name in shared})
            return command(**arguments, **{keyword: gathered})

        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate
