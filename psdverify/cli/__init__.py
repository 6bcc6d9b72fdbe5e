"""The ``psdverify`` command. Each command imports its heavy parts only when it runs."""

from __future__ import annotations

import json
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from inspect import signature
from io import TextIOWrapper

import typer

from psdverify.cli.output import BAD_INPUT, INTERNAL_ERROR

_COMMANDS = ("check", "bound", "region", "repair", "gram", "falsify", "replay", "reproduce")


def _overview() -> None:
    """Prove or refute that a kernel is positive semidefinite.

    Exit codes: 0 PSD or done, 1 not PSD, 2 bad input, 3 undecided.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe defaults to a code page, which has no Greek letters and no ≥.
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = typer.Typer(callback=_overview, add_completion=False, pretty_exceptions_enable=False)
    try:
        for name in [arguments[0]] if arguments[0] in _COMMANDS else _COMMANDS:
            command = getattr(import_module(f"psdverify.cli.{name}"), name)
            if "options" in signature(command).parameters:
                from psdverify.cli.kernel_options import takes_kernel_options

                command = takes_kernel_options(command, arguments)
            app.command(name)(command)
        return int(app(arguments, prog_name="psdverify", standalone_mode=False) or 0)
    except (ValueError, TypeError, OSError, MemoryError, typer.TyperException) as error:
        text = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        message = " ".join(text.split()) or type(error).__name__
        print(f"error: {message}", file=sys.stderr)
        if "--json" in arguments:
            print(json.dumps({"status": "error", "message": message}))
        return BAD_INPUT
    except Exception:
        # Python's own exit code would be 1, which here means "not PSD".
        traceback.print_exc()
        return INTERNAL_ERROR
