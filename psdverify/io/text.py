"""Reading a text file."""

from __future__ import annotations

import gzip
import re
import zlib
from pathlib import Path

from psdverify.files import PathLike

_BINARY_FORMATS = {
    "an Excel workbook": ".xlsx .xlsm .xlsb .xls",
    "an OpenDocument spreadsheet": ".ods",
    "a Parquet file": ".parquet",
    "an Arrow or Feather file": ".arrow .feather",
    "an HDF5 file": ".h5 .hdf5 .hdf .h5ad",
    "a NetCDF file": ".nc",
    "a MATLAB file": ".mat",
    "an R data file": ".rds .rdata .rda",
    "a Python pickle": ".pkl .pickle .joblib",
    "a PyTorch file": ".pt .pth",
    "a NumPy file": ".npy .npz",
    "a ZIP archive": ".zip",
}
_CONTROL_CHARACTER = re.compile("[\0-\b]")


def suffix_of(path: PathLike) -> str:
    """The suffix in lower case, less any ``.gz``."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_text(path: PathLike) -> str:
    """The file as UTF-8 text, through gzip if it is named ``.gz``."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    binary = [name for name, ends in _BINARY_FORMATS.items() if suffix_of(path) in ends.split()]
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read()
        if not (binary and _CONTROL_CHARACTER.search(text)):
            return text
    except UnicodeDecodeError:
        pass
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from None
    if binary:
        raise ValueError(f"{path} is {binary[0]}, which cannot be read here: export it as CSV")
    raise ValueError(
        f"{path} is not UTF-8 text: if it is compressed, unpack it (gzip is read if the name "
        "ends in .gz); otherwise save it as UTF-8"
    )
