import functools
import shutil
import subprocess
import sys
import tracemalloc
from operator import itemgetter
from pathlib import Path

import numpy as np
import pytest

from psdverify import NotPSDError, io, kernels, scale


def interrupt(kernel, X, Y=None, *, path, after=4, block_size=16):
    def stop(done, total):
        if done == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scale.stream_gram(kernel, X, Y, path=path, block_size=block_size, progress=stop)


@pytest.mark.parametrize("suffix", ["npy", "csv", "libsvm"])
@pytest.mark.parametrize("columns", [None, slice(21), slice(0)])
def test_the_file_is_the_one_written_from_memory(tmp_path, kernel, strings, suffix, columns):
    others = columns and strings[columns]
    scale.stream_gram(kernel, strings, others, path=tmp_path / f"a.{suffix}", block_size=16)
    io.write_gram(tmp_path / f"b.{suffix}", kernel(strings, others))
    streamed, whole = (path.read_bytes() for path in tmp_path.iterdir())
    assert streamed == whole


@pytest.mark.parametrize("name", ["K[1].npy", "K.csv"])
def test_an_interrupted_run_leaves_the_old_file_and_resumes(tmp_path, kernel, strings, name):
    path = tmp_path / name
    path.write_text("old")
    interrupt(kernel, strings, path=path)
    assert path.read_text() == "old"
    (partial,) = tmp_path.glob("*.partial")
    with pytest.raises(ValueError, match="pickle"):
        np.load(partial)
    seen = []
    equal = ["".join(x) for x in strings]
    result = scale.stream_gram(
        kernel, equal, path=path, block_size=16, progress=lambda done, total: seen.append(done)
    )
    assert (result.blocks, result.resumed_blocks, seen) == (10, 4, list(range(4, 11)))
    read = np.load(path) if path.suffix == ".npy" else np.loadtxt(path, delimiter=",")
    assert np.array_equal(read, kernel(strings))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("change", ["weight", "letter", "order", "blocks", "columns", "cut"])
def test_it_never_resumes_onto_anything_else(tmp_path, strings, change):
    path, positions = tmp_path / "K.npy", np.ones(60)
    kernel = kernels.WeightedDegree(3, positions=positions)
    interrupt(kernel, strings, path=path)
    X, Y, block_size = list(strings), None, 16
    match change:
        case "weight":
            positions[30] += 1e-9
        case "letter":
            X[3] = "N" + X[3][1:]
        case "order":
            X.reverse()
        case "blocks":
            block_size = 15
        case "columns":
            Y = X[::-1]
        case "cut":
            (partial,) = tmp_path.iterdir()
            partial.write_bytes(partial.read_bytes()[:1000])
    assert scale.stream_gram(kernel, X, Y, path=path, block_size=block_size).resumed_blocks == 0
    assert np.array_equal(np.load(path), kernel(X, Y))
    assert list(tmp_path.iterdir()) == [path]


def first_half(x):
    return x[:30]


@functools.cache
def cached_half(x):
    return x[:30]


@pytest.mark.parametrize(
    "function", [first_half, cached_half, functools.partial(cached_half), np.vectorize(first_half)]
)
def test_a_users_function_may_have_changed_so_nothing_is_kept(tmp_path, strings, function):
    interrupt(kernels.Spectrum(2).on(str).on(function), strings, path=tmp_path / "K.npy")
    assert not list(tmp_path.iterdir())


def test_a_file_that_a_function_reads_may_have_changed_too(tmp_path):
    (file := tmp_path / "x.txt").write_text("ACGT")
    interrupt(kernels.Spectrum(2).on(Path.read_text), [file] * 50, path=tmp_path / "K.npy")
    assert list(tmp_path.iterdir()) == [file]


def test_a_built_in_function_resumes(tmp_path, strings):
    kernel, path = kernels.Spectrum(2).on(str.lower), tmp_path / "K.npy"
    interrupt(kernel, strings, path=path)
    assert scale.stream_gram(kernel, strings, path=path, block_size=16).resumed_blocks == 4


def test_resuming_after_the_process_is_killed(tmp_path, kernel, strings):
    script = """
import os, time
from psdverify import datasets, kernels, scale
def die(done, total):
    time.sleep(0.05)
    if done == 8:
        os._exit(9)
kernel = kernels.WeightedDegree(4, shifts={1: "1/4"}).normalized()
X = datasets.load_splice().sequences[::64]
scale.stream_gram(kernel, X, path="K.npy", block_size=16, progress=die)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, timeout=120).returncode == 9
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
    (name,) = (path.name for path in tmp_path.iterdir())
    interrupt(kernel, strings, path=tmp_path / "K.npy", after=10)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    scale.stream_gram(kernel, strings, path=tmp_path / "K.npy", block_size=16)
    assert np.array_equal(np.load(tmp_path / "K.npy"), kernel(strings))


def test_a_defect_that_no_block_or_sample_shows_stops_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("psdverify.kernels.computation._MOST_AUDITED", 2)
    kernel = kernels.Lift(list, itemgetter(0), key=itemgetter(1), shifts={1: "0.8"})
    X, path = [[(position, "a")] for position in (1, 2, 3)], tmp_path / "K.npy"
    with pytest.raises(NotPSDError, match=r"X\[0\].*X\[1\].*X\[2\]"):
        scale.stream_gram(kernel, X, path=path, block_size=1)
    assert not list(tmp_path.iterdir())
    scale.stream_gram(kernel, X[:2], path=path, block_size=1)
    assert np.load(path).tolist() == [[1, 0.8], [0.8, 1]]


def test_memory_stays_far_below_the_matrix(tmp_path, strings):
    kernel, X = kernels.WeightedDegree(2), strings * 40
    scale.stream_gram(kernel, strings, path=tmp_path / "K.npy")  # Loads what is lazy.
    tracemalloc.start()
    scale.stream_gram(kernel, X, path=tmp_path / "K.npy", block_size=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 8


def test_mistakes_are_refused_before_any_file_exists(tmp_path, kernel, strings, monkeypatch):
    path = tmp_path / "K.npy"
    with pytest.raises(ValueError, match="record 51"):
        scale.stream_gram(kernel, [*strings, "AC"], path=path, block_size=10)
    with pytest.raises(ValueError, match="scheduler must be"):
        scale.stream_gram(kernel, strings, path=path, scheduler="cloud")
    with pytest.raises(FileNotFoundError, match="folder"):
        scale.stream_gram(kernel, strings, path=tmp_path / "absent" / "K.npy")
    usage = shutil.disk_usage(tmp_path)._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    with pytest.raises(OSError, match="is free in"):
        scale.stream_gram(kernel, strings, path=path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_runs_at_the_same_time_leave_each_other_alone(tmp_path, kernel, strings):
    path = tmp_path / "K.npy"

    def meanwhile(done, total):
        if done == 2:
            with pytest.raises(OSError, match="another run"):
                scale.stream_gram(kernel, strings, path=path, block_size=16)
            scale.stream_gram(kernel, strings[:3], path=path)

    scale.stream_gram(kernel, strings, path=path, block_size=16, progress=meanwhile)
    assert np.array_equal(np.load(path), kernel(strings))
