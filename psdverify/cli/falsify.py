"""``psdverify falsify``: search a kernel of your own for a counterexample."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

from typer import Argument, Option

from psdverify.cli.output import JsonFlag, report_verdict
from psdverify.files import require_distinct


def _where(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel="Domain (give one)")


def falsify(
    kernel: Annotated[str, Argument(help="module:function or file.py:function. It is run.")],
    strings: Annotated[str | None, _where("Strings.", metavar="ALPHABET")] = None,
    vectors: Annotated[int | None, _where("Real vectors.", metavar="DIM")] = None,
    series: Annotated[bool, _where("Real series of varying length.", "--series")] = False,
    sets: Annotated[int | None, _where("Subsets of 0..N-1.", metavar="N")] = None,
    trees: Annotated[str | None, _where("Bracketed trees.", metavar="LETTERS")] = None,
    graphs: Annotated[bool, _where("NetworkX graphs.", "--graphs")] = False,
    domain: Annotated[str | None, _where("module:name of a domain, list or strategy.")] = None,
    min_size: Annotated[int | None, Option(help="The least length or size.")] = None,
    max_size: Annotated[int | None, Option(help="The greatest length or size.")] = None,
    low: Annotated[float | None, Option(help="The least number in a vector or series.")] = None,
    high: Annotated[float | None, Option(help="The greatest such number.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same search.")] = 0,
    budget: Annotated[int | None, Option(help="Most kernel values to compute.")] = None,
    seconds: Annotated[float | None, Option(help="Most time to take.")] = None,
    noise: Annotated[float | None, Option(help="The values' relative error, if known.")] = None,
    save: Annotated[Path | None, Option(help="Write the verdict here, for replay.")] = None,
    as_json: JsonFlag = False,
) -> int:
    """Search a black-box kernel for a counterexample. Exits 1 with one, and 3 without."""
    from psdverify import domains
    from psdverify.search.falsify import falsify as search

    kinds = {"strings": strings, "vectors": vectors, "series": series, "sets": sets}
    kinds |= {"trees": trees, "graphs": graphs, "domain": domain}
    chosen = [name for name, value in kinds.items() if value is not None and value is not False]
    if len(chosen) != 1:
        raise ValueError(f"give exactly one of --{', --'.join(kinds)}")
    kind = chosen[0]
    sizes, box = _given(min_size=min_size, max_size=max_size), _given(low=low, high=high)
    if sizes and kind in ("vectors", "domain"):
        raise ValueError(f"--min-size and --max-size do not apply to --{kind}")
    if box and kind not in ("vectors", "series"):
        raise ValueError(f"--low and --high do not apply to --{kind}")

    # What the user's code prints must not end up in the JSON.
    with redirect_stdout(sys.stderr), _importing_from(Path.cwd()):
        function = _load(kernel, save)
        if domain is not None:
            inputs = _load(domain, save)
        else:
            first = [] if kinds[kind] is True else [kinds[kind]]
            inputs = getattr(domains, kind)(*first, **sizes, **box)
        options = _given(budget=budget, seconds=seconds, noise=noise)
        verdict = search(function, inputs, seed=seed, **options)
    if save is not None:
        verdict.save(save)
    code = report_verdict(verdict, as_json)
    if not as_json and "snippet" in verdict.details:
        print(f"\nTo reproduce it, with {kernel} as `kernel`:\n\n{verdict.details['snippet']}")
    return code


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def _load(name: str, output: Path | None) -> Any:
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
    require_distinct(source, output)
    return found
