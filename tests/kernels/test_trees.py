from io import StringIO

import pytest
from Bio import Phylo
from Bio.Phylo.BaseTree import Clade
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import Tree

from psdverify.kernels import SubsetTree, tree_tag
from psdverify.kernels.trees.forest import read_forest
from tests.kernels.tree_strategies import brackets, chain, trees
from tests.oracles import trees as oracle


def as_nltk(tree):
    return Tree(tree[0], [as_nltk(child) if child[1] else child[0] for child in tree[1]])


def as_clade(tree):
    return Clade(name=tree[0], clades=list(map(as_clade, tree[1])))


def unordered(tree):
    return tree[0], sorted(map(unordered, tree[1]))


@given(trees(["a", "b", "né", "1,000"]))
def test_every_spelling_gives_one_tag(tree):
    tag = tree_tag(brackets(tree))
    assert oracle.parse(tag) == tree
    assert tree_tag(tag) == tree_tag(as_nltk(tree)) == tree_tag(as_clade(tree)) == tag


def test_the_slides_spelling():
    assert tree_tag("(A (B C D) E)") == tree_tag("(A(B(C)(D))(E))") == "(A(B(C)(D))(E))"
    assert tree_tag("(A E (B D C))", ordered=False) == "(A(B(C)(D))(E))"


@given(trees(), st.randoms())
def test_the_sorted_tag_forgets_order_and_nothing_else(tree, random):
    def shuffled(tree):
        return tree[0], random.sample(list(map(shuffled, tree[1])), len(tree[1]))

    tag = tree_tag(brackets(tree), ordered=False)
    assert tree_tag(brackets(shuffled(tree)), ordered=False) == tag
    assert unordered(oracle.parse(tag)) == unordered(tree)


@given(st.lists(trees(), min_size=1, max_size=4))
def test_classes_are_the_complete_subtrees(sample):
    parts = [part for tree in sample for part, _ in oracle.subtrees(tree)]
    classes = read_forest(list(map(brackets, sample))).classes().tolist()
    assert len(set(parts)) == len(set(classes)) == len(set(zip(parts, classes, strict=True)))


@settings(max_examples=400)
@given(st.lists(st.sampled_from(["(", "(", ")", ")", " ", "a", "\\", "\n"]), max_size=9))
def test_reads_what_nltk_reads(pieces):
    text = f"({''.join(pieces)})"
    if "\\" in text and len(Tree.fromstring(r"(a \(\))")[0]) != 4:
        return  # An NLTK from before escapes.
    try:
        expected = tree_tag(Tree.fromstring(text))
    except ValueError:
        with pytest.raises(ValueError, match=r"record 2 \(X\[1\]\)"):
            read_forest(["(a b)", text, "(c d)"])
    else:
        assert tree_tag(text) == tree_tag(expected) == expected


def test_labels_of_objects_may_hold_blanks_and_brackets():
    X = [
        Tree("a", ["b c"]),
        Tree("a", ["b", "c"]),
        Tree("a", ["(", ")"]),
        Tree("a", [Tree("", [])]),
    ]
    assert SubsetTree()(X).tolist() == [[float(i == j) for j in range(4)] for i in range(4)]
    assert len(set(map(tree_tag, X))) == 4


def test_a_biopython_tree_keeps_names_only():
    tree = Phylo.read(StringIO("((A:1,'B c':2)95:1,D)root;"), "newick")
    assert tree_tag(tree) == "(root((A)(B_c))(D))"


def test_5000_deep_in_every_form():
    tree, clade = Tree("a", []), Clade(name="a")
    for _ in range(4999):
        tree, clade = Tree("a", [tree]), Clade(name="a", clades=[clade])
    for form in (chain(5000), tree, clade):
        assert tree_tag(form) == tree_tag(form, ordered=False) == "(a" * 5000 + ")" * 5000


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (" ", "is empty"),
        ("(a (b c)", "lacks 1 closing bracket"),
        ("(", "lacks 1 closing bracket"),
        ("(a b))", "never opened"),
        (")", "never opened"),
        ("(A(B(C)(D)))(E)", "not one tree"),
        ("two words", "not one tree"),
        ("((a,b),c);", "Newick"),
        (["a", "b"], "must be a tree"),
        (None, "must be a tree"),
    ],
)
def test_a_malformed_tree_is_named(tree, message):
    with pytest.raises((ValueError, TypeError), match=rf"record 2 \(Y\[1\]\).*{message}"):
        SubsetTree()(["(a b)"], ["(a b)", tree, "(c d)"])


def test_a_cycle_is_refused_and_a_shared_subtree_is_not():
    shared = Tree("b", ["c"])
    tree = Tree("a", [shared, shared])
    assert tree_tag(tree) == "(a(b(c))(b(c)))"
    shared.append(tree)
    with pytest.raises(ValueError, match="contains itself"):
        tree_tag(tree)


@pytest.mark.parametrize(
    "text",
    [
        "(human,(chimp,gorilla))",
        "((a, b), c)",
        "(a:1 , 'b c':2)",
        "((a,b)x,(c,d)y)",
        "(Homo sapiens,Pan troglodytes)",
        "((Homo sapiens:0.1, Pan:0.2) great apes, Mus)",
    ],
)
def test_newick_without_its_semicolon_is_refused(text):
    with pytest.raises(ValueError, match="Newick"):
        SubsetTree()([text])


@pytest.mark.parametrize(
    "text", ["(, ,)", "(PUNCT ,)", "(CD 1,000)", "(1,000 (a b))", "(NP a , b)", "(S (, ,) (N a))"]
)
def test_commas_in_brackets_are_words(text):
    assert tree_tag(text) == tree_tag(tree_tag(text)) == tree_tag(Tree.fromstring(text))


def test_a_no_break_space_does_not_split_a_word():
    assert tree_tag("(NP\xa0(CD 10\xa0000))") == "(NP(CD(10\xa0000)))"
