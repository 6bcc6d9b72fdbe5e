"""``psdverify replay``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from psdverify.cli.output import ExplainFlag, JsonFlag, report_verdict
from psdverify.verdict import replay as replay_file


def replay(
    proof: Annotated[Path, typer.Argument(help="A proof file.")],
    explain: ExplainFlag = False,
    as_json: JsonFlag = False,
) -> int:
    """Recheck a saved proof in exact arithmetic, and exit as its verdict does."""
    return report_verdict(replay_file(proof), as_json, explain)
