"""``psdverify falsify``: search a kernel of your own for a counterexample."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from psdverify.cli.function_options import FunctionOptions, load, running_user_code
from psdverify.cli.option_groups import takes
from psdverify.cli.output import JsonFlag, report_verdict


@takes(FunctionOptions, "where")
def falsify(
    kernel: Annotated[str, Argument(help="module:function or file.py:function. It is run.")],
    *,
    where: FunctionOptions,
    save: Annotated[Path | None, Option(help="Write the verdict here, for replay.")] = None,
    as_json: JsonFlag = False,
) -> int:
    """Search a black-box kernel for a counterexample. Exits 1 with one, and 3 without."""
    from psdverify.search.falsify import falsify as search
    from psdverify.search.snippets import reproduction

    with running_user_code():
        domain = where.build_domain(save)
        verdict = search(load(kernel, save), domain, **where.keywords)
    if save is not None:
        verdict.save(save)
    code = report_verdict(verdict, as_json)
    if not as_json and verdict.status == "not_psd":
        print(reproduction(verdict, "the output of --json")[1:])
    return code
