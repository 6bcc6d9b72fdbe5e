"""Reading graphs: TU data sets and GraphML."""

from __future__ import annotations

import errno
import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from psdverify.files import PathLike
from psdverify.io.tables import Row, read_rows

_TU_FILE = re.compile(
    r"(.+)_(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt(?:\.gz)?", re.I
)
_GRAPHML_FILE = re.compile(r".*\.(graphml|xml)(\.gz)?", re.I)
_BOOLEANS = {"true": "true", "1": "true", "false": "false", "0": "false"}
_IN_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
_GRAPHML_ROOT = b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'


def read_graphs(path: PathLike) -> list[Any]:
    """NetworkX graphs from a TU data set (its folder or one of its files) or from GraphML.

    GraphML is one file, which may hold several graphs, or a folder, read in the natural order of
    its file names. TU labels become the attribute ``"label"`` of vertices, edges and graphs.
    """
    path = Path(path)
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    if not path.is_dir():
        named = _TU_FILE.fullmatch(path.name)
        return _read_tu(path.parent, named[1]) if named else _read_graphml(path)
    files = _files(path)
    names = sorted({named[1] for file in files if (named := _TU_FILE.fullmatch(file.name))})
    if len(names) > 1:
        raise ValueError(f"{path} holds the data sets {', '.join(names)}: name a file of one")
    if names:
        return _read_tu(path, names[0])
    if not (files := [file for file in files if _GRAPHML_FILE.fullmatch(file.name)]):
        raise ValueError(f"{path} holds no TU data set (NAME_A.txt) and no .graphml files")
    return [graph for file in files for graph in _read_graphml(file)]


def _files(folder: Path) -> list[Path]:
    """The visible files, with g2 before g10."""
    files = sorted(f for f in folder.iterdir() if f.is_file() and not f.name.startswith("."))
    return sorted(files, key=lambda f: re.sub(r"\d+", lambda n: n[0].zfill(20), f.name.lower()))


