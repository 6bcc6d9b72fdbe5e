"""``psdverify check``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from psdverify import io
from psdverify.cli import weight_options as weight
from psdverify.cli.kernel_options import KernelOptions, build_kernel, takes_kernel_options
from psdverify.cli.output import JsonFlag, report_verdict
from psdverify.dispatch import verify
from psdverify.proof.files import require_distinct


@takes_kernel_options
def check(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Weights as TOML or JSON; with --shift or --kernel, a column of position "
            "weights; otherwise a matrix as .npy or CSV."
        ),
    ] = None,
    length: weight.Length = None,
    positions: weight.Positions = None,
    shifts: weight.Shifts = None,
    column: weight.Column = None,
    alphabet: Annotated[
        str | None, typer.Option(help="For a kernel: its letters, or dna, rna or protein.")
    ] = None,
    tolerance: Annotated[
        str | None, typer.Option(help="For a matrix: relative to the diagonal; 0 is exact.")
    ] = None,
    save: Annotated[Path | None, typer.Option("--save", "--proof", help="Write the proof.")] = None,
    witness: Annotated[Path | None, typer.Option(help="Write the witness as FASTA.")] = None,
    as_json: JsonFlag = False,
    *,
    options: KernelOptions,
) -> int:
    """Prove or refute weights, a kernel or a matrix. Exits 0 if PSD, 1 if not, 3 if undecided."""
    require_distinct(file, save, witness)
    states_weights = any(one is not None for one in (length, positions, shifts, column))
    if file is None and not (states_weights or options.given):
        raise ValueError(
            "nothing to check: give a file, or flags such as --length 60 --shift 1=1/4"
        )
    subject: Any
    if file is not None and _is_matrix(file, states_weights or bool(options.given)):
        if witness is not None:
            raise ValueError(
                "--witness writes strings; a matrix's witness is in its proof (--save)"
            )
        try:
            subject = io.read_matrix(file)
        except ValueError as error:
            hint = "" if file.suffix == ".npy" else " (if it holds position weights, add --shift)"
            raise ValueError(f"{error}{hint}") from None
    else:
        subject = weight.weights_from_options(file, length, positions, shifts, column)
        length = subject.length
        subject = build_kernel(options, subject) if options.given else subject
    if alphabet and any(letter in ", " for letter in alphabet):
        raise ValueError("--alphabet takes the letters alone, such as ACGT")
    verdict = verify(subject, length=length, alphabet=alphabet, tolerance=tolerance)
    if witness is not None and verdict.status == "not_psd":
        if verdict.witness is None:
            raise ValueError(f"not PSD, but too large a witness to write: {verdict.reason}")
        verdict.witness.to_fasta(witness)
    if save is not None:
        verdict.save(save)
    return report_verdict(verdict, as_json)


def _is_matrix(file: Path, has_other_options: bool) -> bool:
    suffix = file.suffix.lower()
    if suffix == ".npy" and has_other_options:
        raise ValueError(f"{file} is a matrix, which takes no weight or kernel options")
    return suffix not in (".toml", ".json") and not has_other_options
