"""``psdverify repair`` on a matrix file."""

from __future__ import annotations

from pathlib import Path

import numpy as np

import psdverify as pv
from psdverify.cli.output import emit
from psdverify.io.gram_files import gram_format

_PRINTED_ROWS = 12


def repair_matrix(
    file: Path, keep_diagonal: bool | None, min_eigenvalue: str, output: Path | None, as_json: bool
) -> int:
    """Report the nearest PSD matrix, and write it with the file's labels."""
    if output is not None and gram_format(output) == "libsvm":
        raise ValueError(f"cannot write a repaired matrix to {output}: name it .npy, .csv or .tsv")
    try:
        given = pv.io.read_matrix(file)
    except ValueError as error:
        raise ValueError(f"{error} (if it holds position weights, add --shift)") from None
    if keep_diagonal is None:  # A correlation matrix, perhaps rounded, must stay one.
        keep_diagonal = bool((abs(given.diagonal() - 1) < 1e-6).all())
    repaired = pv.nearest_psd(given, keep_diagonal=keep_diagonal, min_eigenvalue=min_eigenvalue)
    dense = given.toarray() if hasattr(given, "toarray") else np.asarray(given)
    moved = np.abs(repaired - dense.astype(repaired.dtype))
    largest = float(moved.max())
    distance = largest and largest * float(np.linalg.norm(moved / largest))
    facts = {
        "status": "psd",
        "changed": largest > 0,
        "distance": distance,
        "largest_change": largest,
        "kept_diagonal": keep_diagonal,
    }
    lines = ["Already PSD: nothing changed"]
    if largest:
        lines = [
            f"Repaired{' with the diagonal kept' if keep_diagonal else ''}, and proved PSD",
            f"Distance: {distance:.6g}",
            f"Largest change of an entry: {largest:.6g}",
        ]
    if output is not None:
        pv.io.write_gram(output, repaired, names=getattr(given, "labels", None))
        lines.append(f"Wrote {output}")
    elif largest:
        shown = repaired if len(repaired) <= _PRINTED_ROWS else []
        lines += ["  ".join(f"{value:9.6g}" for value in row) for row in shown]
        lines.append("A rounded copy need not be PSD: write every digit with --output")
    emit(as_json, facts, "\n".join(lines))
    return 0
