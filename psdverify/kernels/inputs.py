"""Users' collections as plain lists, and the names by which errors point into them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from io import IOBase
from itertools import chain
from typing import Any, SupportsIndex, TypeVar

import numpy as np

from psdverify.kernels.errors import Record

_Result = TypeVar("_Result")


class Inputs(list[Any]):
    """The records of X followed by those of Y, which start at ``first_column``."""

    def __init__(self, records: Iterable[Any], first_column: int | None = None) -> None:
        super().__init__(records)
        self.first_column = first_column
        self.readings: dict[Any, Any] = {}

    @classmethod
    def of(cls, X: Any, Y: Any) -> Inputs:
        """From a user's arguments. A Y that is None, or X itself, asks for the symmetric matrix."""
        rows = as_inputs(X, "X")
        return cls(rows) if Y is None or Y is X else cls(rows + as_inputs(Y, "Y"), len(rows))

    def unread(self) -> Inputs:
        """The same records, without the encodings that ``read_once`` keeps."""
        return Inputs(self, self.first_column)

    @property
    def sides(self) -> tuple[range, range]:
        """Which of the records give the rows of their Gram matrix, and which the columns."""
        every, first = range(len(self)), self.first_column
        return (every, every) if first is None else (every[:first], every[first:])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns of their Gram matrix."""
        first = self.first_column
        return (len(self), len(self)) if first is None else (first, len(self) - first)


def read_once(inputs: list[Any], read: Callable[[Any], _Result]) -> _Result:
    """``read(inputs)``, which the guard and the parts of a kernel then share within one call."""
    readings: dict[Any, _Result] = getattr(inputs, "readings", {})
    if read not in readings:
        readings[read] = read(inputs)
    return readings[read]


def record_name(inputs: list[Any], index: SupportsIndex) -> Record:
    """Where ``inputs[index]`` stands in what the user passed. It prints as "record 3 (Y[2])"."""
    first_column, place = getattr(inputs, "first_column", None), int(index)
    if first_column is None or place < first_column:
        return Record("X", place)
    return Record("Y", place - first_column)


def as_inputs(inputs: Any, name: str) -> list[Any]:
    """A collection of inputs as a list. One bare input is refused, though it may be iterable."""
    if type(inputs) is list:
        return inputs.copy()
    if isinstance(inputs, Mapping):
        raise TypeError(f"{name} must be a list of inputs, not a mapping: pass its .values()")
    if hasattr(inputs, "sequences") and not isinstance(inputs, Iterable):
        raise TypeError(f"{name} must be a list of inputs: pass its .sequences")
    if _is_one_input(inputs):
        raise TypeError(
            f"{name} must be a list of inputs, not one {type(inputs).__name__}: "
            "put it in a list, or use pair(x, y) for one value"
        )
    if isinstance(inputs, set | frozenset):
        raise TypeError(f"{name} is a set, which gives the rows no order: pass a list")
    if hasattr(inputs, "to_numpy"):  # Iterating over a data frame would give its column names.
        inputs = inputs.to_numpy()
    if isinstance(inputs, np.ndarray) and inputs.dtype.kind in "OSTU":
        if inputs.shape[1:] == (1,):
            return list(inputs[:, 0].tolist())
        rows = list(inputs.tolist())
        if inputs.ndim == 2 and any(map(_is_word, chain.from_iterable(rows))):
            raise ValueError(
                f"{name} is a table of {inputs.shape[1]} columns: pick the column of sequences, "
                f"or if each row is a record of tokens pass lists, np.asarray({name}).tolist()"
            )
        return rows
    return list(inputs)


def biopython_letters(record: Any) -> str:
    """A ``Seq`` or a ``SeqRecord`` in upper case, like FASTA: lower case only marks repeats."""
    return str(getattr(record, "seq", record)).upper()


def reusable(record: Any) -> Any:
    """A record that can be read more than once, as an iterator of tokens cannot."""
    is_tokens = isinstance(record, Iterator) and not isinstance(record, IOBase)
    return tuple(record) if is_tokens else record


def is_ordered(value: Any) -> bool:
    """Whether this is a collection whose items come in an order that means something."""
    return isinstance(value, Iterable) and not isinstance(value, Mapping | Set)


def _is_word(cell: Any) -> bool:
    is_text = isinstance(cell, str | bytes) or hasattr(cell, "reverse_complement")
    return is_text and len(cell) > 1


def _is_one_input(value: Any) -> bool:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return True
    # A NetworkX graph, a Biopython sequence or record, an NLTK tree.
    marks = ("adj", "reverse_complement", "treepositions")
    return getattr(value, "ndim", 1) == 0 or any(hasattr(type(value), mark) for mark in marks)


def pair_count(inputs: list[Any]) -> int:
    """The number of values that the Gram matrix of these prepared inputs needs."""
    if (rows := getattr(inputs, "first_column", None)) is None:
        return len(inputs) * (len(inputs) + 1) // 2
    return int(rows * (len(inputs) - rows))
