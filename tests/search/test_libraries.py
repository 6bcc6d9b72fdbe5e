"""The real kernels of GPyTorch, GPy and GSTools, which the extra ``libraries`` installs."""

import math

import pytest

from psdverify import domains
from psdverify.testing import assert_psd

torch = pytest.importorskip("torch")
gpytorch = pytest.importorskip("gpytorch")
T = gpytorch.kernels
G = pytest.importorskip("GPy").kern
gstools = pytest.importorskip("gstools")

PLANE, STRIP = domains.vectors(2), domains.vectors(2, [0, 0], [1, 100])
QUICK = {"budget": 20_000, "seconds": None}
both_types = pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)


def refutation(kernel, domain, **options):
    """The verdict of a failure, whose snippet must give its form."""
    with pytest.raises(
        AssertionError, match=f"Not PSD\nCovers: {type(kernel).__name__} on"
    ) as caught:
        assert_psd(kernel, domain, seconds=None, **options)
    verdict, printed = caught.value.verdict, []
    exec(verdict.details["snippet"], {"kernel": kernel, "print": printed.append})
    assert printed[0] == pytest.approx(verdict.witness.value, rel=1e-3)
    return verdict


@both_types
@pytest.mark.parametrize(
    "build",
    [
        T.RBFKernel,
        T.PeriodicKernel,
        T.PiecewisePolynomialKernel,
        T.RBFKernelGrad,
        lambda: T.ScaleKernel(T.MaternKernel(0.5, ard_num_dims=2)) + T.PolynomialKernel(3),
        lambda: T.SpectralMixtureKernel(2, ard_num_dims=2),
        lambda: T.MultitaskKernel(T.RQKernel(), num_tasks=3),
        lambda: T.RBFKernel(batch_shape=torch.Size([2])),
    ],
)
def test_gpytorch_kernels_pass(build, dtype):
    torch.manual_seed(0)
    assert_psd(build().to(dtype), PLANE, **QUICK)


@both_types
def test_gpytorch_cosine_fails_in_the_plane_only(dtype):
    assert_psd(T.CosineKernel().to(dtype), domains.space(1), **QUICK)
    refutation(T.CosineKernel().to(dtype), PLANE)


class Overcorrelated(T.MultitaskKernel):
    """Each output alone is valid."""

    def forward(self, x1, x2, **options):
        values = self.data_covar_module.forward(x1, x2).to_dense()
        return torch.kron(values.contiguous(), torch.tensor([[1, 1.1], [1.1, 1]]))


def test_outputs_and_batches_are_all_searched():
    refutation(Overcorrelated(T.RBFKernel(), num_tasks=2), PLANE)
    batch = T.PolynomialKernel(2, batch_shape=torch.Size([3]))
    batch.register_constraint("raw_offset", gpytorch.constraints.Interval(-2, 2))
    batch.offset = torch.tensor([[1.0], [1.0], [-1.0]])
    assert {channel for _, channel in refutation(batch, PLANE).witness.inputs} == {2}


@both_types
def test_a_lengthscale_is_searched_inside_a_scale_kernel(dtype):
    kernel = T.ScaleKernel(T.MaternKernel(1.5)).to(dtype)
    assert_psd(kernel, STRIP, params={"lengthscale": (1e-3, 1e3)}, budget=100_000, seconds=None)
    assert kernel.base_kernel.lengthscale.item() == pytest.approx(math.log(2))


def test_a_gpytorch_parameter_is_named_where_it_fails():
    kernel = T.RBFKernel() * T.CosineKernel()
    verdict = refutation(kernel, PLANE, params={"period_length": (0.3, 100)})
    assert verdict.details["params"] == {"period_length": 0.3}


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (G.Matern52(2, ARD=True) * G.Linear(2) + G.White(2), PLANE),
        (G.MLP(3), domains.space(3)),
        (G.Brownian(), domains.interval(0, "oo")),
        (G.Coregionalize(1, 3), [0, 1, 2]),
    ],
)
def test_gpy_kernels_pass(kernel, domain):
    assert_psd(kernel, domain, **QUICK)


def test_gpy_parameters():
    params = {"lengthscale": (0.01, 100), "rbf.variance": (0.1, 10)}
    assert_psd(G.RBF(2) + G.Matern32(2), PLANE, params=params, budget=40_000)
    refutation(G.RBF(2) * G.Cosine(2), PLANE, params={"Cosine.lengthscale": (0.1, 100)})
    with pytest.raises(ValueError, match="no parameter 'width'"):
        assert_psd(G.RBF(2), PLANE, params={"width": (1, 2)})


@pytest.mark.filterwarnings("ignore:Dimension")
def test_gstools_models():
    assert_psd(gstools.Spherical(dim=3, nugget=0.1), domains.space(3), **QUICK)
    globe = domains.vectors(2, [-90, -180], [90, 180])
    assert_psd(gstools.Matern(latlon=True, len_scale=0.3), globe, **QUICK)
    assert_psd(gstools.Stable(dim=2), PLANE, params={"alpha": (0.3, 2)}, **QUICK)
    refutation(gstools.Spherical(dim=4, len_scale=300), domains.space(4))
    refutation(gstools.Circular(dim=3, anis=[0.5, 0.1], angles=[0.3, 0.2, 0.1]), domains.space(3))
    with pytest.raises(ValueError, match="takes 3 coordinates"):
        assert_psd(gstools.Gaussian(dim=3), PLANE)
