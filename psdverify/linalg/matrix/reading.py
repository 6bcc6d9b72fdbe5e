"""A user's matrix, copied into one of a few forms without changing any value."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Rational
from psdverify.numbers import exact

#: An array of floats, of integers or of Python's integers and fractions; or a SciPy CSR array.
Stored = Any

MAX_DENSE_SIZE = 20_000
MAX_SPARSE_SIZE = 10**7
MAX_OBJECT_SIZE = 4000
_SMALL_SPARSE_SIZE = 300
_FLOAT64 = np.dtype(np.float64)


class PrintedMatrix(np.ndarray[Any, Any]):
    """Floats read from rounded decimals; ``rounding`` bounds each error over √(aᵢᵢ·aⱼⱼ)."""

    rounding: float = 0.0


def read_square(matrix: Any) -> tuple[Stored, np.dtype[Any] | None]:
    """The entries, and the coarsest float type among them; None if all are exact."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(matrix):
        return _read_sparse(matrix)
    if np.ma.is_masked(matrix):
        raise ValueError("matrix has masked entries: fill them in")
    if hasattr(matrix, "free_symbols") and hasattr(matrix, "tolist"):
        _require_square(matrix.shape, MAX_OBJECT_SIZE)
        matrix = matrix.tolist()
    if isinstance(matrix, list | tuple):
        values = _from_rows(matrix)
    elif hasattr(matrix, "iloc") and hasattr(matrix, "columns"):
        values = _from_frame(matrix)
    elif hasattr(matrix, "__array__") or hasattr(matrix, "to_numpy"):
        values = np.asarray(matrix if hasattr(matrix, "__array__") else matrix.to_numpy())
    else:
        raise TypeError(f"matrix must be a square array or a list of rows, not {matrix!r:.40}")
    if values.dtype.kind in "OUT":
        _require_square(values.shape, MAX_OBJECT_SIZE)
        return _read_objects(values)
    _require_square(values.shape, MAX_DENSE_SIZE)
    # A copy, since the evidence is built later and the caller may reuse the array.
    values = np.array(values, dtype=_real_type(values.dtype), order="K")
    if values.dtype.kind != "f":
        return values, None
    if not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        raise _not_finite(i, j, values[i, j])
    return values, values.dtype


def require_same_order(rows: list[str], columns: list[str], name: str) -> None:
    """Refuse labels which show that the diagonal is not where it seems."""
    if rows != columns and sorted(rows) == sorted(columns):
        raise ValueError(
            f"{name} has its rows and its columns in different orders: sort both by their labels"
        )


def is_dense(values: Stored) -> bool:
    """Whether these are stored as a NumPy array."""
    return isinstance(values, np.ndarray)


def block(values: Stored, rows: Sequence[int] | NDArray[Any]) -> Stored:
    """The principal block on these rows, in their order."""
    index = np.asarray(rows, dtype=np.intp)
    return values[np.ix_(index, index)] if is_dense(values) else values[index][:, index]


def rational(value: Any) -> Rational:
    """One stored entry, exactly."""
    if isinstance(value, float | np.floating):
        return Fraction(*value.as_integer_ratio())
    return value if isinstance(value, Fraction) else int(value)


def nonzero_entries(values: Stored) -> Iterator[tuple[int, int, Rational]]:
    """Row, column and exact value of each entry that is not zero."""
    rows, columns = values.nonzero()
    found = values[rows, columns].tolist() if len(rows) else []
    return zip(rows.tolist(), columns.tolist(), map(rational, found), strict=True)


def count_entries(values: Stored) -> int:
    """The number of entries that are not zero."""
    return int(np.count_nonzero(values) if is_dense(values) else values.nnz)


def _not_finite(i: int, j: int, value: Any) -> ValueError:
    shown = "NaN" if value != value else value
    return ValueError(f"matrix[{i}, {j}] is {shown}: every entry must be finite")


