"""The command line offers a kernel's declared parameters, with no list of its own."""

from dataclasses import dataclass
from typing import Annotated

import pytest
import typer

from psdverify import Weights, kernels
from psdverify.cli.kernel_options import KernelOptions, build_kernel, takes_kernel_options
from psdverify.kernels.parameters import Count, Flag, Option


@dataclass(eq=False)
class CappedLength(kernels.Kernel):
    compares = "strings"

    cap: Annotated[Count, Option("The greatest value.")]
    doubled: Annotated[Flag, Option("Count twice.")] = False

    def pair(self, x, y):
        return min(len(x), len(y), self.cap) * (1 + self.doubled)


@pytest.fixture
def build(monkeypatch):
    monkeypatch.setattr(kernels, "CappedLength", CappedLength, raising=False)
    monkeypatch.setattr(kernels, "__all__", [*kernels.__all__, "CappedLength"])

    def command(*, options: KernelOptions):
        return build_kernel(options, Weights())

    def run(line):
        app = typer.Typer(add_completion=False)
        app.command()(takes_kernel_options(command, line.split()))
        return app(line.split(), standalone_mode=False)

    return run


def test_one_class_and_one_export_give_the_options(build):
    assert build("--kernel capped-length --cap 2 --doubled").pair("ACG", "ACGT") == 4
    assert repr(build("--kernel=spectrum -k 2")) == "Spectrum(k=2)"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--cap 2", "--kernel is needed"),
        ("--kernel capped-length", "needs --cap"),
        ("--kernel capped-length --cap two", "--cap 'two' is not a whole number"),
        ("--kernel spectrum -k 2 --cap 2", "no use for --cap: it takes .*--degree, --betas"),
    ],
)
def test_wrong_options_are_named(build, line, message):
    with pytest.raises(ValueError, match=message):
        build(line)
