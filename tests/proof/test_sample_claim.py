import json
import math

import pytest

import psdverify as pv
from psdverify import domains


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def saved(path, kernel):
    verdict = pv.falsify(kernel, domains.vectors(1, 1, 3), budget=5000)
    verdict.save(path)
    return verdict, json.loads(path.read_text())


def tanh(x, y):
    return math.tanh(x[0] * y[0])


def test_a_refutation_replays_and_covers_the_recorded_values_only(path):
    verdict, _ = saved(path, tanh)
    again = pv.replay(path)
    assert again.status == "not_psd"
    assert "recorded values only" in again.covers
    assert float(again.witness.value) == verdict.witness.value
    assert again.witness.inputs == list(map(repr, verdict.witness.inputs))


def test_an_undecided_search_replays_as_proving_nothing(path):
    saved(path, lambda x, y: x[0] * y[0])
    assert pv.replay(path).status == "undecided"


def test_asymmetry_replays_until_it_is_mended(path):
    _, document = saved(path, lambda x, y: x[0])
    assert "not symmetric" in pv.replay(path).reason
    values = document["claim"]["term"]["values"]
    values[0][1] = values[1][0]
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="equal"):
        pv.replay(path)


@pytest.mark.parametrize(
    ("part", "change"),
    [
        (None, {"status": "psd"}),
        ("claim", {"values": [["1", "0"], ["0", "1"]]}),
        ("claim", {"values": [["1", "1"], ["1", "1"]]}),
        ("claim", {"values": [["-1", "0"], ["0"]]}),
        ("claim", {"values": [[-1.0, 0], [0, -1.0]]}),
        ("claim", {"inputs": ["one"]}),
        ("claim", {"inputs": [1, 2]}),
        ("claim", {"kernel": "rbf"}),
        ("evidence", {"values": ["1", "1"]}),
        ("evidence", {"values": ["0", "0"]}),
        ("evidence", {"indices": [0, -1]}),
        ("evidence", {"indices": [0, 0]}),
        (None, {"evidence": {"kind": "asymmetry", "row": 0, "column": 1}}),
        (None, {"evidence": {"kind": "asymmetry", "row": 0, "column": 2}}),
    ],
)
def test_an_altered_proof_is_rejected(path, part, change):
    _, document = saved(path, tanh)
    (document[part] if part else document).update(change)
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="not a valid proof"):
        pv.replay(path)
