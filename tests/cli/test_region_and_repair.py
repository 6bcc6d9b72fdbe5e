import csv
import json
from fractions import Fraction

import pytest

import psdverify as pv


@pytest.mark.parametrize(
    ("name", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?x")]
)
def test_region_draws_each_format(run, tmp_path, name, start):
    figure = tmp_path / f"region.{name}"
    code, out, _ = run(
        "region", "--length", 9, "--shift", "1=0.6", "--shift", "3=0.4", "-o", figure
    )
    assert code == 0 and "The given weights: Not PSD" in out
    assert figure.read_bytes().startswith(start)


def test_region_writes_the_boundary(run, tmp_path):
    expected = pv.region([1] * 9, (1, 3), {2: "1/8"}, rays=16)
    flags = ["region", "--length", 9, "--shift", "2=1/8", "--rays", 16, "--data"]
    code, out, _ = run(*flags, tmp_path / "b.json", "--shifts", "1,3", "--json")
    assert code == 0
    assert json.loads(out) == json.loads((tmp_path / "b.json").read_text()) == expected.to_json()
    assert run(*flags, tmp_path / "b.csv", "--shift", 1, "--shift", 3)[0] == 0
    header, *rows = csv.reader((tmp_path / "b.csv").read_text().splitlines())
    assert header == ["outline", "shift_1", "shift_3"]
    inner = [[float(x), float(y)] for name, x, y in rows if name == "inner"]
    assert inner == expected.inner.tolist()


@pytest.mark.parametrize("method", ["nearest", "scale", "positions"])
@pytest.mark.parametrize("name", ["fixed.toml", "fixed.json"])
def test_check_accepts_what_repair_writes(run, tmp_path, method, name):
    source = tmp_path / "weights.toml"
    source.write_text('positions = [1, 3, 1, 0.01, 1]\n[shifts]\n1 = 0.4\n2 = "1/3"\n')
    assert run("check", source)[0] == 1
    code, out, _ = run("repair", source, "--method", method, "-o", tmp_path / name, "--json")
    assert code == 0 and json.loads(out)["changed"]
    assert run("check", tmp_path / name)[0] == 0
    assert run("repair", tmp_path / name)[1].startswith("Already PSD")


def test_the_printed_weights_are_the_proved_ones(run):
    out = run("repair", "--length", 60, "--shift", "1=0.7", "--shift", "2=1/3", "--method=scale")[1]
    printed = [Fraction(line.split("-> ")[1]) for line in out.splitlines() if "->" in line]
    repaired = pv.repair(pv.Weights([1] * 60, {1: "0.7", 2: "1/3"}), "scale")
    assert printed == list(repaired.shifts.values())


def test_a_hard_window_is_pointed_to_its_method(run):
    assert "--method positions" in run("repair", "--positions", "1,1,0", "--shift", "1=0.2")[1]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["region", "-o", "region.jpg"], ".png, .pdf, .svg or .pgf"),
        (["region", "--data", "region.txt"], ".json or .csv"),
        (["region", "--shifts", "1,x"], "whole numbers"),
        (["region", "--shift", "raetsch:5"], "at most three"),
        (["region", "w.json", "--data", "w.json"], "overwrite"),
        (["repair", "w.json", "-o", "w.json"], "overwrite"),
        (["repair", "w.json", "-o", "w.txt"], ".toml or .json"),
        (["repair", "w.json", "--method", "x"], "method must be"),
        (["repair", "--length", "9"], "no shift weights"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.json").write_text(text := '{"length": 5, "shifts": {"1": 2}}')
    code, _, error = run(*arguments)
    assert code == 2 and complaint in error
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
