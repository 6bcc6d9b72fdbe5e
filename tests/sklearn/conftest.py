import pytest

from psdverify.datasets import load_splice


@pytest.fixture(scope="session")
def train():
    splice = load_splice()
    return splice.sequences[::10], splice.labels[::10]


@pytest.fixture(scope="session")
def held_out():
    return load_splice().sequences[5::40]
