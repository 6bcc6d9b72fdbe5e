"""Switches the checks off one at a time, to show that each is needed and none lacks a forgery."""

import ast
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, walk_packages

import pytest

import psdverify
from psdverify.proof.derivation import check
from psdverify.proof_file import document
from psdverify.terms import checks
from tests.proof import forged

ROOT = Path(psdverify.__file__).parent
TRUSTED = [
    import_module(module.name)
    for package in ("terms", "proof", "proof_file")
    for module in walk_packages([str(ROOT / package)], f"psdverify.{package}.")
]
FORGERIES = {
    f"{module.name}-{number}": forgery
    for module in iter_modules(forged.__path__)
    for number, forgery in enumerate(import_module(f"{forged.__name__}.{module.name}").FORGED)
}


def checks_in(module):
    """The file and first line of each call of ``require``."""
    path = Path(module.__file__)
    calls = (
        node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)
    )
    return {
        f"{path.relative_to(ROOT)}:{call.lineno}"
        for call in calls
        if getattr(call.func, "id", None) == "require"
    }


def run(forgery):
    made = forgery()
    return document.read(made) if isinstance(made, str) else check(*made)


@cache
def objections(name):
    """The checks that fail on a forgery when none of them stops it, which must then succeed."""
    failed = set()

    def note(condition, complaint):
        if not condition:
            caller = sys._getframe(1)
            failed.add(f"{Path(caller.f_code.co_filename).relative_to(ROOT)}:{caller.f_lineno}")

    original = checks.require
    with pytest.MonkeyPatch.context() as patch:
        for module in TRUSTED:
            if getattr(module, "require", None) is original:
                patch.setattr(module, "require", note)
        try:
            run(FORGERIES[name])
        finally:
            forget_results()
    return failed


def forget_results():
    """What was computed without the checks must not be served to other tests."""
    for module in TRUSTED:
        for value in vars(module).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected_by_one_check_alone(name):
    with pytest.raises(checks.ProofError):
        run(FORGERIES[name])
    assert len(objections(name)) == 1


@pytest.mark.parametrize(
    "module", list(filter(checks_in, TRUSTED)), ids=lambda module: module.__name__
)
def test_each_check_has_its_forgery(module):
    covered = set().union(*map(objections, FORGERIES))
    assert sorted(checks_in(module) - covered) == []
