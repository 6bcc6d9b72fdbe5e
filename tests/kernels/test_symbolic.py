"""``kernels.Symbolic`` against scikit-learn and against mpmath at high precision."""

import pickle
import subprocess
import sys

import mpmath as mp
import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import psdverify as pv
from psdverify import domains, testing
from psdverify.kernels import Symbolic
from psdverify.sklearn import GaussianProcessKernel


def cloud(size, dimension):
    return np.random.default_rng(0).normal(size=(size, dimension))


def precisely(function, X):
    """``function(x, y)`` gets mpmath's vectors."""
    with mp.workdps(150):
        points = [mp.matrix(np.atleast_1d(x).tolist()) for x in X]
        return np.array([[float(function(x, y)) for y in points] for x in points])


@pytest.mark.parametrize("dimension", [1, 3, 20])
@pytest.mark.parametrize(
    ("formula", "peer"),
    [
        ("exp(-r**2/8)", RBF(2)),
        ("exp(-r)", Matern(nu=0.5)),
        ("(1 + sqrt(5)*r + 5*r^2/3) * exp(-sqrt(5)*r)", Matern(nu=2.5)),
        ("sqrt(2)*r * besselk(1, sqrt(2)*r)", Matern(nu=1.0)),
    ],
)
def test_it_agrees_with_scikit_learn(formula, peer, dimension):
    X = cloud(300, dimension)
    assert_allclose(Symbolic(formula)(X), peer(X), atol=1e-12, rtol=0)
    assert_allclose(Symbolic(formula)(X[:40], X[40:]), peer(X[:40], X[40:]), atol=1e-12, rtol=0)


@pytest.mark.parametrize("dimension", [1, 6])
@pytest.mark.parametrize(
    ("formula", "profile"),
    [
        ("exp(-r**2)", lambda r: np.exp(-(r**2))),
        ("(1 + r) * exp(-r)", lambda r: (1 + r) * np.exp(-r)),
        ("Min(1/3, exp(-r))", lambda r: np.minimum(1 / 3, np.exp(-r))),
        ("1/(1 + r**0.1)", lambda r: 1 / (1 + r**0.1)),
        ("exp(-r) * cos(r)", lambda r: np.exp(-r) * np.cos(r)),
    ],
)
def test_a_large_matrix_has_the_same_values(formula, profile, dimension):
    X = cloud(1100, dimension) * np.geomspace(1e-8, 30, 1100)[:, None] + 5
    wanted = profile(cdist(X, X))
    kernel = Symbolic(formula, allow_indefinite=True)
    for found, part in (kernel(X), wanted), (kernel(X[:1050], X[30:]), wanted[:1050, 30:]):
        assert np.abs(found - part).max() < 1e-13
        assert (np.abs(found - part) <= 1e-5 * np.abs(part) + 1e-300).all()


