import numpy as np
import pytest

from psdverify.io.sequences import Sequences
from psdverify.kernels import Spectrum

TABLE = [["a", "ACAC"], ["b", "CACA"]]


@pytest.mark.parametrize(
    ("inputs", "cure"),
    [
        (np.array(TABLE), "pick the column"),
        (np.array([[1, "ACAC"], [2, "CACA"]], dtype=object), "pick the column"),
        ({"a": "ACAC"}, r"\.values\(\)"),
        (Sequences(["ACAC"], ["a"]), r"\.sequences"),
    ],
)
def test_a_container_of_more_than_inputs_is_refused_with_its_cure(inputs, cure):
    with pytest.raises((ValueError, TypeError), match=cure):
        Spectrum(2)(inputs)


def test_lists_are_still_tokens():
    assert Spectrum(2)(TABLE).tolist() == [[1, 0], [0, 1]]
