from collections import Counter

from psdverify.datasets import load_splice


def test_splice_has_the_published_shape_and_its_credit():
    splice = load_splice()
    assert Counter(splice.labels.tolist()) == {"EI": 767, "IE": 768, "N": 1655}
    assert Counter(map(len, splice.sequences)) == {60: 3190}
    assert "Towell" in splice.credit
    assert "CC BY 4.0" in splice.credit


def test_splice_holds_the_records_of_an_independent_copy(real_data):
    lines = (real_data / "splice.fasta").read_text().splitlines()
    labels = [header.rpartition("=")[2] for header in lines[::2]]
    splice = load_splice()
    ours = Counter(zip(splice.sequences, splice.labels.tolist(), strict=True))
    assert ours == Counter(zip(lines[1::2], labels, strict=True))