def _require_square(shape: tuple[int, ...], limit: int) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise ValueError(f"matrix must be square and not empty, but its shape is {shape}")
    if shape[0] > limit:
        raise ValueError(
            f"matrix has {shape[0]} rows, and the limit for entries stored this way is {limit}: "
            "verify a principal block"
        )


def _real_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind not in "biuf":
        raise TypeError(f"matrix must hold real numbers, not {dtype}")
    return np.dtype(np.int8) if dtype.kind == "b" else dtype.newbyteorder("=")


def _from_frame(frame: Any) -> NDArray[Any]:
    require_same_order([*map(str, frame.index)], [*map(str, frame.columns)], "matrix")
    values, kinds = np.asarray(frame), {dtype.kind for dtype in frame.dtypes}
    # pandas joins unlike columns as floats, which would round integers or pass them off as floats.
    joined = values.dtype.kind == "f" and kinds != {"f"}
    if joined and ("f" not in kinds or (np.abs(values) >= np.float64(2**53)).any()):
        return np.asarray(frame.astype(object))
    return values


def _from_rows(rows: Sequence[Any]) -> NDArray[Any]:
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes) or not hasattr(row, "__len__"):
            raise ValueError(f"matrix must be a list of rows, but row {index} is {row!r:.40}")
        if len(row) != len(rows):
            raise ValueError(
                f"matrix must be square: it has {len(rows)} rows, and row {index} has {len(row)} "
                "entries"
            )
    kinds = {kind for row in rows for kind in set(map(type, row))}
    if len(kinds) == 1 and issubclass(next(iter(kinds)), float | np.number | np.bool_ | bool):
        return np.array(rows)
    return np.array(rows, dtype=object)  # NumPy would round a large integer beside a float.


def _read_objects(values: NDArray[Any]) -> tuple[Stored, np.dtype[Any] | None]:
    listed = values.ravel().tolist()
    kinds = set(map(type, listed))
    floats = [np.dtype(kind) for kind in kinds if issubclass(kind, np.floating)]
    if any(kind is float or getattr(kind, "is_Float", False) is True for kind in kinds):
        floats.append(_FLOAT64)
    precision = min(floats, key=lambda dtype: dtype.itemsize, default=None)
    if kinds <= {int, float} and all(abs(v) < 2**53 for v in listed if type(v) is int):
        return read_square(values.astype(np.float64 if floats else np.int64))
    numbers = []
    known: dict[int, Rational] = {}  # By identity: a table read from a file repeats its objects.
    for index, value in enumerate(listed):
        if (number := known.get(id(value))) is None:
            number = known[id(value)] = _read_entry(value, *divmod(index, len(values)))
        numbers.append(number)
    small = all(type(number) is int and abs(number) < 2**63 for number in known.values())
    return np.array(numbers, np.int64 if small else object).reshape(values.shape), precision


def _read_entry(value: Any, i: int, j: int) -> Rational:
    if isinstance(value, float | np.floating) and not np.isfinite(value):
        raise _not_finite(i, j, value)
    number = exact(value, f"matrix[{i}, {j}]")
    return number.numerator if number.denominator == 1 else number


def _read_sparse(matrix: Any) -> tuple[Stored, np.dtype[Any] | None]:
    from scipy.sparse import csr_array

    _require_square(matrix.shape, MAX_SPARSE_SIZE)
    size, dtype = matrix.shape[0], _real_type(matrix.dtype)
    if size <= _SMALL_SPARSE_SIZE or (size <= MAX_DENSE_SIZE and 4 * matrix.nnz > size**2):
        return read_square(matrix.toarray())
    values = csr_array(matrix, copy=True)
    values.sum_duplicates()
    values.eliminate_zeros()
    if not np.isfinite(values.data).all():
        listed, first = values.tocoo(), np.isfinite(values.data).argmin()
        raise _not_finite(listed.row[first], listed.col[first], listed.data[first])
    return values.astype(dtype, copy=False), dtype if dtype.kind == "f" else None
