import shutil
import subprocess
from fractions import Fraction

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

import psdverify as pv
from psdverify import kernels, profiles
from psdverify.explain.prose import say
from psdverify.terms.closure import Features, Named
from psdverify.theory.prover import verify_term
from tests.proof.documents import STORED, name_of, replayed
from tests.theory import strategies as some

HOSTILE = "$x$ \\input{/dev/null} \\undefined <script>*a*</script> [l](u) %#&~^_{ 漢 é ₓ `c`\n\n# h"
RAMP = pv.Weights([1, 2, 3, 4], {1: "1/4"})


def hostile():
    return verify_term(Named(HOSTILE, Features(HOSTILE)), 3, [HOSTILE[:9], "}"])


@pytest.mark.parametrize("file", STORED, ids=name_of)
def test_every_stored_proof_is_explained_step_by_step(file):
    text = pv.replay(file).explain()
    assert "**Step 1 (" in text
    assert "Taken on trust" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    verdicts = [
        *map(pv.replay, STORED),
        pv.verify(RAMP),
        pv.theorem1(RAMP),
        pv.corollary2(RAMP.scaled(9)),
    ]
    sections = "".join(verdict.to_latex() for verdict in verdicts)
    source = (
        hostile().to_latex(standalone=True).replace("\\end{document}", sections + "\\end{document}")
    )
    (tmp_path / "proofs.tex").write_text(source, encoding="ascii")
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "proofs.tex"]
    run = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert "[U+" not in sections


def test_users_text_stays_text():
    verdict = hostile()
    rendered = MarkdownIt().render(verdict.explain())
    assert not any(tag in rendered for tag in ("<script", "<em>", "<a ", "<code>", "<h1>"))
    assert "\\$x\\$" in verdict.explain()
    assert "<script>" not in verdict._repr_html_()
    assert "\\input" not in verdict.to_latex()
    with pytest.raises(TypeError):
        say("$@text$", text="\\input")


@pytest.mark.parametrize(
    ("verdict", "name"),
    [
        (pv.theorem1(RAMP), "Theorem 1"),
        (pv.theorem1(RAMP.scaled(9)), "Theorem 1"),
        (pv.theorem1(pv.Weights([0.1] * 3000, {1: 0.5})), "Theorem 1"),
        (pv.theorem1(pv.Weights(None, {2: "1/2"})), "Theorem 1"),
        (pv.corollary1(RAMP), "Corollary 1"),
        (pv.corollary2(RAMP), "Corollary 2"),
        (pv.theorem2(pv.Weights([1] * 9, profiles.raetsch(2)), over="corollary1"), "Theorem 2"),
    ],
)
def test_a_condition_of_the_paper_argues_by_itself(verdict, name):
    for text in verdict.explain(), replayed(verdict).explain():
        assert f"({name})" in text
        assert "Lemma 1" in text
        assert "Cholesky" not in text


@settings(max_examples=150)
@given(some.positions(max_size=6), some.shifts())
def test_whatever_a_condition_decides_has_a_proof_that_replays(positions, shifts):
    weights = pv.Weights(positions, shifts)
    verdicts = [pv.corollary2(weights), pv.theorem2(weights), pv.theorem2(weights, "corollary1")]
    for shift, weight in shifts.items():
        alone = pv.Weights(positions, {shift: weight})
        verdicts += [pv.theorem1(alone), pv.corollary1(alone)]
    for verdict in verdicts:
        if verdict.status != "undecided":
            replayed(verdict)


def test_theorem_1_lengthens_its_pivots_near_the_boundary():
    assert replayed(pv.theorem1(pv.Weights([1, 1], {1: 1 - Fraction(1, 7**99)}))).status == "psd"


def test_what_is_trusted_is_listed():
    text = pv.verify(kernels.Spectrum(2) + kernels.Shifted(shifts={1: "1/4"}), length=9).explain()
    trusted = text.partition("Taken on trust")[2]
    assert all(
        words in trusted for words in ("inner product", "rounding errors", "computes the formula")
    )


def test_a_reason_uses_no_name_of_ours():
    kernel = kernels.WeightedDegree(2, [1, 1], shifts={1: "7/5"})
    verdict = pv.verify(kernel, length=2, alphabet="ACG")
    assert (
        verdict.reason
        == "over ACG, the shift weights are too large for patterns that span 1 position"
    )


def test_three_small_letters_are_not_taken_for_dna():
    assert pv.verify(kernels.Spectrum(2), alphabet=list("dna")).covers.endswith(
        "the letters 'd', 'n', 'a'"
    )