def _read_graphml(path: Path) -> list[Any]:
    import networkx as nx

    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
        root = fromstring(data.replace(b"<graphml>", _GRAPHML_ROOT, 1))
        for element in root.findall(_IN_GRAPHML + "graph"):
            _make_plain(element)
        # ``read_graphml`` would drop every graph but the first.
        reader = nx.GraphMLReader(force_multigraph=True)
        graphs = list(reader(string=tostring(root)))
        keys, defaults = reader.find_graphml_keys(root)
    except (ParseError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(
            f"{path} is neither GraphML ({error}) nor named like a TU file, NAME_A.txt"
        ) from None
    except (nx.NetworkXError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is not valid GraphML: {error}") from None
    if not graphs:
        raise ValueError(f"{path} holds no <graph> in the GraphML namespace")
    for place, graph in enumerate(graphs):
        del graph.graph["node_default"], graph.graph["edge_default"]  # Recorded, but not applied.
        whole = [(graph.graph,)]
        parts = {"graph": whole, "node": graph.nodes(data=True), "edge": graph.edges(data=True)}
        for key, default in defaults.items():
            for kind, items in parts.items():
                for *_, attributes in items if keys[key]["for"] in (kind, "all", None) else ():
                    attributes.setdefault(keys[key]["name"], default)
        if not any(number for *_, number in graph.edges(keys=True)):
            graphs[place] = (nx.DiGraph if graph.is_directed() else nx.Graph)(graph)
    return graphs


def _make_plain(graph: Element) -> None:
    """Respell or refuse what NetworkX would misread in silence."""
    if graph.find(f".//{_IN_GRAPHML}graph") is not None:
        raise ValueError("a nested <graph> is not supported, so flatten or ungroup it")
    if graph.get("edgedefault", "directed") not in ("directed", "undirected"):
        raise ValueError('edgedefault must be "directed" or "undirected"')
    nodes: set[str] = set()
    for node in graph.findall(_IN_GRAPHML + "node"):
        if (name := node.get("id")) is None or name in nodes:
            raise ValueError(f"<node> number {len(nodes) + 1} needs an id of its own")
        nodes.add(name)
    parallel: Counter[Any] = Counter()
    for place, edge in enumerate(graph.findall(_IN_GRAPHML + "edge"), 1):
        if not nodes.issuperset(ends := (edge.get("source"), edge.get("target"))):
            raise ValueError(f"<edge> number {place} must join two ids of nodes, not {ends!r:.60}")
        if (directed := edge.get("directed")) is not None:
            if directed not in _BOOLEANS:
                raise ValueError(f'<edge> number {place} must have directed="true" or "false"')
            edge.set("directed", _BOOLEANS[directed])
        # NetworkX merges parallel edges whose ids it takes for equal, so they are counted instead.
        pair = ends if graph.get("edgedefault") == "directed" else frozenset(ends)
        edge.set("id", str(parallel[pair]))
        parallel[pair] += 1


def _read_tu(folder: Path, name: str) -> list[Any]:
    import networkx as nx

    files = {
        named[2].lower(): file
        for file in _files(folder)
        if (named := _TU_FILE.fullmatch(file.name)) and named[1] == name
    }
    for part in ("A", "graph_indicator"):
        if part.lower() not in files:
            raise ValueError(f"the TU data set in {folder} lacks {name}_{part}.txt")
    owners = [owner for _, (owner,) in _numbers(files["graph_indicator"], 1)]
    if (count := max(owners)) > 2 * len(owners) + 1000:
        raise ValueError(f"{files['graph_indicator']} must number graphs 1, 2, ..., not {count}")
    rows = _edges(files["a"], owners)
    edges: dict[tuple[int, int], dict[str, Any]] = {}
    for (tail, head), data in zip(rows, _attributes(files, "edge", len(rows)), strict=True):
        if _differ(edges.setdefault((tail, head), data), data):
            raise ValueError(
                f"{files['a']} repeats the edge {tail + 1}, {head + 1} with other labels or "
                "attributes: keep one, or save parallel edges as GraphML"
            )
    # A data set lists an undirected edge alike in both directions.
    directed = any(_differ(edges.get(edge[::-1]), data) for edge, data in edges.items())
    kind = nx.DiGraph if directed else nx.Graph
    graphs = [kind(**data) for data in _attributes(files, "graph", count)]
    places = []
    for owner, data in zip(owners, _attributes(files, "node", len(owners)), strict=True):
        places.append(len(graphs[owner - 1]))
        graphs[owner - 1].add_node(places[-1], **data)
    for (tail, head), data in edges.items():
        graphs[owners[tail] - 1].add_edge(places[tail], places[head], **data)
    return graphs


def _differ(left: Any, right: Any) -> bool:
    return bool(left != right) and repr(left) != repr(right)  # NaN marks a missing attribute.


def _edges(path: Path, owners: list[int]) -> list[tuple[int, int]]:
    edges = []
    for line, (tail, head) in _numbers(path, 2):
        if max(tail, head) > len(owners):
            raise ValueError(
                f"{path}, line {line}: there is no vertex {max(tail, head)}, "
                f"as the graph indicator lists {len(owners)}"
            )
        if owners[tail - 1] != owners[head - 1]:
            raise ValueError(f"{path}, line {line}: {tail} and {head} lie in different graphs")
        edges.append((tail - 1, head - 1))
    return edges


def _numbers(path: Path, width: int) -> list[tuple[int, list[int]]]:
    """Each line's number, and the ``width`` positive integers on it."""
    rows = [(row.line, _cells(path, row, _whole)) for row in read_rows(path)]
    if not rows:
        raise ValueError(f"{path} is empty: save or fetch it again")
    for line, numbers in rows:
        if len(numbers) != width or min(numbers) < 1:
            wanted = "a graph's number" if width == 1 else "two vertex numbers"
            raise ValueError(f"{path}, line {line}: expected {wanted}, counted from 1")
    return rows


def _attributes(files: dict[str, Path], kind: str, count: int) -> list[dict[str, Any]]:
    """The optional ``label`` and ``attributes`` of each graph, node or edge."""
    items: list[dict[str, Any]] = [{} for _ in range(count)]
    for part, key, read in (("labels", "label", _label), ("attributes", "attributes", float)):
        if path := files.get(f"{kind}_{part}"):
            if len(rows := read_rows(path)) != count:
                raise ValueError(f"{path} has {len(rows)} rows for {count} {kind}s: give one each")
            for item, row in zip(items, rows, strict=True):
                values = tuple(_cells(path, row, read))
                item[key] = values[0] if key == "label" and len(values) == 1 else values
    return items


def _whole(cell: str) -> int:
    if not (number := float(cell)).is_integer():  # ``numpy.savetxt`` writes 1 as 1.000e+00.
        raise ValueError(cell)
    return int(number)


def _label(cell: str) -> int | float | str:
    if re.fullmatch(r"[-+]?\d+", cell):
        return int(cell)
    if not re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", cell):
        return cell
    return int(number) if (number := float(cell)).is_integer() else number


def _cells(path: Path, row: Row, read: Callable[[str], Any]) -> list[Any]:
    cells = row.cells
    while not cells[-1]:  # A spreadsheet pads rows with separators.
        cells.pop()
    try:
        return [read(cell.replace("−", "-")) for cell in cells]
    except ValueError:
        raise ValueError(
            f"{path}, line {row.line}: expected {'whole ' * (read is _whole)}numbers, not "
            f"{', '.join(cells)!r:.40}; TU files have no title or header"
        ) from None
