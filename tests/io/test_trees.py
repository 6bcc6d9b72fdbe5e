import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psdverify.io import read_trees
from psdverify.kernels import tree_tag
from tests.kernels.tree_strategies import chain, trees
from tests.oracles.trees import parse

TAGS = ["(S(NP(cats))(VP(purr)))", "(S(NP(dogs))(,(,)))"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")

    def read(text, format=None, name="trees.txt"):
        (folder / name).write_bytes(text.encode())
        return [tree_tag(tree) for tree in read_trees(folder / name, format)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "(S (NP cats) (VP purr))\n(S (NP dogs) (, ,))",
        "\ufeff# two trees;\r\n\r\n  (S (NP cats) (VP purr))\t\r\n\r\n(S (NP dogs) (, ,))\r\n",
        "(S\n  (NP cats)\n\n  (VP purr)\n)\n(S (NP dogs)\n   (, ,))\n",
        "(S\n(NP cats)\n(VP purr))\n(S\n(NP dogs)\n(, ,))\n",
        "*x* banner *x*\n( (S (NP cats)\n    (VP purr) ))\n((S (NP dogs) (, ,)))\n",
        "\n".join(TAGS),
    ],
)
def test_bracketed_layouts(read, text):
    assert read(text) == TAGS


def test_an_unnamed_root_with_several_children_stays(read):
    assert read("( (a b) (c d))") == ["((a(b))(c(d)))"]


@pytest.mark.parametrize(
    "text",
    [
        "((A,B_b),C)r;\n(D,E);\n",
        "((A,B_b),C)r; (D,E)",
        "[&R] ((A:0.1, 'B b':1.)95:1e-3[a;(note],\r\n  C: 2)r:0;\r\n\r\n(D,E); [end]",
        "((A,B_b)95.2/100:0.1,C)r;\n\ufeff(D,E)80/0.9/99;\n",
        "# two trees\n((A,B_b),C)r;\n(D,E);\n",
    ],
)
def test_newick_layouts(read, text):
    assert read(text) == ["(r((A)(B_b))(C))", "((D)(E))"]


def test_quoted_newick_names(read):
    assert read("('it''s','a (b), c;');") == [r"((it's)(a_\(b\),_c;))"]


@given(trees(["", "a", "b"]))
def test_newick_keeps_the_tree(read, tree):
    def newick(tree):
        return f"({','.join(map(newick, tree[1]))}){tree[0]}" if tree[1] else tree[0] or "''"

    assert parse(read(newick(tree) + ";")[0]) == tree


def test_the_format_or_the_suffix_settles_a_doubt(read):
    assert read("(a)") == read("(a)", "Brackets", "a.nwk") == ["(a)"]
    assert read("(a)", "newick") == read("(a)", name="a.NWK") == ["((a))"]
    assert read("a;\n(b);;", "newick") == [*read("a;"), "((b))"] == ["(a)", "((b))"]
    with pytest.raises(ValueError, match="format must be"):
        read("(a)", "xml")


def test_gzip(tmp_path):
    (path := tmp_path / "trees.nwk.gz").write_bytes(gzip.compress(b"(a)"))
    assert read_trees(path) == ["((a))"]


def test_5000_deep(read):
    expected = ["(a" * 5000 + ")" * 5000]
    assert read(chain(5000)) == read("(" * 4999 + "a" + ")a" * 4999 + ";") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a b)\n(a (b c)\n(a b)\n(a b))\n", "line 2: the tree lacks 1 closing"),
        ("(a b)\n\n(a\n  (b c)\n", "line 3: the tree lacks 1 closing"),
        ("(a b)\n(a\n  (b c)))\n", "line 2: the tree closes a bracket"),
        ("(a b)\n(A(B(C)(D)))(E)\n", "line 2: the tree is not one tree"),
        ("(a b)\nnews\t(a b)\n", "line 2: 'news' is outside"),
        ("(a,b);\n((a,b),c;\n(a,b);", "line 2: the Newick tree lacks 1 closing"),
        ("(a,b);\n(a,b));", r"line 2: '\)' cannot"),
        ("(a,b)\n(c,d)\n", "line 1: the Newick tree lacks its semicolon"),
        ("(a,b);\n(a,\nHomo sapiens);", "line 3: 'sapiens'.*quotes"),
        ("(a,b);\n(a:x,b);", "line 2.*branch length"),
        ("(a,b);\n('a,b);", "line 2.*quoted name"),
        ("(Homo sapiens,Pan troglodytes)", "line 1: 'sapiens'.*quotes"),
        ("Trees;\n(a,b);", "line 1: 'Trees' may be a title"),
        ("#NEXUS\nbegin trees;", "NEXUS"),
        ("\n# nothing\n", "holds no tree"),
    ],
)
def test_a_malformed_tree_names_its_line(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@settings(max_examples=300)
@given(
    st.text("((())),,;:'[]\\# \nab1²", max_size=14), st.sampled_from([None, "newick", "brackets"])
)
def test_any_text_gives_trees_or_a_clear_error(read, text, format):
    try:
        assert read(text, format)
    except ValueError as error:
        assert re.search(r"trees\.txt(, line \d+: | holds no tree)", str(error))


def test_gum(real_data):
    path = real_data / "gum_trees.ptb"
    assert read_trees(path) == path.read_text(encoding="utf-8").splitlines()


def test_newick_names_that_look_like_something_else(read):
    assert read("('''a',b);") == ["(('a)(b))"]
    assert read("(((a)1_2)nan,(1)1e-3)Infinity;") == ["(Infinity(nan(1_2(a)))((1)))"]


@pytest.mark.parametrize("name", ["a.ptb", "a.txt"])
def test_a_comma_in_a_first_label_is_not_newick(read, name):
    assert read("(1,000(a)(b))\n(c(d))", name=name) == ["(1,000(a)(b))", "(c(d))"]
