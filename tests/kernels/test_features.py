import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from psdverify.kernels.driver import gram
from psdverify.kernels.features import Features, feature_product, shifted_product
from psdverify.kernels.inputs import Inputs
from psdverify.theory.coefficients import coefficient_matrix
from psdverify.theory.weights import Weights

ITEM = st.tuples(st.sampled_from([0, 1, 2, 3, 10**12]), st.integers(1, 5), st.integers(-2, 2))


def matrix(blocks, count):
    values = gram(blocks, Inputs(range(count)))
    np.testing.assert_array_equal(blocks.diag(range(count)), values.diagonal())
    return values


@given(
    st.lists(st.lists(ITEM, max_size=8), min_size=1, max_size=12),
    st.lists(st.integers(-3, 3), min_size=5, max_size=5),
    st.dictionaries(st.integers(1, 6), st.integers(-2, 2), max_size=3),
)
def test_products_are_sums_over_pairs_of_items(inputs, positions, shifts):
    keys, places, values = ([item[n] for x in inputs for item in x] for n in range(3))
    features = Features.from_sizes([len(x) for x in inputs], keys, values)
    weights = Weights(positions, shifts)
    for blocks, C in [
        (feature_product(features), np.ones((5, 5))),
        (shifted_product(features, places, weights), coefficient_matrix(weights).to_numpy()),
    ]:
        expected = [
            [
                sum(C[i - 1, j - 1] * u * v for a, i, u in x for b, j, v in y if a == b)
                for y in inputs
            ]
            for x in inputs
        ]
        np.testing.assert_array_equal(matrix(blocks, len(inputs)), expected)


@pytest.mark.parametrize("repeats", [1, 40, 1500])
def test_common_and_rare_keys_together_are_exact_in_each_width(repeats):
    keys = np.random.default_rng(0).zipf(1.4, (150, 12)) % 300
    keys = np.repeat(keys, repeats, axis=1)
    counts = np.array([np.bincount(row, minlength=300) for row in keys])
    blocks = feature_product(Features.from_sizes([keys.shape[1]] * 150, keys.ravel()))
    expected = counts @ counts.T
    np.testing.assert_array_equal(matrix(blocks, 150), expected)
    np.testing.assert_array_equal(blocks.block(range(7, 30), range(41, 99)), expected[7:30, 41:99])


def test_floats_in_key_order_do_not_depend_on_which_keys_are_common():
    random = np.random.default_rng(1)
    values = random.random((60, 50)) * (random.random((60, 50)) < random.random(50))

    def product(rows):
        keys = np.tile(np.arange(50), len(rows))
        features = Features.from_sizes([50] * len(rows), keys, rows.ravel())
        return matrix(feature_product(features), len(rows))

    np.testing.assert_allclose(product(values), values @ values.T)
    np.testing.assert_array_equal(product(values)[5:8, 5:8], product(values[5:8]))


@pytest.mark.parametrize("place", [0, 3])
def test_a_position_outside_the_weights_is_refused(place):
    with pytest.raises(ValueError, match="from 1 to 2"):
        shifted_product(Features.from_sizes([1], [0]), [place], Weights([1, 1]))


def test_a_table_of_several_slabs_with_keys_in_any_order():
    random = np.random.default_rng(2)
    values = random.integers(-2, 3, (300, 900)) * (random.random((300, 900)) < random.random(900))
    keys = np.argsort(np.arange(900) + random.normal(0, 40, values.shape))
    features = Features.from_sizes(
        [900] * 300, keys.ravel(), np.take_along_axis(values, keys, 1).ravel()
    )
    whole = feature_product(features).block(range(300), range(300))
    np.testing.assert_array_equal(whole, values @ values.T)
