import os
import subprocess
import sys
import threading

import joblib
import numpy as np  # noqa: F401  Loads BLAS.
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from psdverify import runtime

HELPER = """
from psdverify.runtime import compiled
@compiled(inline="always")
def helper(x):
    return x + {}
"""
LOOPS = """
from psdverify.runtime import compiled
import helper
from toy.settings import SCALE

def adding(width):
    @compiled()
    def add(x):
        return SCALE * helper.helper(x) + width
    return add

made_on_import = {1: adding(1)}
second = made_on_import[2] = adding(2)
made_on_import[5] = adding(5)
"""
CALLS = """
from toy.loops import made_on_import
for width, x in {}:
    add = made_on_import[width]
    print(add(x), "cached" if add.stats.cache_hits else "compiled")
"""
# Both processes have found the cache empty before either writes to it.
TOGETHER = """
import os, pathlib, time
from psdverify.compile_cache import _Cache
save = _Cache._save_overload
def save_together(*arguments):
    pathlib.Path(f"{os.getpid()}.ready").touch()
    while len(list(pathlib.Path().glob("*.ready"))) < 2:
        time.sleep(0.01)
    save(*arguments)
_Cache._save_overload = save_together
"""


@pytest.fixture
def toy(tmp_path):
    (folder := tmp_path / "toy").mkdir()
    files = {"__init__": "", "../helper": HELPER.format(0), "loops": LOOPS, "settings": "SCALE = 1"}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def start(toy, calls, preamble=""):
    command = [sys.executable, "-B", "-c", preamble + CALLS.format(calls)]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(toy.parent / "cache")}
    return subprocess.Popen(
        command, cwd=toy.parent, env=environment, stdout=subprocess.PIPE, text=True
    )


def run(toy, calls):
    return start(toy, calls).communicate(timeout=200)[0].splitlines()


def test_compiled_code_follows_what_it_was_made_from(toy):
    assert run(toy, [(1, 8)]) == ["9 compiled"]
    (toy / "settings.py").write_text("SCALE = 1\nUNRELATED = 2")
    assert run(toy, [(1, 8)]) == ["9 cached"]
    (toy.parent / "helper.py").write_text(HELPER.format(400))
    assert run(toy, [(1, 8)]) == ["409 compiled"]
    (toy / "settings.py").write_text("SCALE = 2")
    assert run(toy, [(1, 8)]) == ["817 compiled"]
    assert len(list(toy.parent.rglob("*.nbc"))) == 1


def test_processes_that_compile_at_once_keep_their_code_apart(toy):
    calls = [[(1, 0), (5, 0)], [(2, 0), (5, 0.5)]]
    for process in [start(toy, own, TOGETHER) for own in calls]:
        process.communicate(timeout=200)
    assert run(toy, calls[0] + calls[1]) == ["1 cached", "5 cached", "2 cached", "5.5 cached"]


def test_overlapping_users_give_blas_its_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with runtime.one_blas_thread():
            entered.set()
            may_leave.wait()

    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads to set")
        with runtime.one_blas_thread():
            (thread := threading.Thread(target=other)).start()
            entered.wait()
            meanwhile = threads()
        may_leave.set()
        thread.join()
        assert (meanwhile, threads()) == ({1}, {2})


def test_the_thread_count_is_what_the_process_may_use(monkeypatch):
    monkeypatch.delenv("PSDVERIFY_THREADS", raising=False)
    monkeypatch.setattr(runtime, "_usable_cores", runtime._usable_cores.__wrapped__)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 37)
    assert runtime.thread_count() == 37


def test_tasks_stay_on_this_thread_when_nested_or_when_asked(monkeypatch):
    monkeypatch.setenv("PSDVERIFY_THREADS", "2")

    def stays(_=None):
        threads = runtime.in_threads(lambda _: threading.get_ident(), range(4))
        return set(threads) == {threading.get_ident()}

    with runtime.on_this_thread():
        assert stays()
    assert not stays()
    assert runtime.in_threads(stays, range(4)) == [True] * 4