def test_a_small_call_does_not_load_the_compiler():
    program = (
        "import sys; from psdverify.kernels import Symbolic; Symbolic('exp(-r)')([1, 2]); "
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


RADIAL = [
    ("sin(r)/r", lambda r: mp.sin(r) / r, 1),
    ("2*(1 - cos(r))/r**2", lambda r: 2 * (1 - mp.cos(r)) / r**2, 1),
    ("3*(sin(r) - r*cos(r))/r**3", lambda r: 3 * (mp.sin(r) - r * mp.cos(r)) / r**3, 1),
    ("(1 - exp(-r))/r", lambda r: (1 - mp.exp(-r)) / r, 1),
    ("log(1 + r**2)/r**2", lambda r: mp.log(1 + r**2) / r**2, 1),
    ("tanh(r)/r", lambda r: mp.tanh(r) / r, 1),
    ("exp(r)/(1 + exp(1.01*r))", lambda r: mp.exp(r) / (1 + mp.exp(mp.mpf("1.01") * r)), 0.5),
    ("exp(-r)*besseli(0, r)", lambda r: mp.exp(-r) * mp.besseli(0, r), 1),
    ("2*besselj(1, r)/r", lambda r: 2 * mp.besselj(1, r) / r, 1),
    ("cos(pi*r/2)/(1 - r**2)", lambda r: mp.pi / 4 if r == 1 else mp.cospi(r / 2) / (1 - r**2), 1),
    ("Max(0, 1 - r/3)**4 * (1 + 4*r/3)", lambda r: max(0, 1 - r / 3) ** 4 * (1 + 4 * r / 3), 1),
    ("Piecewise((2, Eq(r, 0)), (exp(-r), True))", lambda r: mp.exp(-r), 2),
    (
        "r**30.3 * besselk(30.3, r) / 2**29.3 / gamma(30.3)",
        lambda r: 2 * (r / 2) ** (nu := mp.mpf("30.3")) * mp.besselk(nu, r) / mp.gamma(nu),
        1,
    ),
]


@pytest.mark.parametrize(("formula", "profile", "at_zero"), RADIAL, ids=[one[0] for one in RADIAL])
def test_radial_values_at_every_size(formula, profile, at_zero):
    distances = np.r_[
        1e-30, np.geomspace(1e-9, 2000, 20), np.linspace(1.3e-4, 2e-4, 8), 1, 1 + 1e-9, 705
    ]
    with mp.workdps(100):
        wanted = [float(profile(mp.mpf(r))) for r in distances]
    kernel = Symbolic(formula, allow_indefinite=True)
    assert_allclose(kernel([0], distances)[0], wanted, atol=2e-12, rtol=0)
    assert_allclose([*kernel([3, 3]).flat, *kernel.diag([3]), kernel.pair(3, 3)], at_zero)


def test_a_knot_beside_a_power_of_two_is_not_smoothed_over():
    kernel = Symbolic("(1 - cos(r))/r**2 + Heaviside(1/1024 + 1e-9 - r)", allow_indefinite=True)
    distances = 2.0**-10 + np.r_[5e-10, np.linspace(1e-5, 9e-4, 9)]
    assert_allclose(kernel([0], distances)[0], [1.5] + [0.5] * 9, atol=1e-6)


@pytest.mark.parametrize("dimension", [2, 12])
@pytest.mark.parametrize("formula", ["exp(-r)", "exp(-sqrt(xx + yy - 2*t))"])
def test_near_points_far_from_the_origin(formula, dimension):
    X = cloud(40 if formula == "exp(-r)" else 9, dimension) + 1e8
    X[1], X[2] = X[0], X[0] + 1e-7
    wanted = precisely(lambda x, y: mp.exp(-mp.norm(x - y)), X)
    assert_allclose(Symbolic(formula, allow_indefinite=True)(X), wanted, atol=1e-13, rtol=0)


def angle(x, y):
    return mp.acos(min(1, (x.T * y)[0] / mp.norm(x) / mp.norm(y)))


def near_pairs(X):
    return np.r_[X, X[:1], X[:1] * (1 + 1e-9 * cloud(1, X.shape[1]))]


def unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("kernel", "oracle", "X"),
    [
        (Symbolic("(1 + t)**3"), lambda x, y: (1 + (x.T * y)[0]) ** 3, cloud(6, 3)),
        (
            Symbolic("pi - acos(t/sqrt(xx*yy))"),
            lambda x, y: mp.pi - angle(x, y),
            near_pairs(cloud(5, 3)),
        ),
        (
            Symbolic("exp(-theta)", domains.sphere(3)),
            lambda x, y: mp.exp(-angle(x, y)),
            unit(near_pairs(cloud(5, 3))),
        ),
        (
            Symbolic("exp(-r)", domains.sphere(None)),
            lambda x, y: mp.exp(-mp.norm(x - y)),
            unit(cloud(5, 4)),
        ),
        (
            Symbolic("exp(-Abs(x1 - y1)/3) * cos((x2 - y2)/3)"),
            lambda x, y: mp.exp(-abs(x[0] - y[0]) / 3) * mp.cos((x[1] - y[1]) / 3),
            cloud(6, 2) + 1e9,
        ),
        (
            Symbolic("(log(x) - log(y))/(x - y)", domains.interval(0.5, 10)),
            lambda x, y: 1 / x[0] if x == y else mp.log(x[0] / y[0]) / (x[0] - y[0]),
            near_pairs(np.array([[2.0], [1], [9]])),
        ),
        (Symbolic("Min(x, y)", domains.interval(0, "oo")), lambda x, y: min(x[0], y[0]), [0, 2, 1]),
        (
            Symbolic("sin(x1 - y1)/(x1 - y1) * sin(x2 - y2)/(x2 - y2)", allow_indefinite=True),
            lambda x, y: mp.sinc(x[0] - y[0]) * mp.sinc(x[1] - y[1]),
            [[0, 0], [0, 1], [2, 1], [0, 0]],
        ),
        (Symbolic("3"), lambda x, y: 3, cloud(3, 2)),
    ],
    ids=lambda one: getattr(one, "formula", ""),
)
def test_other_variables(kernel, oracle, X):
    assert_allclose(kernel(X), precisely(oracle, X), atol=2e-12, rtol=2e-12)
    testing.check_kernel(kernel, list(X), checks=set(testing.CHECKS) - {"threads"})


def test_the_guard_goes_by_the_dimension_of_the_data():
    kernel = Symbolic("exp(-r) * cos(r)")
    assert kernel(cloud(4, 2)).shape == (4, 4)
    X = cloud(4, 3)
    for call in kernel, kernel.diag, 2 * kernel, lambda X: kernel.pair(X[0], X[1]):
        with pytest.raises(pv.NotPSDError, match=r"on R\^3"):
            call(X)
    assert kernel.set_params(allow_indefinite=True)(X).shape == (4, 4)


