"""Random trees, and the ways of writing one."""

from hypothesis import strategies as st


def trees(labels="ab", max_leaves=8):
    label = st.sampled_from(labels)
    return st.recursive(
        st.tuples(label, st.just(())),
        lambda inner: st.tuples(label, st.lists(inner, min_size=1, max_size=3).map(tuple)),
        max_leaves=max_leaves,
    )


def brackets(tree):
    """With bare words for leaves."""
    label, children = tree
    return f"({label} {' '.join(map(brackets, children))})" if children else label


def chain(depth, label="a"):
    return f"({label} " * depth + ")" * depth


def bushy(depth):
    return "a" if depth == 0 else "(a {0} {0})".format(bushy(depth - 1))
