from fractions import Fraction

import pytest
import sympy

import psdverify as pv
from psdverify import domains
from psdverify.formulas.values import evaluator, to_sympy
from tests.formulas.known import domain_of, form, load, name_of
from tests.proof.documents import replayed


def verdict_on(case):
    return pv.verify(
        case["formula"], domain_of(case), negative_type=case.get("negative_type", False)
    )


def check_evidence(case, verdict):
    assert verdict.status == ("psd" if case["psd"] else "not_psd")
    assert replayed(verdict).status == verdict.status
    if (witness := verdict.witness) and 0 < len(witness.coefficients) <= 12:
        side = -1 if case.get("negative_type") else 1
        assert side * form(case["formula"], witness) == pytest.approx(witness.value, rel=1e-6)
        assert witness.value < 0


@pytest.mark.parametrize("case", load("formulas") + load("traps"), ids=name_of)
def test_a_listed_formula_is_decided_with_a_proof_that_replays(case):
    check_evidence(case, verdict_on(case))


@pytest.mark.parametrize("case", load("more_formulas")[::8], ids=name_of)
def test_no_other_formula_is_wrong(case):
    if (verdict := verdict_on(case)).status != "undecided":
        check_evidence(case, verdict)


def test_a_refutation_for_every_dimension_names_one():
    verdict = pv.verify("sin(r)/r", domains.space(None))
    assert (verdict.status, verdict.details["dimension"]) == ("not_psd", 4)
    assert verdict.covers.endswith("R^4")


def test_decimals_are_exact():
    assert pv.verify("t**2 - 0.1", domains.sphere(10)).status == "psd"
    assert pv.verify("t**2 - 0.1000000000000000000001", domains.sphere(10)).status == "not_psd"


def test_a_sympy_expression_is_read_like_text():
    r = sympy.Symbol("r", positive=True)
    model = sympy.Piecewise(((1 - r) ** 2, (r < 1) & (r >= 0)), (0, True))
    assert [pv.verify(model, domains.space(d)).status for d in (3, 4)] == ["psd", "not_psd"]


def test_a_witness_lies_inside_a_box():
    verdict = pv.verify("exp(-r**3)", domains.vectors(2, [5, 0], ["5.1", "0.5"]))
    assert all(5 <= x <= Fraction(51, 10) and 0 <= y <= 0.5 for x, y in verdict.witness.inputs)
    assert pv.verify("exp(-r)", domains.vectors(2)).status == "psd"
    sheet = "Min(x1, y1)*Min(x2, y2)"
    assert [pv.verify(sheet, domains.vectors(2, low, 1)).status for low in (0, -1)] == [
        "psd",
        "not_psd",
    ]
    # It fails in the plane, but not on so small a part of it.
    assert pv.verify("Max(0, 1 - r)", domains.vectors(2, 0, "1/4")).status != "not_psd"


def test_points_of_a_space_of_one_dimension_are_vectors():
    assert all(len(x) == 1 for x in pv.verify("cos(x + y)", domains.space(1)).witness.inputs)


def test_what_is_left_out_of_the_domain_is_said():
    assert "non-zero vectors" in pv.verify("t/sqrt(xx*yy)", domains.space(3)).covers
    assert pv.verify("Min(x, y)/Max(x, y)", domains.interval(0, 1)).covers.endswith("(0, 1]")
    assert pv.verify("sin(x - y)/(x - y)", domains.interval(0, 1)).covers.endswith("[0, 1]")
    assert pv.verify("(log(x) - log(y))/(x - y)", domains.interval(1, 9)).covers.endswith("[1, 9]")


def test_the_explanation_states_each_kind_of_claim():
    text = pv.verify("(1 + r)*exp(-r)", domains.space(None)).explain()
    assert all(words in text for words in ("is completely monotone", "has negative type", "is PSD"))


@pytest.mark.parametrize(
    ("formula", "domain", "message"),
    [
        ("__import__('os').getcwd()", domains.space(2), "not allowed"),
        ("r.real", domains.space(2), "not allowed"),
        ("2r", domains.space(2), "cannot read"),
        ("", domains.space(2), "cannot read"),
        ("exp(-r) # - 5", domains.space(2), "cannot read"),
        ("zeta(r)", domains.space(2), "unknown function 'zeta'"),
        ("exp(-r/ell)", domains.space(2), "unknown symbol 'ell'"),
        ("x3*y3", domains.space(2), "unknown symbol 'x3'"),
        ("x*y", domains.sphere(3), "unknown symbol 'x'"),
        ("exp(r, 2)", domains.space(2), "takes 1"),
        ("exp(I*r)", domains.space(2), "complex"),
        ("2j", domains.space(2), "not allowed"),
        ("sqrt(1 - r)", domains.space(2), "no finite, real value"),
        ("1/r", domains.space(2), "value at r = 0"),
        ("log(r)", domains.space(2), "value at r = 0"),
        ("1/(r**2 - 2)", domains.space(2), "no finite, real value"),
        ("tan(r)", domains.space(2), "no finite, real value"),
        ("1/0", domains.space(2), "no finite, real value"),
        ("Piecewise((1 - r, r < 1))", domains.space(1), "no finite, real value"),
        ("1/(1 - t)", domains.sphere(3), "value at t = 1"),
        ("1/(x + y)", domains.interval(0, 1), "value at x = y = 0"),
        ("1/(1 - x*y)", domains.interval(-1, 1), "no finite, real value"),
        ("sqrt(x*y)", domains.interval(-1, 1), "no finite, real value"),
        ("1/(xx*yy)", domains.space(2), "zero vector"),
        ("r**1000", domains.space(2), "exponent"),
        ("besselk(10**8, r)", domains.space(2), "order"),
        ("9**9**9**9", domains.space(2), "exponent"),
        ("((9**200)**200)**200", domains.space(2), "bits"),
        ("1e999999999", domains.space(2), "digits"),
        ("exp(" * 50 + "r" + ")" * 50, domains.space(2), "nested"),
        ("r+" * 5000 + "r", domains.space(2), "characters"),
        ("exp(-r)", None, "needs a domain"),
        ("exp(-r)", domains.strings(), "needs a domain"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_one_clear_line(formula, domain, message):
    with pytest.raises(ValueError, match=message) as error:
        pv.verify(formula, domain)
    assert "\n" not in str(error.value)


def test_work_is_bounded():
    formula = "(2 + cos(r) + sin(2*r)/9 + exp(-r))**150 - 1"
    assert pv.verify(formula, domains.space(1)).status != "psd"


def test_values_take_limits_and_survive_cancellation():
    sinc = evaluator("sin(r)/r", domains.space(2))
    assert sinc((1.0, 2.0), (1.0, 2.0)) == 1
    assert evaluator("(1 - cos(x - y))/(x - y)**2", domains.interval(0, 1))(0.0, 1e-40) == 0.5
    assert evaluator("theta", domains.sphere(2))((0.6, 0.8), (0.6, 0.8)) == 0
    assert str(to_sympy("sech(0.5*r)")) == "sech(r/2)"
