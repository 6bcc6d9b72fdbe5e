import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import psdverify as pv
from psdverify import plot, profiles

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts() if text.get_text()]


@pytest.mark.parametrize(
    "arguments",
    [
        ([1] * 9, 3),
        ([1] * 12, (1, 3)),
        (profiles.peak(30, 15, 3), (1, 2, 3)),
        ([1] * 3, (1, 5)),
        ([1] * 3, (1, 2, 5)),
        ([1, 0, 1, 0, 1], (1, 2, 4)),
        ([1, 1, 0, 0], (1, 2)),
        ([1] * 20, (2, 3), {1: "0.9"}),
        ([1] * 20, (2, 3, 4), {1: "0.99"}),
        ([1e-60, 1, 1e60], (1, 2)),
    ],
)
def test_every_kind_of_region_fits_its_page(arguments):
    settings = dict(matplotlib.rcParams)
    region = pv.region(*arguments, rays=24)
    ax = plot.region(region, [0.25] * len(region.shifts))
    ax.figure.draw_without_rendering()
    page = ax.figure.bbox
    names = [getattr(ax, f"{axis}axis").label for axis in "xyz"[: len(region.shifts)]]
    for artist in (ax.get_legend(), *names):
        assert all(page.contains(*corner) for corner in artist.get_window_extent().corners())
    assert ax.get_xlabel() == rf"$\bar{{w}}_{{{region.shifts[0]}}}$"
    assert dict(matplotlib.rcParams) == settings | {"backend": matplotlib.rcParams["backend"]}


def test_it_draws_the_inner_polygon_and_the_verdict_on_the_given_axes():
    region, ax = pv.region([1] * 12, (1, 3), rays=24), Figure().add_subplot()
    assert plot.region(region, pv.Weights([1] * 12, {1: "0.6", 3: "-1/3"}), ax=ax) is ax
    assert np.array_equal(ax.patches[0].get_xy()[:-1], region.inner)
    merged = ["Diagonal dominance", "= Theorem 2, Cor. 1", "= Corollary 2"]
    assert labels(ax)[-4:] == [*merged, "(3/5, −1/3): not PSD"]
    assert not pyplot.get_fignums()


def test_conditions_can_be_chosen():
    ax = plot.region(pv.region([1] * 12, (1, 3), rays=8), {1: 0.1}, conditions=["corollary2"])
    assert labels(ax) == ["Admissible", "Corollary 2", "(0.1, 0): PSD"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"point": (1, 2, 3)}, "one weight for each"),
        ({"point": {1: 0.1, 2: 0.5}}, "not in this slice"),
        ({"point": pv.Weights([1] * 11, {1: 0.1})}, "other position weights"),
        ({"conditions": ["theorem3"]}, "unknown condition"),
        ({"ax": Figure().add_subplot(projection="3d")}, "three shifts"),
    ],
)
def test_refusals_name_the_cause(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        plot.region(pv.region([1] * 12, (1, 3), rays=8), **options)
