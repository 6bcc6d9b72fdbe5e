"""Watches the user's code for what a symbol cannot notice by itself.

A symbol is not told of ``x is y``, of ``type(x)``, or of a ``TypeError`` that a built-in function
raises because of it and the user's code catches. Each could send the trace down a path that real
strings do not take, so each ends it. So does an assignment that outlives the call.
"""

from __future__ import annotations

import dis
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType
from typing import Any

from psdverify.functions.tape import Stopped, Tape, is_trusted

# These come of the lengths alone, or of iteration, and real strings raise them too.
_HARMLESS = (IndexError, KeyError, StopIteration, GeneratorExit)
_BLIND_BUILT_INS = {"type", "id", "callable", "dir"}
# NumPy's two hide a `type` and a caught error, and `"A".__eq__` gives a symbol `NotImplemented`.
_BLIND_ATTRIBUTES = {"is_", "is_not", "getsizeof", "isscalar", "iterable", "__eq__", "__ne__"}


@lru_cache(maxsize=256)
def _blind_lines(code: CodeType) -> dict[int | None, str]:
    """The lines of this code that may tell a symbol from the real thing, with what they do."""
    lines: dict[int | None, str] = {}
    previous = None
    for step in dis.get_instructions(code):
        name, line = step.opname, step.positions.lineno if step.positions else None
        if name == "IS_OP" and previous != ("LOAD_CONST", None):
            lines[line] = "uses `is`, which the trace cannot follow. Write `==`"
        elif name.startswith("MATCH_"):
            lines[line] = "uses `match`, which the trace cannot follow"
        elif name == "STORE_GLOBAL":
            lines[line] = "assigns a global variable, so a value may depend on earlier calls"
        elif (name == "LOAD_GLOBAL" and step.argval in _BLIND_BUILT_INS) or (
            name.startswith("LOAD_") and name != "LOAD_CONST" and step.argval in _BLIND_ATTRIBUTES
        ):
            lines[line] = f"uses `{step.argval}`, which the trace cannot follow"
        previous = name, step.argval
    return lines


@contextmanager
def watching(tape: Tape) -> Iterator[None]:
    """Notes the first such fault on the tape."""
    # By identity, since hashing code is slow. Holding the code keeps its identity from reuse.
    trusted: dict[int, CodeType] = {}

    def on_call(frame: Any, event: str, argument: Any) -> Callable[..., Any] | None:
        if id(frame.f_code) in trusted:
            return None
        if is_trusted(frame):
            trusted[id(frame.f_code)] = frame.f_code
            return None
        frame.f_trace_lines = bool(_blind_lines(frame.f_code))
        return on_event

    def on_event(frame: Any, event: str, argument: Any) -> Callable[..., Any]:
        if event == "exception" and not issubclass(argument[0], _HARMLESS):
            if tape.fault is None:
                tape.note(f"raises {_name(argument[1])} on symbolic strings", frame)
        elif event == "line" and (fault := _blind_lines(frame.f_code).get(frame.f_lineno)):
            tape.note(fault, frame)
            raise Stopped  # Before the line can keep a symbol, say in a cache by `id`.
        return on_event

    earlier = sys.gettrace()  # A debugger's, or a coverage tool's.
    collects = gc.isenabled()
    gc.disable()  # A collection runs other people's callbacks, which would be taken for the user's.
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(earlier)
        if collects:
            gc.enable()


def _name(error: BaseException) -> str:
    text = error.args[0] if error.args and type(error.args[0]) is str else ""
    return f"{type(error).__name__} ({text:.80})" if text else type(error).__name__
