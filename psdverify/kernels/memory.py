"""Refuses an array that cannot fit, since the system would grant it and then kill the process."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_ALWAYS_FITS = 2**25


class TooLargeError(MemoryError, ValueError):
    """The job needs more memory than this process can have."""


def require_memory(size: int, what: str, cure: str = "pass fewer inputs at a time") -> None:
    """Raise ``TooLargeError`` unless ``size`` more bytes fit."""
    if size > _ALWAYS_FITS and size > (free := free_memory()):
        raise TooLargeError(
            f"{what} needs {size / 1e9:,.2f} GB of memory, and {free / 1e9:,.2f} GB is free: {cure}"
        )


def free_memory(root: Path = Path("/")) -> int:
    """The bytes left under the tightest limit: the machine's, a container's or ``ulimit -v``."""
    if (available := _number(root / "proc/meminfo", r"MemAvailable:\s*")) is None:
        if not hasattr(os, "sysconf"):
            return sys.maxsize
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = [1024 * available, *_left_in_cgroups(root)]
    if address_space := _number(root / "proc/self/limits", r"Max address space\s*"):
        mapped = _number(root / "proc/self/status", r"VmSize:\s*") or 0
        limits.append(address_space - 1024 * mapped)
    return max(0, min(limits))


def _left_in_cgroups(root: Path) -> Iterator[int]:
    versions = [
        ("", "memory.max", "anon "),
        ("memory", "memory.limit_in_bytes", "total_rss "),
    ]
    for controller, limit_file, used_key in versions:
        for group in re.findall(rf"(?m)^\d+:{controller}:/(.*)", _read(root / "proc/self/cgroup")):
            for level in (Path(group), *Path(group).parents):
                folder = root / "sys/fs/cgroup" / controller / level
                if limit := _number(folder / limit_file, ""):
                    # The page cache is left out of what is used, as it gives way.
                    yield limit - (_number(folder / "memory.stat", used_key) or 0)


def _number(path: Path, key: str) -> int | None:
    found = re.search(rf"(?m)^{key}(\d+)", _read(path))
    return int(found[1]) if found else None


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
