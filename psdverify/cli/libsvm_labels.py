"""Labels as the numbers that LIBSVM needs."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from psdverify.io.sequences import read_sequences, require_labels

_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?")
_SEPARATOR = re.compile(r"[,;\s]")


def read_labels(path: Path) -> list[str]:
    """The labels of a file that has one a line."""
    records = read_sequences(path, verbatim=True)
    labels = [label.strip() for label in records.sequences]
    names = {label for label in labels if not _NUMBER.fullmatch(label)}
    if len(names) == len(labels) > 1 and all(map(_SEPARATOR.search, names)):
        raise ValueError(
            f"{path} seems to have several columns, as in {labels[0]!r:.40}: "
            "keep only the labels, one a line"
        )
    return require_labels(labels, records.headers)


def headers_as_labels(path: Path, headers: list[str]) -> list[str]:
    """The headers, unless they are the records' names, which would make each a class."""
    labels = require_labels(headers, headers)
    # A few records of a file are often there twice.
    if len(set(labels)) > max(2, 0.9 * len(labels)) and not all(map(_NUMBER.fullmatch, labels)):
        raise ValueError(
            f"the headers of {path}, such as {headers[0]!r:.40}, nearly all differ, so they are "
            "names and not classes: write label=... in each, or use --labels"
        )
    return labels


def as_numbers(
    labels: list[str], training: Callable[[], list[str] | None]
) -> tuple[list[str], dict[str, int]]:
    """Each row's number, and the number given to each class if the labels are names."""
    if all(map(_NUMBER.fullmatch, labels)):
        return labels, {}
    if (trained := training()) is None:
        raise ValueError(
            "cannot number these classes as in the training file: write the labels of both "
            "as numbers, or put them in both input files and leave out --labels"
        )
    # The training set's classes come first, so that a test file gets the same numbers.
    order = dict.fromkeys([*sorted(set(trained)), *sorted(set(labels))])
    if number := next(filter(_NUMBER.fullmatch, order), None):
        word = next(name for name in order if not _NUMBER.fullmatch(name))
        raise ValueError(
            f"the labels mix numbers, such as {number!r}, with {word!r:.40}: remove records whose "
            "label is missing, or give every class a name"
        )
    classes = {name: number for number, name in enumerate(order, 1)}
    return [str(classes[label]) for label in labels], classes
