import gzip

import networkx as nx
import numpy as np
import pytest

from psdverify.io import read_graphs

TOY = {
    "A": "1, 2\n2, 1\n4, 5\n5, 4\n5, 5\n",
    "graph_indicator": "1\n1\n2\n3\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "7\n8\n7\n8\n8\n",
    "edge_labels": "0\n0\n1\n1\n2\n",
    "node_attributes": "0.5, 1\n" * 5,
}
GRAPHML = """<graphml>
<key id="l" for="node" attr.name="label" attr.type="string"><default>C</default></key>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
<graph edgedefault="undirected">
<node id="a"/><node id="b"><data key="l">Ö</data></node><edge source="a" target="b"/>
</graph>
<graph edgedefault="directed"><node id="a"/></graph>
</graphml>"""


def write_tu(folder, **changes):
    for part, text in (TOY | changes).items():
        if text is not None:
            (folder / f"my_set_{part}.txt").write_bytes(text.encode())
    return folder


def described(graphs):
    return [(type(g), g.graph, dict(g.nodes(data=True)), list(g.edges(data=True))) for g in graphs]


def test_a_tu_set_from_its_folder_or_any_of_its_files(tmp_path):
    graphs = read_graphs(write_tu(tmp_path))
    assert [graph.graph["label"] for graph in graphs] == [1, -1, 1]
    assert [dict(g.nodes(data="label")) for g in graphs] == [{0: 7, 1: 8}, {0: 7}, {0: 8, 1: 8}]
    assert list(graphs[2].edges(data="label")) == [(0, 1, 1), (1, 1, 2)]
    assert graphs[1].nodes[0]["attributes"] == (0.5, 1)
    assert not graphs[0].is_directed()
    for file in tmp_path.iterdir():
        assert described(read_graphs(file)) == described(graphs)


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_tu_files_as_people_save_them(tmp_path, separator):
    clean = described(read_graphs(write_tu(tmp_path)))
    saved = "\ufeff" + TOY["A"].replace(", ", separator).replace("\n", "\r\n\r\n")
    assert described(read_graphs(write_tu(tmp_path, A=saved))) == clean


def test_tu_files_as_numpy_saves_them(tmp_path):
    clean = described(read_graphs(write_tu(tmp_path)))
    for file in tmp_path.iterdir():
        np.savetxt(file, np.loadtxt(file, delimiter=","))
    assert repr(described(read_graphs(tmp_path))) == repr(clean)


def test_an_edge_without_its_reverse_makes_the_set_directed(tmp_path):
    graphs = read_graphs(write_tu(tmp_path, A="2, 1\n", edge_labels=None))
    assert all(graph.is_directed() for graph in graphs)
    assert list(graphs[0].edges) == [(1, 0)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "lacks my_set_A.txt"),
        ({"A": "1, 2\n0, 1\n"}, "line 2: expected two vertex numbers, counted from 1"),
        ({"A": "from, to\n1, 2\n"}, "line 1: .* no title or header"),
        ({"A": ""}, "is empty"),
        ({"A": "1.5, 2"}, "whole numbers"),
        ({"A": "1, 9\n"}, "no vertex 9"),
        ({"A": "1, 3\n"}, "different graphs"),
        ({"graph_indicator": ""}, "is empty"),
        ({"graph_indicator": "1\n1\n2\n3\n99999999999\n"}, "must number graphs"),
        ({"node_labels": "1\n"}, "1 rows for 5 nodes"),
    ],
)
def test_a_broken_tu_set_names_its_fault(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        read_graphs(write_tu(tmp_path, **changes))


def test_graphml_gives_every_graph_and_applies_defaults(tmp_path):
    path = tmp_path / "two.graphml.gz"
    path.write_bytes(gzip.compress(GRAPHML.encode()))
    first, second = read_graphs(path)
    assert dict(first.nodes(data="label")) == {"a": "C", "b": "Ö"}
    assert first.edges["a", "b"]["weight"] == 2
    assert second.is_directed()


def test_a_graphml_folder_is_read_in_natural_order(tmp_path):
    for size in (10, 2, 0):
        nx.write_graphml(nx.Graph(nx.path_graph(size), label=size), tmp_path / f"g{size}.GraphML")
    (tmp_path / "._g2.graphml").write_text("left by a file manager")
    assert [(len(g), g.graph["label"]) for g in read_graphs(tmp_path)] == [(0, 0), (2, 2), (10, 10)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRAPHML[:-20], "neither GraphML .*line"),
        (GRAPHML.replace('key="l"', 'key="x"'), "not valid GraphML"),
        ("<html/>", "holds no <graph>"),
    ],
)
def test_broken_graphml_names_its_fault(tmp_path, text, message):
    (tmp_path / "g.graphml").write_text(text, "utf-8")
    with pytest.raises(ValueError, match=message):
        read_graphs(tmp_path)


def test_a_path_without_graphs(tmp_path):
    with pytest.raises(ValueError, match="holds no TU data set"):
        read_graphs(tmp_path)
    with pytest.raises(FileNotFoundError):
        read_graphs(tmp_path / "absent")


def test_mutag(real_data):
    graphs = read_graphs(real_data / "MUTAG")
    assert (len(graphs), sum(map(len, graphs)), sum(g.size() for g in graphs)) == (188, 3371, 3721)
    assert sum(graph.graph["label"] == 1 for graph in graphs) == 125


def read_graphml(folder, body, keys=""):
    nodes = '<node id="a"/><node id="b"/>'
    (folder / "g.xml").write_text(f"<graphml>{keys}<graph>{nodes}{body}</graph></graphml>")
    return read_graphs(folder)[0]


def edge(attributes="", data=""):
    return f'<edge source="a" target="b" {attributes}>{data}</edge>'


@pytest.mark.parametrize("scope", ["", 'for="all"'])
def test_a_graphml_default_for_everything(tmp_path, scope):
    key = f'<key id="w" {scope} attr.name="weight" attr.type="int"><default>3</default></key>'
    assert list(read_graphml(tmp_path, edge(), key).edges(data="weight")) == [("a", "b", 3)]


def test_parallel_graphml_edges_stay_apart(tmp_path):
    key = '<key id="k" for="edge" attr.name="key" attr.type="int"/>'
    body = edge() + edge('id="0"') + edge('id="1"') + edge('id="01"')
    body += 2 * edge(data='<data key="k">7</data>') + '<edge source="b" target="a"/>'
    assert read_graphml(tmp_path, body, key).size() == 7


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<node id="c"><graph><node id="d"/></graph></node>', "nested"),
        ("<node/>", "id of its own"),
        ('<node id="a"/>', "id of its own"),
        ('<edge source="a"/>', "must join"),
        (edge('directed="1"'), "directed=true edge"),
        (edge('directed="yes"'), "must have directed"),
    ],
)
def test_graphml_that_would_lose_data_is_refused(tmp_path, body, message):
    with pytest.raises(ValueError, match=message):
        read_graphml(tmp_path, body)


def test_tu_edges_keep_every_label(tmp_path):
    graph = read_graphs(write_tu(tmp_path, edge_labels="0\n9\n1\n1\n2\n"))[0]
    assert list(graph.edges(data="label")) == [(0, 1, 0), (1, 0, 9)]
    assert read_graphs(write_tu(tmp_path, A="1,2\n1,2\n", edge_labels="0\n0\n"))[0].size() == 1
    with pytest.raises(ValueError, match="repeats the edge 1, 2"):
        read_graphs(write_tu(tmp_path, A="1,2\n1,2\n", edge_labels="0\n1\n"))