def test_an_open_formula_has_its_matrix_checked():
    kernel = Symbolic("sqrt(x*y) - 1")  # It is not real for all numbers, so it has no verdict.
    assert kernel([4]) == 3
    with pytest.raises(pv.NotPSDError, match="indefinite beyond rounding"):
        kernel([1, 4, 9])


def replayed(verdict, folder):
    verdict.save(folder / "proof.json")
    return pv.replay(folder / "proof.json").status


def test_proofs_carry_through_the_algebra(tmp_path):
    gaussian, damped = Symbolic("exp(-r**2)"), Symbolic("exp(-r) * cos(r)")
    combined = (2 * gaussian * damped + 1).normalized()
    assert pv.verify(combined, length=3).status == pv.verify(combined).status == "undecided"
    for verdict in (
        pv.verify(combined, length=2),
        pv.verify(gaussian.on(np.log) + gaussian**2),
        pv.verify(Symbolic("exp(-Abs(x1 - y1) - (x2 - y2)**2)")),
    ):
        assert verdict.status == replayed(verdict, tmp_path) == "psd"
        assert "Symbolic" in verdict.explain()


def test_a_domain_gives_the_dimension():
    damped = Symbolic("exp(-r) * cos(r)")
    assert pv.verify(damped + 1, domains.vectors(2)).status == "psd"
    assert pv.verify(damped, domains.space(3)).details["route"] == "formula"
    # It is PSD on so short an interval, where its refutation on the whole line must not count.
    assert pv.verify(Symbolic("1 - r"), domains.vectors(1, 0, 1), budget=2000).status == "undecided"


def test_a_refutation_has_points(tmp_path):
    verdict = pv.verify(kernel := Symbolic("exp(-r**3)", allow_indefinite=True), length=2)
    assert verdict.status == replayed(verdict, tmp_path) == "not_psd"
    c = np.array(verdict.witness.coefficients, dtype=float)
    assert c @ kernel(verdict.witness.inputs) @ c < 0
    assert pv.verify(kernel).status == "not_psd"


def test_it_works_in_scikit_learn():
    X = cloud(40, 2)
    grid = {"kernel__formula": ["exp(-r**2)", "exp(-r**2*1e6)"]}
    search = GridSearchCV(SVC(kernel=Symbolic("1")), grid, cv=2).fit(X, X[:, 0] > 0)
    assert pickle.loads(pickle.dumps(search)).best_params_ == {"kernel__formula": "exp(-r**2)"}
    ours, theirs = (
        GaussianProcessRegressor(kernel, alpha=0.1).fit(X, X[:, 0]).predict(X + 1, return_std=True)
        for kernel in (
            GaussianProcessKernel(Symbolic(sympy.exp(-(sympy.Symbol("r") ** 2) / 2))),
            RBF(1, "fixed"),
        )
    )
    assert_allclose(ours, theirs, atol=1e-10)


def test_text_is_never_run(tmp_path):
    path = tmp_path / "made"
    with pytest.raises(ValueError, match="not allowed"):
        Symbolic(f"open({str(path)!r}, 'w').close()")([[0.0]])
    assert not path.exists()


@pytest.mark.parametrize(
    ("kernel", "X", "message"),
    [
        (Symbolic("exp(-r)"), [[1, 2], [1]], r"X\[1\]\) has 1 numbers"),
        (Symbolic("exp(-r)"), [[1, 2], [1, np.nan]], r"X\[1\]\) has a number that is missing"),
        (Symbolic("exp(-r)"), ["1", "2"], "not a vector of real numbers"),
        (Symbolic("exp(-r)"), [[1j]], "not a vector of real numbers"),
        (Symbolic("exp(-r)"), np.ones((2, 2, 2)), "not a vector of real numbers"),
        (Symbolic("exp(-r/scale)"), [1], "unknown symbol 'scale'"),
        (Symbolic("x3*y3"), [[1, 2]], "unknown symbol 'x3'"),
        (Symbolic("x*y"), [[1, 2]], "2 coordinates"),
        (Symbolic("1/r"), [1, 2], "no real value"),
        (Symbolic("exp(t)"), [[30, 0]], "fits in a float"),
        (Symbolic("t/(xx + yy - t)"), [[1, 0], [0, 0]], r"X\[1\]\) is outside .* non-zero"),
        (Symbolic("Min(x, y)", domains.interval(0, 1)), [0, -1], r"X\[1\]\) is outside"),
        (Symbolic("t/(xx + yy - t)"), [1, 0], r"X\[1\]\) is outside .* non-zero"),
        (Symbolic("t", domains.sphere(None)), [1, -1], "at least two"),
        (Symbolic("t", domains.sphere(2)), [[1, 1]], "is outside"),
        (Symbolic("t", domains.vectors(2, 0, 1)), [[1, 2]], "is outside"),
    ],
)
def test_bad_input(kernel, X, message):
    with pytest.raises(ValueError, match=message):
        kernel(X)
