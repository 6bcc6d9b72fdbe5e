"""Rebuilds every figure."""

import runpy
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    runpy.run_module(f"paper_figures.{script.stem}", run_name="__main__")
    print(script.stem)
