"""Saving and replaying proofs without a fixture, which Hypothesis would share between examples."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import psdverify as pv

STORED = sorted(Path(__file__).parent.glob("version*/*.json"))


def name_of(file):
    return f"{file.parent.name}-{file.stem}"


def document_of(verdict):
    with TemporaryDirectory() as folder:
        verdict.save(path := Path(folder, "proof.json"))
        return json.loads(path.read_text())


def replay_document(document):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "proof.json")).write_text(json.dumps(document))
        return pv.replay(path)


def replayed(verdict):
    again = replay_document(document_of(verdict))
    assert (again.status, again.covers) == (verdict.status, verdict.covers)
    return again
