"""Writing a file so that it is either whole or untouched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path beside ``path``, which replaces it if the block ends without an error."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def require_distinct(source: PathLike | None, *outputs: PathLike | None) -> None:
    """Refuse outputs that would overwrite the input, or each other."""
    paths = [Path(path) for path in (source, *outputs) if path is not None]
    for earlier, later in combinations(paths, 2):
        both_exist = earlier.exists() and later.exists()
        if earlier.samefile(later) if both_exist else earlier.resolve() == later.resolve():
            raise ValueError(f"writing {later} would overwrite {earlier}: choose another name")
