"""What the routes share: a name for the user's function, and the way in which one gives up."""

from __future__ import annotations

from typing import Any


class NoVerdict(Exception):
    """This route cannot decide the function. The message says why, as a whole clause."""


def name_of(function: Any) -> str:
    """The name of a function, of the function in a ``partial``, or of an object's class."""
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))[:60]
