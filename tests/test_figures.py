import runpy
from pathlib import Path

import pytest

import paper_figures

SCRIPTS = sorted(Path(paper_figures.__file__).parent.glob("[a-z]*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_figure_is_shipped_and_rebuilds(script, tmp_path):
    (copy := tmp_path / script.name).write_bytes(script.read_bytes())
    runpy.run_path(str(copy), run_name="__main__")
    for suffix in (".png", ".pdf"):
        assert script.with_suffix(suffix).exists()
        assert copy.with_suffix(suffix).stat().st_size > 5000
