import pytest

from psdverify import kernels
from psdverify.datasets import load_splice


@pytest.fixture(scope="session")
def strings():
    return load_splice().sequences[::64]


@pytest.fixture
def kernel():
    return kernels.WeightedDegree(4, shifts={1: "1/4"}).normalized()
