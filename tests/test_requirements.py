import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LISTS = [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
REQUIREMENTS = [Requirement(line) for lines in LISTS for line in lines]


def test_the_lowest_constraints_are_the_lower_bounds():
    bounds = {f"{r.name}=={bound.version}" for r in REQUIREMENTS for bound in r.specifier}
    assert set((ROOT / "constraints-lowest.txt").read_text().splitlines()[1:]) == bounds


def test_every_library_that_is_imported_has_a_lower_bound():
    imported = set()
    for file in (ROOT / "psdverify").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    bounded, providers = {r.name for r in REQUIREMENTS if r.specifier}, packages_distributions()
    assert not [
        name
        for name in imported - sys.stdlib_module_names - {"psdverify"}
        if bounded.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    ]
