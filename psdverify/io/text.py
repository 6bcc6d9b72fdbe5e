"""Reading a text file."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path

from psdverify.proof.files import PathLike


def read_text(path: PathLike) -> str:
    """The file as UTF-8 text, through gzip if it is named ``.gz``."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError:
        raise ValueError(
            f"{path} is not UTF-8 text: if it is compressed, unpack it (gzip is read if the name "
            "ends in .gz); otherwise save it as UTF-8"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from None
