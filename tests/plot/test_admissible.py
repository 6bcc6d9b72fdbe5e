import pytest
from matplotlib.figure import Figure

import psdverify as pv
from psdverify import domains, plot
from psdverify.plot import style


def drawn(found):
    ax = plot.admissible(found, Figure().add_subplot())
    ax.figure.draw_without_rendering()
    return ax


def statuses_at(ax, point):
    return [one.get_label() for one in ax.patches if one.get_path().contains_point(point)]


def test_one_parameter():
    ax = drawn(pv.admissible("t**2 + a", domains.sphere(3), a=(-1, 1)))
    assert statuses_at(ax, (-0.34, 0.5)) == ["refuted"]
    assert statuses_at(ax, (-0.33, 0.5)) == ["proved"]
    (dot,), (label,) = ax.lines, ax.texts
    assert (dot.get_xdata()[0], dot.get_color()) == (pytest.approx(-1 / 3), style.BLUE)
    assert label.get_text().replace(" ", "") == "$-1/3$"


def test_two_parameters():
    ax = drawn(pv.admissible("a + b*t", domains.sphere(3), a=(-1, 1), b=(-1, 2)))
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_ylim()) == ("a", "b", (-1, 2))
    assert statuses_at(ax, (0.6, 1.6)) == ["proved"]
    assert statuses_at(ax, (0.6, -0.6)) == statuses_at(ax, (-0.6, 0.6)) == ["refuted"]


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="draws the result of"):
        plot.admissible("exp(-r**a)")
