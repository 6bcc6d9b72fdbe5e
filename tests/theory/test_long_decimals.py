"""A long list of decimals is kept as text. It must behave as the same list of fractions does."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest

import psdverify as pv
from psdverify import io, kernels
from tests.proof.documents import replayed

TEXTS = [repr(value) for value in np.random.default_rng(0).uniform(1, 2, 1200).tolist()]
TEXTS[5:8] = "1", "15e-1", "+.9"


def both(shifts, texts=TEXTS):
    return pv.Weights(texts, shifts), pv.Weights(list(map(Fraction, texts)), shifts)


@pytest.mark.parametrize("weight", ["0.3", "0.6"])
@pytest.mark.parametrize(
    "use",
    [
        lambda weights: weights,
        hash,
        repr,
        lambda weights: weights.positions,
        lambda weights: pickle.loads(pickle.dumps(weights)),
        lambda weights: str(pv.verify(weights)),
        lambda weights: replayed(pv.verify(weights)).explain(),
        lambda weights: str(pv.theorem1(weights)),
        lambda weights: str(pv.corollary1(weights)),
        lambda weights: pv.repair(weights, "scale"),
        lambda weights: pv.gamma(weights, a=1, b=3),
    ],
)
def test_texts_and_fractions_give_one_result(use, weight):
    texts, fractions = both({2: weight})
    assert use(texts) == use(fractions)


def test_a_kernel_takes_them():
    strings = ["ACGT" * 300, "ACCT" * 300]
    first, second = (
        kernels.WeightedDegree(3, positions=weights.stored_positions, shifts={1: "1/4"})(strings)
        for weights in both({})
    )
    assert first.tolist() == second.tolist()


def test_a_weight_below_the_range_of_floats_keeps_its_sign():
    texts, _ = both({}, [*TEXTS, "-1e-400"])
    assert pv.verify(texts).status == "not_psd"


@pytest.mark.parametrize("name", ["w.csv", "w.json"])
def test_files(tmp_path, name):
    text = "\n".join(TEXTS) if name == "w.csv" else json.dumps(TEXTS)
    (path := tmp_path / name).write_text(text)
    assert io.read_weights(path) == both({})[1]
    path.write_text(text.replace(TEXTS[1100], "1.2.3"))
    with pytest.raises(ValueError, match="1101"):
        io.read_weights(path)
