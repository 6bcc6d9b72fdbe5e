import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize("arguments", ["check --shift 1=1/4", "gram --help"])
def test_output_is_utf8_whatever_the_code_page(encoding, arguments):
    command = [sys.executable, "-m", "psdverify", *arguments.split()]
    run = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}
    )
    assert run.returncode == 0
    assert not run.stdout.decode("utf-8").isascii()
