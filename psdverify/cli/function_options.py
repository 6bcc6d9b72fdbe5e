"""The options that state a domain, and the loading of a user's function, shared by the commands."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

from typer import Option

from psdverify.files import require_distinct

_SIZED = ("strings", "real_series", "sets", "trees", "graphs")
_KINDS = (*_SIZED, "vectors", "space", "sphere", "interval", "domain")
_SERIES = "Real series of varying length."
_SIZES, _BOX = ("min_size", "max_size"), ("low", "high")
_SEARCH = ("seed", "budget", "seconds", "noise", "calling")


def _where(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel="Domain")


def _how(text: str) -> Any:
    return Option(help=text, rich_help_panel="Search")


@dataclass(frozen=True)
class FunctionOptions:
    """What was typed. A command gets it through ``option_groups.takes``."""

    strings: Annotated[str | None, _where("Strings.", metavar="ALPHABET")] = None
    vectors: Annotated[int | None, _where("Real vectors in a box.", metavar="DIM")] = None
    real_series: Annotated[bool, _where(_SERIES, "--series", "--real-series")] = False
    sets: Annotated[int | None, _where("Subsets of 0..N-1.", metavar="N")] = None
    trees: Annotated[str | None, _where("Bracketed trees.", metavar="LETTERS")] = None
    graphs: Annotated[bool, _where("NetworkX graphs.", "--graphs")] = False
    space: Annotated[str | None, _where("All real vectors; DIM may be any.", metavar="DIM")] = None
    sphere: Annotated[str | None, _where("Unit vectors; DIM may be any.", metavar="DIM")] = None
    interval: Annotated[str | None, _where("Real numbers.", metavar="LOW,HIGH")] = None
    domain: Annotated[str | None, _where("module:name of a domain, list or strategy.")] = None
    min_size: Annotated[int | None, _where("The least length or size.")] = None
    max_size: Annotated[int | None, _where("The greatest length or size.")] = None
    low: Annotated[float | None, _where("The least number in a vector or series.")] = None
    high: Annotated[float | None, _where("The greatest such number.")] = None
    negative_type: Annotated[
        bool, Option("--negative-type", help="For a distance d: is exp(-t·d) PSD for all t?")
    ] = False
    seed: Annotated[int | None, _how("The same seed gives the same search.")] = None
    budget: Annotated[int | None, _how("Most kernel values to compute.")] = None
    seconds: Annotated[float | None, _how("Most time to take.")] = None
    noise: Annotated[float | None, _how("The values' relative error, if known.")] = None
    calling: Annotated[str | None, _how("How the function is called, such as pairs or gram.")] = (
        None
    )

    def _given(self, *names: str) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in names}
        return {name: v for name, v in values.items() if v is not None and v is not False}

    @property
    def states_domain(self) -> bool:
        """Whether any option about the domain was typed."""
        return bool(self._given(*_KINDS, *_SIZES, *_BOX))

    @property
    def keywords(self) -> dict[str, Any]:
        """The other options that were typed, for ``verify`` or ``falsify``."""
        return self._given("negative_type", *_SEARCH)

    def build_domain(self, *outputs: Path | None) -> Any:
        """The one domain that was stated. ``outputs`` are the files that the command will write."""
        from psdverify import domains

        if len(chosen := self._given(*_KINDS)) != 1:
            raise ValueError(f"give exactly one of --{', --'.join(_KINDS)}".replace("_", "-"))
        (kind, value), sizes, box = chosen.popitem(), self._given(*_SIZES), self._given(*_BOX)
        if sizes and kind not in _SIZED:
            raise ValueError(f"--min-size and --max-size do not apply to --{kind}")
        if box and kind not in ("vectors", "real_series"):
            raise ValueError(f"--low and --high do not apply to --{kind}")
        if kind == "domain":
            return load(value, *outputs)
        return getattr(domains, kind.removeprefix("real_"))(
            *_arguments(kind, value), **sizes, **box
        )


@dataclass(frozen=True)
class FunctionOptionsBesideKernels(FunctionOptions):
    """For a command whose ``--series`` is the option of a kernel."""

    real_series: Annotated[bool, _where(_SERIES, "--real-series")] = False


def _arguments(kind: str, value: Any) -> list[Any]:
    if kind == "interval":
        if len(ends := value.strip("[]() ").split(",")) != 2:
            raise ValueError(f"--interval takes LOW,HIGH, such as 0,1 or 0,oo, not {value!r:.40}")
        return ends  # type: ignore[no-any-return]
    if kind in ("space", "sphere"):
        if not value.isdecimal() and value.lower() != "any":
            raise ValueError(f"--{kind} takes a dimension, or any, not {value!r:.40}")
        return [int(value) if value.isdecimal() else None]
    return [] if value is True else [value]


@contextmanager
def running_user_code() -> Iterator[None]:
    """Lets it import from the current folder, and keeps what it prints out of the JSON."""
    with redirect_stdout(sys.stderr), _importing_from(Path.cwd()):
        yield


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def load(name: str, *outputs: Path | None) -> Any:
    """What ``module:attribute`` names; a class is instantiated with its defaults."""
    home, _, attribute = name.rpartition(":")
    if not home or not attribute:
        raise ValueError(f"{name!r} must have the form module:name, such as my_kernels:similarity")
    try:
        if home.endswith(".py"):
            with _importing_from(Path(home).parent):
                source = home
                module: Any = SimpleNamespace(**runpy.run_path(home))
        else:
            module = import_module(home)
            source = getattr(module, "__file__", None) or home
        found = reduce(getattr, attribute.split("."), module)
        found = found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {name}: {error!r}") from error
    require_distinct(source, *outputs)
    return found
