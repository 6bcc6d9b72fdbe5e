"""The options that state a kernel, shared by the commands."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import MISSING, make_dataclass
from inspect import signature
from io import StringIO
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from psdverify import kernels
from psdverify.cli.option_groups import Command, takes
from psdverify.io.text import read_text
from psdverify.theory.weights import Weights

if TYPE_CHECKING:
    from psdverify.kernels.errors import Setting
    from psdverify.kernels.parameterized import Declaration

_OTHER_SPELLINGS = {"degree": ["--k", "-k"]}


def offered_kernels() -> dict[str, type[kernels.Kernel]]:
    """The exported kernels that say what they compare, by their names on the command line."""
    return {
        re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower(): getattr(kernels, name)
        for name in kernels.__all__
        if getattr(getattr(kernels, name), "compares", None)
    }


def _declared(kernel: type) -> dict[str, Declaration]:
    from psdverify.kernels.parameterized import declarations

    return declarations(kernel)


def _parameters(kernel: type) -> dict[str, str]:
    """The name of the parameter behind each of a kernel's own options."""
    return {one.option.name or name: name for name, one in _declared(kernel).items() if one.option}


def _annotation(help: str, kind: Any = str | None, *names: str) -> Any:
    option = typer.Option(*names, help=help, rich_help_panel="Kernel", show_default=False)
    return Annotated[kind, option]


def _fields() -> list[tuple[str, Any, Any]]:
    """Each option once, with what it means to each kernel that has it."""
    meanings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    switches = set()
    for kernel_name, kernel in offered_kernels().items():
        for option, name in _parameters(kernel).items():
            declaration = _declared(kernel)[name]
            assert declaration.option
            meanings[option][declaration.option.help].append(kernel_name)
            if declaration.kind.parse is bool:
                switches.add(option)
    fields: list[tuple[str, Any, Any]] = [
        ("kernel", _annotation(f"One of {', '.join(offered_kernels())}."), None)
    ]
    for option, users in meanings.items():
        help = " ".join(f"{text} For {', '.join(names)}." for text, names in users.items())
        names = _flags([option]), *_OTHER_SPELLINGS.get(option, ())
        kind, default = (bool, False) if option in switches else (str | None, None)
        fields.append((option, _annotation(help, kind, *names), default))
    return fields


def _flags(options: list[str]) -> str:
    return ", ".join("--shift" if o == "shifts" else "--" + o.replace("_", "-") for o in options)


class KernelOptions:
    """What was typed, as one attribute for each option. See ``takes_kernel_options``."""

    kernel: str | None = None

    @property
    def name(self) -> str:
        """The kernel's name as ``offered_kernels`` spells it."""
        for name in offered_kernels():
            if _letters(name) == _letters(self.kernel or ""):
                return name
        wrong = "is needed" if self.kernel is None else f"{self.kernel!r:.40} is unknown"
        raise ValueError(f"--kernel {wrong}: choose from {', '.join(offered_kernels())}")

    @property
    def compares(self) -> str | None:
        """What the kernel takes: strings, trees or graphs."""
        return offered_kernels()[self.name].compares

    @property
    def given(self) -> dict[str, Any]:
        """The options that were typed; empty if no kernel is meant."""
        return {name: v for name, v in vars(self).items() if v is not None and v is not False}

    def spell(self, setting: Setting) -> str:
        """The option that gives the kernel this setting, for the advice in an error."""
        options = {
            name: option for option, name in _parameters(offered_kernels()[self.name]).items()
        }
        flag = _flags([options.get(setting.name, setting.name)])
        if setting.value is True:
            return flag
        return f"{flag} {'none' if setting.value is None else shlex.quote(str(setting.value))}"


def takes_kernel_options(command: Command, arguments: Sequence[str] = ("--kernel",)) -> Command:
    """Gives a command the kernel options, gathered in its keyword parameter ``options``.

    To list them every kernel must load, so that is done only if the ``arguments`` may use them.
    """
    own = {*signature(command).parameters, "shift", "json"}  # Two differ from their parameters.
    words = (word.partition("=")[0] for word in arguments if re.match(r"--?[a-z]", word))
    is_needed = any(word[2:].replace("-", "_") not in own for word in words)
    group = make_dataclass("Typed", _fields() if is_needed else [], bases=(KernelOptions,))
    return takes(group, "options")(command)


def build_kernel(
    options: KernelOptions, weights: Weights, allow_indefinite: bool = False
) -> kernels.Kernel:
    """The kernel that the options and the weights state. It must have a use for each of them."""
    kernel = offered_kernels()[options.name]
    declared = _declared(kernel)
    offered = _parameters(kernel) | {n: n for n in ("positions", "shifts") if n in declared}
    typed = {option: text for option, text in options.given.items() if option != "kernel"}
    given: dict[str, Any] = {"shifts": weights.shifts} if weights.shifts else {}
    # Flat positions may only state a length, which every kernel can be checked at.
    if weights.length and (
        "positions" in declared or np.any(np.not_equal(weights.stored_positions, 1))
    ):
        given["positions"] = weights.stored_positions
    if allow_indefinite:
        given["allow_indefinite"] = True
    if unused := [o for o in typed if o not in offered] + [o for o in given if o not in declared]:
        raise ValueError(
            f"--kernel {options.name} has no use for {_flags(unused)}: "
            f"it takes {_flags(list(offered)) or 'no options'}"
        )
    for option, text in typed.items():
        given[offered[option]] = _parse(option, text, declared[offered[option]].kind.parse)
    required = (o for o, name in offered.items() if declared[name].default is MISSING)
    if missing := [option for option in required if offered[option] not in given]:
        raise ValueError(f"--kernel {options.name} needs {_flags(missing)}")
    return kernel(**given)


def _parse(option: str, text: Any, parse: Any) -> Any:
    if option == "table":  # A file, which kernels do not read.
        return _substitution_table(text)
    try:
        return parse(text)
    except ValueError:
        expected = "a whole number" if parse is int else "of the right form"
        raise ValueError(f"{_flags([option])} {text!r:.40} is not {expected}") from None


def _substitution_table(name: str) -> Any:
    from Bio.Align import substitution_matrices

    if name.upper() in (names := substitution_matrices.load()):
        return substitution_matrices.load(name.upper())
    try:
        return substitution_matrices.read(StringIO(read_text(name)))
    except FileNotFoundError:
        raise ValueError(f"--table {name} is no file, nor one of {', '.join(names)}") from None
    except (AssertionError, LookupError, ValueError, UnboundLocalError):
        raise ValueError(
            f"--table {name} is not in NCBI's format: a line of letters, then for each letter a "
            "line of that letter and its scores, all separated by spaces"
        ) from None


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))
