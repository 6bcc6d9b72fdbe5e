"""The options that state a kernel, shared by the commands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from functools import wraps
from inspect import Parameter, Signature, get_annotations, signature
from io import StringIO
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from psdverify import kernels
from psdverify.io.text import read_text
from psdverify.theory.weights import Weights

if TYPE_CHECKING:
    from psdverify.kernels.base import Kernel

#: For each name, the class and what it compares.
KERNELS = {
    "weighted-degree": ("WeightedDegree", "strings"),
    "shifted": ("Shifted", "strings"),
    "spectrum": ("Spectrum", "strings"),
    "subsequence": ("Subsequence", "strings"),
    "shifted-subsequence": ("ShiftedSubsequence", "strings"),
    "locality-improved": ("LocalityImproved", "strings"),
    "codon-improved": ("CodonImproved", "strings"),
    "subset-tree": ("SubsetTree", "trees"),
    "shifted-subtree": ("ShiftedSubtree", "trees"),
    "random-walk": ("RandomWalk", "graphs"),
}
# Parameters whose option has another name.
_OPTION_OF = {"k": "degree", "base": "table", "label": "node_label", "weight": "edge_weight"}


def _option(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Kernel", show_default=False)


@dataclass(frozen=True)
class KernelOptions:
    """What was typed. A command gets it through ``takes_kernel_options``."""

    kernel: Annotated[str | None, _option(f"One of {', '.join(KERNELS)}.")] = None
    degree: Annotated[
        int | None, _option("The degree, or word length k.", "--degree", "--k", "-k")
    ] = None
    betas: Annotated[str | None, _option("A weight for each word length, as 1,1/2,1/4.")] = None
    decay: Annotated[str | None, _option("The decay of gaps, subtrees or walks.")] = None
    table: Annotated[str | None, _option("A substitution table: BLOSUM62, or a file.")] = None
    window: Annotated[str | None, _option("Window weights from the centre out: 4,3,2,1.")] = None
    d1: Annotated[int | None, _option("The power of each window.")] = None
    d2: Annotated[int | None, _option("The power of the sum over windows.")] = None
    shift_weight: Annotated[str | None, _option("The weight of matches a codon apart.")] = None
    confined: Annotated[bool, _option("Keep codon shifts inside the window.", "--confined")] = False
    align: Annotated[str | None, _option("left: allow strings of unequal lengths.")] = None
    by: Annotated[str | None, _option("A subtree's position: depth or preorder.")] = None
    match: Annotated[str | None, _option("What tree nodes share: production or label.")] = None
    series: Annotated[str | None, _option("Walk weights: geometric or exponential.")] = None
    steps: Annotated[int | None, _option("The longest walk.")] = None
    node_label: Annotated[str | None, _option("The node attribute that must match.")] = None
    edge_label: Annotated[str | None, _option("The edge attribute that must match.")] = None
    edge_weight: Annotated[str | None, _option("The edge attribute to weigh by, or none.")] = None

    @property
    def name(self) -> str:
        """The kernel's name as ``KERNELS`` spells it."""
        for name in KERNELS:
            if _letters(name) == _letters(self.kernel or ""):
                return name
        wrong = "is needed" if self.kernel is None else f"{self.kernel!r:.40} is unknown"
        raise ValueError(f"--kernel {wrong}: choose from {', '.join(KERNELS)}")

    @property
    def given(self) -> dict[str, Any]:
        """The options that were typed; empty if no kernel is meant."""
        return {name: v for name, v in vars(self).items() if v is not None and v is not False}


def takes_kernel_options(command: Callable[..., int]) -> Callable[..., int]:
    """Gives a command every kernel option, gathered in its keyword parameter ``options``."""
    own = signature(command, eval_str=True).parameters
    shared = signature(KernelOptions).parameters
    hints = get_annotations(KernelOptions, eval_str=True)
    parameters = [p for name, p in own.items() if name != "options"]
    parameters += [
        shared[name].replace(kind=Parameter.KEYWORD_ONLY, annotation=hint)
        for name, hint in hints.items()
    ]

    @wraps(command)
    def run(**arguments: Any) -> int:
        options = KernelOptions(**{name: arguments.pop(name) for name in hints})
        return command(**arguments, options=options)

    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


def build_kernel(
    options: KernelOptions, weights: Weights, allow_indefinite: bool = False
) -> Kernel:
    """The kernel that the options and the weights state. It must have a use for each of them."""
    name = options.name
    kind = getattr(kernels, KERNELS[name][0])
    known = {_OPTION_OF.get(field.name, field.name): field for field in fields(kind) if field.init}
    given = {key: _parse(key, v) for key, v in options.given.items() if key != "kernel"}
    if weights.shifts:
        given["shifts"] = weights.shifts
    # Flat positions may only state a length, which every kernel can be checked at.
    if weights.length and (
        "positions" in known or np.any(np.not_equal(weights.stored_positions, 1))
    ):
        given["positions"] = weights.stored_positions
    if allow_indefinite:
        given["allow_indefinite"] = True
    if unused := [key for key in given if key not in known]:
        offered = [key for key in known if key in (*vars(options), "positions", "shifts")]
        raise ValueError(
            f"--kernel {name} has no use for {_flags(unused)}: it takes {_flags(offered)}"
        )
    if missing := [key for key, f in known.items() if f.default is MISSING and key not in given]:
        raise ValueError(f"--kernel {name} needs {_flags(missing)}")
    kernel: Kernel = kind(**{known[key].name: value for key, value in given.items()})
    return kernel


def _parse(option: str, value: Any) -> Any:
    if option in ("betas", "window"):
        return value.strip("[] ").split("," if "," in value else None)
    if option == "edge_weight" and value.lower() == "none":
        return None
    if option == "table":
        return _substitution_table(value)
    return value.lower() if option in ("align", "by", "match", "series") else value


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


def _flags(options: list[str]) -> str:
    return ", ".join("--shift" if o == "shifts" else "--" + o.replace("_", "-") for o in options)
