"""Terms and rules as JSON. Their annotations decide the form, so none has a reader of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from itertools import repeat
from pkgutil import iter_modules
from typing import Annotated, Any, get_args, get_origin

from psdverify.proof.derivation import Deferred, Derivation, Rule, Step
from psdverify.terms.checks import ProofError, require
from psdverify.terms.data import UNIONS, Data, field_types, fits
from psdverify.terms.numerals import read_number, write_number

Json = dict[str, Any]

_TERMS, _RULES = "psdverify.terms", "psdverify.proof"


def kind_of(record: type[Data]) -> str:
    """The name under which files state this class."""
    return f"{record.topic()}.{record.__name__}"


def write(value: Any, hint: Any = Data) -> Any:
    """A value of the type ``hint``, as JSON."""
    hint = _bare(hint)
    if get_origin(hint) in UNIONS:
        return write(value, next(arm for arm in get_args(hint) if fits(arm)(value)))
    if isinstance(value, Data):
        record: type = type(value)
        types = field_types(record)
        fields = {name: write(getattr(value, name), types[name]) for name in types}
        return {"kind": kind_of(type(value)), **fields}
    if _is_list(hint):
        return list(value) if _holds_integers(hint) else list(map(write, value, _items(hint)))
    return write_number(value) if hint is Fraction else value


def read(stated: Any, hint: Any) -> Any:
    """The inverse of ``write``. The record that receives a value checks its type and range."""
    if isinstance(stated, dict):
        return _read_record(stated)
    arms = [_bare(arm) for arm in _arms(_bare(hint))]
    if isinstance(stated, list) and (listed := next(filter(_is_list, arms), None)):
        if _holds_integers(listed):
            return tuple(stated)
        return tuple(map(read, stated, _items(listed)))
    return read_number(stated) if Fraction in arms and isinstance(stated, str) else stated


def write_step(step: Step | Derivation) -> Json:
    """A step as JSON, with all deferred evidence built."""
    if isinstance(step.rule, Deferred):
        return write_step(step.rule.step)
    return {**write(step.rule), "premises": list(map(write_step, step.premises))}


def read_step(stated: Any) -> Step:
    """The inverse of ``write_step``."""
    if not isinstance(stated, dict) or not isinstance(stated.get("premises"), list):
        raise ProofError("a step must name a rule and list its premises")
    own = {key: value for key, value in stated.items() if key != "premises"}
    rule = _read_record(own, _RULES)
    return Step(rule, tuple(map(read_step, stated["premises"])))


def _read_record(stated: Json, package: str = _TERMS) -> Any:
    kind = str(stated.get("kind"))
    if (record := _records(package, kind.partition(".")[0]).get(kind)) is None:
        raise ProofError(f"unknown kind {kind!r:.40}")
    types = field_types(record)
    # A reader could take an unknown key for part of what was checked.
    require(stated.keys() <= {"kind", *types}, f"{kind} has an unknown key")
    if missing := types.keys() - stated.keys():
        raise ProofError(f"{kind} lacks the key {min(missing)!r}")
    return record(**{name: read(stated[name], hint) for name, hint in types.items()})


@lru_cache
def _records(package: str, topic: str) -> dict[str, type]:
    """The classes that a file may name, once the topic's modules are imported."""
    if topic in {module.name for module in iter_modules(import_module(package).__path__)}:
        folder = import_module(f"{package}.{topic}")
        for module in iter_modules(getattr(folder, "__path__", [])):
            import_module(f"{folder.__name__}.{module.name}")
    return {
        kind_of(record): record
        for record in _descendants(Rule if package == _RULES else Data)
        if record.__module__.startswith(f"{package}.")
    }


def _descendants(record: type[Data]) -> Iterator[type[Data]]:
    for child in record.__subclasses__():
        yield child
        yield from _descendants(child)


def _bare(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def _arms(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in UNIONS else (hint,)


def _is_list(hint: Any) -> bool:
    return get_origin(hint) in (tuple, Sequence)


def _holds_integers(hint: Any) -> bool:
    return all(_bare(part) in (int, ...) for part in get_args(hint))


def _items(hint: Any) -> Iterator[Any]:
    """The type of each item. It never ends, so that no item too many is dropped unseen."""
    parts = [part for part in get_args(hint) if part is not ...]
    yield from parts
    yield from repeat(parts[-1])
