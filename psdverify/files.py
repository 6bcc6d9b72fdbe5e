"""Writing a file so that it is either whole or untouched."""

import glob
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path

PathLike = str | os.PathLike[str]

_CLAIM_SECONDS = 10


def writable(path: PathLike) -> Path:
    """The full path, after the checks that can be made before any work is done."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    return target


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path beside ``path``, which replaces it if the block ends without an error."""
    target = writable(path)
    # A run that was killed could not clear up after itself.
    remove_abandoned(target.parent, f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.part")
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        with claimed(scratch):
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keeps other runs off an unfinished file. The system lifts the claim if this run is killed."""
    if sys.platform == "win32":  # There an open file can be neither moved nor deleted.
        yield
        return
    import fcntl

    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BlockingIOError(
                f"another run is writing {path}: wait for it, or stop it"
            ) from None
        except OSError:
            pass  # Some network file systems have no locks.
        yield


def remove_abandoned(folder: Path, pattern: str) -> None:
    """Delete the unfinished files that match, unless a run is still at work on them."""
    for file in folder.glob(pattern):
        with suppress(OSError):
            # A new and empty file may be about to be claimed.
            if file.stat().st_size or file.stat().st_mtime < time.time() - _CLAIM_SECONDS:
                with claimed(file):
                    file.unlink()


def require_distinct(source: PathLike | None, *outputs: PathLike | None) -> None:
    """Refuse outputs that would overwrite the input, or each other."""
    paths = [Path(path) for path in (source, *outputs) if path is not None]
    for earlier, later in combinations(paths, 2):
        both_exist = earlier.exists() and later.exists()
        if earlier.samefile(later) if both_exist else earlier.resolve() == later.resolve():
            raise ValueError(f"writing {later} would overwrite {earlier}: choose another name")
