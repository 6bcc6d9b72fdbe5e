import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from psdverify.files import atomic_path

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs flock")

KILLED = """
import os
from psdverify.files import atomic_path
with atomic_path("K[1].csv") as scratch:
    scratch.write_text("half")
    os._exit(9)
"""


def write(path, text):
    with atomic_path(path) as scratch:
        scratch.write_text(text)


def test_the_next_write_removes_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path, timeout=60)
    assert [path.suffix for path in tmp_path.iterdir()] == [".part"]
    write(path := tmp_path / "K[1].csv", "whole")
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_at_work_is_left_alone(tmp_path):
    with atomic_path(path := tmp_path / "K.csv") as scratch:
        scratch.write_text("slow")
        write(path, "quick")
    assert path.read_text() == "slow"


def test_many_writers_of_one_file(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [tmp_path / "K.csv"] * 100, ["text"] * 100))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["text"]
