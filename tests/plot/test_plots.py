import shutil
import subprocess

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import psdverify as pv
from psdverify import plot

WINDOW = pv.Weights([1] * 6 + [0] * 3, {2: "0.1"})


@pytest.fixture
def ax():
    """Axes outside pyplot. Afterwards they must render, with no global state changed."""
    before, figures, axes = dict(mpl.rcParams), pyplot.get_fignums(), Figure().add_subplot()
    yield axes
    axes.figure.draw_without_rendering()
    assert (dict(mpl.rcParams), pyplot.get_fignums()) == (before, figures)


def test_bounds_over_length(ax):
    exact, paper = plot.bounds([pv.shift_bound([1] * n) for n in (2, 3)], ax).lines
    assert exact.get_xydata() == pytest.approx(np.array([[2, 1], [3, 0.5**0.5]]))
    assert list(paper.get_ydata()) == [0.5, 0.5]


def test_a_profile_name_stays_text(ax):
    plot.bounds({r"$\nonsense$": pv.shift_bound([1, 1]), "short": pv.shift_bound([1])}, ax)
    assert ax.get_yticklabels()[0].get_text() == r"$\nonsense$"


def test_weights_mark_the_witness(ax):
    assert list(plot.weights(WINDOW, ax).lines[-1].get_xdata()) == [5, 7]


def test_the_witness_is_read_from_an_axis_of_its_own(ax):
    weights = pv.Weights([50] * 7, {3: "3/4"})
    dots = plot.weights(weights, ax).lines[-1].get_xydata()
    ax.figure.draw_without_rendering()
    (right,) = ax.child_axes
    assert (ax.get_ylabel(), right.get_ylabel()) == ("position weight $w_i$", "witness $v_i$")
    v = np.zeros(7)
    v[dots[:, 0].astype(int) - 1] = (ax.transData - right.transData).transform(dots)[:, 1]
    assert np.abs(v).max() == pytest.approx(1)
    assert v @ pv.coefficient_matrix(weights).to_numpy() @ v < 0


@pytest.mark.parametrize("weight", ["0.4", "0.62"])
def test_pivots_are_ratios_of_gammas(ax, weight):
    weights = pv.Weights([2] * 9, {1: weight})
    drawn = plot.pivots(weights, ax).lines[1].get_ydata()
    ratios = [pv.gamma(weights, 1, b + 1) / pv.gamma(weights, 1, b) / 2 for b in range(len(drawn))]
    assert drawn == pytest.approx(list(map(float, ratios)))
    assert (drawn[-1] < 0) == (weight == "0.62")


def test_chains_are_tridiagonal(ax):
    entries = plot.coefficients(WINDOW, ax, by_chain=True).images[0].get_array().filled(0)
    assert np.triu(entries, 1).any()
    assert not np.triu(entries, 2).any()


def test_both_thresholds(ax):
    printed, true = plot.counterexample(2, ax).lines
    assert list(printed.get_ydata()) == [0.75, 0.625]
    assert true.get_ydata() == pytest.approx([2**-0.5, 3**-0.5])


def test_spectrum_separates_signs(ax):
    positive, negative = plot.spectrum([[1, 3], [3, 1]], ax).lines
    assert [*positive.get_ydata(), *negative.get_ydata()] == pytest.approx([4, 2])
    with pytest.raises(ValueError, match="symmetric"):
        plot.spectrum([[1, 5], [0, 1]], ax)


def test_importance(ax):
    assert list(plot.importance([1, 3, 2], ax, site=2).patches[0].get_data().values) == [1, 3, 2]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="PGF needs LaTeX")
def test_pgf_compiles_and_keeps_names_as_text(tmp_path):
    name = r"a_b \input{missing} $5 & 50%"
    ax = plot.bounds({name: pv.shift_bound([1, 2])})
    plot.save(ax.figure, tmp_path / "bounds.pgf")
    plot.save(plot.coefficients(pv.Weights([1, 2], {1: 1})).figure, tmp_path / "matrix.pgf")
    assert ax.get_yticklabels()[0].get_text() == name
    body = r"\begin{document}\input{bounds.pgf}\input{matrix.pgf}\end{document}"
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\usepackage{pgf}" + body)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_pgf_without_latex_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ValueError, match="needs LaTeX"):
        plot.save(plot.spectrum([[1]]).figure, tmp_path / "spectrum.pgf")
    assert not list(tmp_path.iterdir())
