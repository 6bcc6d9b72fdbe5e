"""Users' inputs as Python source. Their text stays text, whatever their own ``repr`` says."""

from __future__ import annotations

import ast
import math
import pickle
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

#: Spells an object of a type that ``spell`` does not know.
Other = Callable[[Any], str]

_IMPORTS = {
    "pickle": "import pickle",
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
    "nx": "import networkx as nx",
    "np": "import numpy as np",
    "torch": "import torch",
    "Seq": "from Bio.Seq import Seq",
    "SeqRecord": "from Bio.SeqRecord import SeqRecord",
    "Tree": "from nltk import Tree",
    "cdist": "from scipy.spatial.distance import cdist",
    "domains": "from psdverify import domains",
    "adapter": "from psdverify.search.libraries import adapter",
    "configured": "from psdverify.search.settings import configured",
}


def spell(value: Any, other: Other = repr) -> str:
    """An expression that rebuilds the value."""

    def each(parts: Iterable[Any]) -> list[str]:
        return [spell(part, other) for part in parts]

    kind = type(value)
    origin = kind.__module__.partition(".")[0], kind.__name__
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or kind in (bool, int, float, str, bytes, Fraction, Decimal):
        return repr(value)
    if kind is list:
        return f"[{', '.join(each(value))}]"
    if kind is tuple:
        return f"({', '.join(each(value))}{',' if len(value) == 1 else ''})"
    if kind in (set, frozenset):
        members = sorted(each(value), key=lambda text: (len(text), text))
        return f"{kind.__name__}([{', '.join(members)}])"
    if kind is dict:
        return f"{{{', '.join(map('{}: {}'.format, each(value), each(value.values())))}}}"
    if kind is np.ndarray and value.dtype.kind in "biufU":
        return f"np.array({spell(value.tolist(), other)}, dtype={str(value.dtype)!r})"
    if origin[0] == "numpy" and isinstance(value, np.integer | np.floating | np.str_):
        return f"np.{kind.__name__}({spell(value.item(), repr)})"
    if origin == ("Bio", "Seq"):
        return f"Seq({str(value)!r})"
    if origin == ("Bio", "SeqRecord") and not (value.features or value.letter_annotations):
        return "SeqRecord({}, id={})".format(*each([value.seq, value.id]))
    if origin == ("nltk", "Tree"):
        return "Tree({}, {})".format(*each([value.label(), list(value)]))
    if origin[0] == "networkx" and hasattr(value, "adj"):
        from networkx import node_link_data

        links = spell(node_link_data(value, edges="edges"), other)
        return f"nx.node_link_graph({links}, edges='edges')"
    return other(value)


def pickled(value: Any) -> str:
    """An expression for an object of any type that can be pickled."""
    return f"pickle.loads({pickle.dumps(value)!r})"


def with_imports(lines: Iterable[str]) -> str:
    """The lines as a program, after the imports that they need."""
    source = "\n".join(lines)
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    return "\n".join([*(line for name, line in _IMPORTS.items() if name in used), "", source])
