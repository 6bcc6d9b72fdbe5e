"""Small graphs of every kind, and the matrices that peers computed."""

import json
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
from hypothesis import strategies as st

KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


@st.composite
def graphs(draw, kinds=KINDS, max_size=4):
    graph = draw(st.sampled_from(kinds))()
    size = draw(st.integers(0, max_size))
    for vertex in draw(st.permutations(range(size))):
        graph.add_node(vertex, label=draw(st.sampled_from(["a", 1])))
    for _ in range(draw(st.integers(0, 2 * size))):
        ends = [draw(st.integers(0, size - 1)) for _ in range(2)]
        weight = draw(st.sampled_from([{}, {}, {"weight": 2}, {"weight": Fraction(1, 3)}]))
        graph.add_edge(*ends, bond=draw(st.integers(0, 1)), **weight)
    return graph


def random_graphs(count, size, density, directed=False, labels=2, seed=0):
    random = np.random.default_rng(seed)
    drawn = [
        nx.gnp_random_graph(size + index % 3, density, seed + index, directed)
        for index in range(count)
    ]
    for graph in drawn:
        nx.set_node_attributes(graph, {v: int(random.integers(labels)) for v in graph}, "label")
    return drawn


def peer_cases(kernel):
    cases = json.loads((Path(__file__).parents[1] / "cases" / "peers.json").read_text("utf-8"))
    return [case for case in cases if case["kernel"] == kernel]


def peer_graph(record):
    graph = nx.from_numpy_array(np.array(record["adjacency"]))
    nx.set_node_attributes(graph, dict(enumerate(record.get("labels", []))), "label")
    return graph
