"""Loads the tactics, prose or witnesses of a topic of proofs, when they are first needed."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec


@cache
def load_topic(package: str, topic: str) -> None:
    """Import the topic's module in this package, if it has one, so that it registers itself."""
    if find_spec(module := f"psdverify.{package}.{topic}"):
        import_module(module)
