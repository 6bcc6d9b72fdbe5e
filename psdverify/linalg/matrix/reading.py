"""A user's matrix, copied into one of a few forms without changing any value."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Rational
from psdverify.numbers import exact
from psdverify.terms.matrices import plain

#: An array of floats, of integers or of Python's integers and fractions; or a SciPy CSR array.
Stored = Any

MAX_DENSE_SIZE = 20_000
MAX_SPARSE_SIZE = 10**7
MAX_OBJECT_SIZE = 6000
_SMALL_SPARSE_SIZE = 300


class Precision(NamedTuple):
    """A type of floats: the relative error of rounding to it, and its least positive number."""

    unit: float
    tiny: float


DOUBLE, SINGLE = Precision(2.0**-53, 2.0**-1074), Precision(2.0**-24, 2.0**-149)
_PRECISIONS = {
    "float32": SINGLE,
    "float16": Precision(2.0**-11, 2.0**-24),
    "bfloat16": Precision(2.0**-8, 2.0**-133),
}


class Printing(NamedTuple):
    """The errors of printing to some digits and to some places, and the most digits shown."""

    relative: float
    absolute: float
    digits: int


class FileMatrix(np.ndarray[Any, Any]):
    """A matrix from a table, with its labels, and the rounding of its decimals if it had any."""

    printing: Printing | None = None
    labels: Sequence[str] | None = None


class Square(NamedTuple):
    """The matrix ``values``·``unit``. A complex X + iY is held as [[X, −Y], [Y, X]]."""

    values: Stored
    #: The coarsest float type among the entries; None if all are exact.
    precision: Precision | None = None
    unit: Rational = 1
    labels: Sequence[Any] | None = None
    is_complex: bool = False
    printing: Printing | None = None

    @property
    def size(self) -> int:
        """The number of rows, as the user counts them."""
        return int(self.values.shape[0]) // (2 if self.is_complex else 1)

    def label(self, row: int) -> Any:
        """The user's name for a row."""
        return row if self.labels is None else self.labels[row]


