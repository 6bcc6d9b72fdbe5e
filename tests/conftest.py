import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from psdverify.cli import main

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of data sets that cannot be redistributed with the project."""
    beside = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("PSDVERIFY_DATA", beside))
    if not folder.is_dir():
        pytest.skip("the external data sets are absent; set PSDVERIFY_DATA to their folder")
    return folder


@pytest.fixture
def run(capsys):
    """Runs the command line, giving the exit code, standard output and standard error."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
