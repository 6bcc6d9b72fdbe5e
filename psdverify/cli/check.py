"""``psdverify check``."""

from __future__ import annotations

import re
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from psdverify import io
from psdverify.cli import weight_options as weight
from psdverify.cli.function_options import FunctionOptionsBesideKernels, load, running_user_code
from psdverify.cli.kernel_options import KernelOptions, build_kernel
from psdverify.cli.option_groups import takes
from psdverify.cli.output import ExplainFlag, JsonFlag, report_verdict
from psdverify.dispatch import verify
from psdverify.files import require_distinct

_MATRIX_ENDINGS = (".npy", ".npz", ".mtx", ".mtx.gz")
_FUNCTION = re.compile(r"(.+\.py|[\w.]+):[^\W\d][\w.]*")


@takes(FunctionOptionsBesideKernels, "where")
def check(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Weights as TOML or JSON; with --shift or --kernel, a column of position "
            "weights; your own function as file.py:name, which is run; otherwise a matrix."
        ),
    ] = None,
    formula: Annotated[
        str | None, typer.Option(help="A formula, with --space, --sphere or --interval.")
    ] = None,
    length: weight.Length = None,
    positions: weight.Positions = None,
    shifts: weight.Shifts = None,
    column: weight.Column = None,
    alphabet: Annotated[
        str | None, typer.Option(help="The letters of the strings, or dna, rna or protein.")
    ] = None,
    tolerance: Annotated[
        str | None, typer.Option(help="For a matrix: relative to the diagonal; 0 is exact.")
    ] = None,
    save: Annotated[Path | None, typer.Option("--save", "--proof", help="Write the proof.")] = None,
    witness: Annotated[Path | None, typer.Option(help="Write the witness as FASTA.")] = None,
    explain: ExplainFlag = False,
    as_json: JsonFlag = False,
    *,
    options: KernelOptions,
    where: FunctionOptionsBesideKernels,
) -> int:
    """Prove or refute weights, a kernel, a function, a formula or a matrix.

    Exits 0 if it is PSD, 1 if it is not, and 3 if that is undecided.
    """
    require_distinct(file, save, witness)
    if alphabet and any(letter in ", " for letter in alphabet):
        raise ValueError("--alphabet takes the letters alone, such as ACGT")
    states_kernel = bool(options.given) or (positions, shifts, column) != (None, None, None)
    function = _function_named(file)
    with running_user_code() if function or where.domain else nullcontext():
        subject: Any
        if formula is not None or function is not None:
            if states_kernel or (formula is not None and file is not None):
                raise ValueError("give one thing to check: a formula, a function, or weights")
            subject = formula if function is None else load(function, save, witness)
        elif file is not None and _is_matrix(file, states_kernel or length is not None):
            subject = _read_matrix(file, witness)
        elif file is not None or states_kernel or length is not None:
            read = weight.weights_from_options if options.given else weight.weights_or_periodic
            subject = read(file, length, positions, shifts, column)
            length = None if where.states_domain else subject.length
            subject = build_kernel(options, subject) if options.given else subject
        else:
            raise ValueError(
                "nothing to check: give a file, or flags such as --length 60 --shift 1=1/4"
            )
        if function and length and where.strings and not alphabet:
            alphabet, where = where.strings, replace(where, strings=None)
        if function and not (where.states_domain or (length and alphabet)):
            raise ValueError(
                "a function needs a domain: give --length and --alphabet, or an option such as "
                "--strings ACGT, --vectors 2 or --sets 8"
            )
        needs_domain = formula is not None or where.states_domain
        domain = where.build_domain(save, witness) if needs_domain else None
        stated: dict[str, Any] = {"length": length, "alphabet": alphabet, "tolerance": tolerance}
        verdict = verify(subject, domain, **stated, **where.keywords)
    if witness is not None and verdict.status == "not_psd":
        if verdict.witness is None:
            raise ValueError(f"not PSD, but too large a witness to write: {verdict.reason}")
        verdict.witness.to_fasta(witness)
    if save is not None:
        verdict.save(save)
    code = report_verdict(verdict, as_json, explain)
    if function and verdict.status == "not_psd" and not (as_json or explain):
        from psdverify.search.snippets import reproduction

        typer.echo(reproduction(verdict, "the output of --json or in the saved proof")[1:])
    return code


def _function_named(file: Path | None) -> str | None:
    if file is not None and file.suffix == ".py":
        raise ValueError(f"name the function too, as in {file}:my_kernel")
    return str(file) if file and _FUNCTION.fullmatch(str(file)) and not file.exists() else None


def _is_matrix(file: Path, has_other_options: bool) -> bool:
    if file.name.lower().endswith(_MATRIX_ENDINGS) and has_other_options:
        raise ValueError(f"{file} is a matrix, which takes no weight or kernel options")
    return file.suffix.lower() not in (".toml", ".json") and not has_other_options


def _read_matrix(file: Path, witness: Path | None) -> Any:
    if witness is not None:
        raise ValueError("--witness writes strings; a matrix's witness is in its proof (--save)")
    try:
        return io.read_matrix(file)
    except ValueError as error:
        if file.name.lower().endswith(_MATRIX_ENDINGS):
            raise
        raise ValueError(f"{error} (if it holds position weights, add --shift)") from None