def read_square(matrix: Any) -> Square:
    """The entries, exactly as they are."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(matrix):
        return _read_sparse(matrix)
    if np.ma.is_masked(matrix):
        raise ValueError("matrix has masked entries: fill them in")
    if hasattr(matrix, "free_symbols") and hasattr(matrix, "tolist"):
        _require_square(matrix.shape, MAX_OBJECT_SIZE)
        return _read_array(_from_rows(matrix.tolist()))
    if isinstance(matrix, list | tuple):
        return _read_array(_from_rows(matrix))
    if is_frame(matrix):
        is_numbered = list(matrix.index) == list(range(len(matrix)))
        labels = list(matrix.columns if is_numbered else matrix.index)
        return _read_array(_from_frame(matrix))._replace(labels=labels)
    if isinstance(matrix, FileMatrix):
        return _read_array(np.asarray(matrix))._replace(printing=matrix.printing)
    if hasattr(matrix, "detach") and hasattr(matrix, "to_dense"):
        return _read_tensor(matrix)
    if hasattr(matrix, "__array__") or hasattr(matrix, "to_numpy"):
        return _read_array(
            np.asarray(matrix if hasattr(matrix, "__array__") else matrix.to_numpy())
        )
    raise TypeError(f"matrix must be a square array or a list of rows, not {matrix!r:.40}")


def densified(square: Square, limit: int = MAX_DENSE_SIZE) -> Square:
    """A sparse matrix as an array, for work that fills it in."""
    _require_square(square.values.shape, limit)
    return square._replace(values=square.values.toarray())


def is_frame(matrix: Any) -> bool:
    """Whether this is a data frame of pandas."""
    return hasattr(matrix, "iloc") and hasattr(matrix, "columns")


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


def _precision(dtype: np.dtype[Any]) -> Precision | None:
    return _PRECISIONS.get(dtype.name, DOUBLE if dtype.kind == "f" else None)


def _stored_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.name == "bfloat16":
        return np.dtype(np.float32)
    if dtype.kind not in "biuf":
        raise TypeError(f"matrix must hold numbers, not {dtype}")
    return np.dtype(np.int8) if dtype.kind == "b" else dtype.newbyteorder("=")


def _read_array(given: NDArray[Any]) -> Square:
    if given.dtype.kind in "OUT":
        _require_square(given.shape, MAX_OBJECT_SIZE)
        return _read_objects(given)
    _require_square(given.shape, MAX_DENSE_SIZE // (2 if given.dtype.kind == "c" else 1))
    if given.dtype.kind in "fcV" and not given.dtype.names and not np.isfinite(given).all():
        i, j = np.argwhere(~np.isfinite(given))[0]
        raise _not_finite(i, j, given[i, j])
    if given.dtype.kind == "c":
        real, imaginary = given.real, given.imag
        if not imaginary.any():
            return _read_array(real)
        values = np.block([[real, -imaginary], [imaginary, real]])
        return Square(values, _precision(real.dtype), is_complex=True)
    # A copy, since the evidence is built later and the caller may reuse the array.
    return Square(np.array(given, dtype=_stored_type(given.dtype)), _precision(given.dtype))


def _read_tensor(tensor: Any) -> Square:
    """From PyTorch: on any device, with or without a gradient."""
    _require_square(tuple(tensor.shape), MAX_DENSE_SIZE)
    tensor = tensor.detach().to_dense()
    if str(tensor.dtype).endswith("bfloat16"):  # NumPy has no such type.
        return _read_tensor(tensor.float())._replace(precision=_PRECISIONS["bfloat16"])
    return _read_array(tensor.numpy(force=True))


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
    is_uniform = len(kinds) == 1 and issubclass(
        next(iter(kinds)), float | np.number | np.bool_ | bool
    )
    if is_uniform or any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        return np.array(rows)
    return np.array(rows, dtype=object)  # NumPy would round a large integer beside a float.


def _read_objects(values: NDArray[Any]) -> Square:
    listed = values.ravel().tolist()
    kinds = set(map(type, listed))
    floats = [_precision(np.dtype(kind)) for kind in kinds if issubclass(kind, np.floating)]
    if any(kind is float or getattr(kind, "is_Float", False) is True for kind in kinds):
        floats.append(DOUBLE)
    precision = max(filter(None, floats), default=None)
    if kinds <= {int, float} and all(abs(v) < 2**53 for v in listed if type(v) is int):
        return _read_array(values.astype(np.float64 if floats else np.int64))
    if not kinds <= {int, Fraction} or not (whole := _over_one_denominator(listed, values.shape)):
        known: dict[int, Rational] = {}  # By identity: a table from a file repeats its objects.
        for index, value in enumerate(listed):
            if id(value) not in known:
                known[id(value)] = _read_entry(value, *divmod(index, len(values)))
        numbers = [known[id(value)] for value in listed]
        whole = None if precision else _over_one_denominator(numbers, values.shape)
    return whole or Square(np.array(numbers, object).reshape(values.shape), precision)


def _over_one_denominator(numbers: list[Rational], shape: tuple[int, ...]) -> Square | None:
    """Fractions as a multiple of an array of int64, which is far quicker; None if it overflows."""
    try:
        tops = np.array([number.numerator for number in numbers], np.int64)
        bottoms = np.array([number.denominator for number in numbers], np.int64)
    except OverflowError:
        return None
    common, largest = 1, max(int(tops.max()), -int(tops.min()), 1)
    for bottom in np.unique(bottoms).tolist():
        if (common := math.lcm(common, bottom)) * largest >= 2**63:
            return None
    return Square((tops * (common // bottoms)).reshape(shape), unit=Fraction(1, common))


def _read_entry(value: Any, i: int, j: int) -> Rational:
    if isinstance(value, float | np.floating) and not np.isfinite(value):
        raise _not_finite(i, j, value)
    return plain(exact(value, f"matrix[{i}, {j}]"))


def _read_sparse(matrix: Any) -> Square:
    from scipy.sparse import block_array, csr_array

    _require_square(matrix.shape, MAX_SPARSE_SIZE)
    size = matrix.shape[0]
    if size <= _SMALL_SPARSE_SIZE or (size <= MAX_DENSE_SIZE and 4 * matrix.nnz > size**2):
        return _read_array(matrix.toarray())
    values = csr_array(matrix, copy=True)
    values.sum_duplicates()
    if not np.isfinite(values.data).all():
        listed, first = values.tocoo(), np.isfinite(values.data).argmin()
        raise _not_finite(listed.row[first], listed.col[first], listed.data[first])
    if is_complex := values.dtype.kind == "c":
        real, imaginary = values.real, values.imag
        values = block_array([[real, -imaginary], [imaginary, real]], format="csr")
    values.eliminate_zeros()
    values = values.astype(_stored_type(values.dtype), copy=False)
    return Square(values, _precision(values.dtype), is_complex=is_complex)
