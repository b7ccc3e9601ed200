"""Race the distance index against other programs, on one thread.

Peers are optional: give the paths of those that you have built. Highway cover's query
program must time itself, and print `query seconds:` and the total.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import igraph
import networkit
import numpy as np
from numpy.typing import NDArray

from racing import Table, argument_parser, timed

Edges = NDArray[np.int64]
Figures = dict[str, float]

HIGHWAY_LANDMARKS = 20
# The task, the peer, the scale of the unit, and the names of our figure and of theirs.
COMPARISONS = [
    ("1,024 sources, s", "igraph", 1024, "source", "igraph"),
    ("1,024 sources, s", "NetworKit", 1024, "source", "networkit"),
    ("1,024 sources, s", "a plain queue", 1024, "source", "queue"),
    ("build, s", "Cluster-BFS", 1, "build", "cluster_build"),
    ("size, MB", "Cluster-BFS", 1e-6, "bytes", "cluster_bytes"),
    ("error, %", "Cluster-BFS", 100, "error", "cluster_error"),
    ("upper bound, ns", "Cluster-BFS", 1e9, "bound", "cluster_bound"),
    ("both bounds in a batch, ns", "Cluster-BFS", 1e9, "bounds_batch", "cluster_bound"),
    ("exact, ns", "bidirectional BFS", 1e9, "exact", "bidirectional"),
    ("exact in a batch, ns", "bidirectional BFS", 1e9, "exact_batch", "bidirectional"),
    ("exact, ns", "highway cover", 1e9, "exact", "highway"),
    ("exact, ns", "pruned labelling", 1e9, "exact", "pruned"),
    ("build, s", "pruned labelling", 1, "build", "pruned_build"),
]


def run(*command: object, text: str = "", check: bool = True) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, capture_output=True, text=True, check=check).stdout


def figure(pattern: str, output: str) -> float:
    found = re.search(pattern + r"\s*([0-9.e+-]+)", output)
    if not found:
        raise SystemExit(f"expected {pattern!r} in:\n{output}")
    return float(found[1])


def number_edges(graphsieve: str, path: str) -> Edges:
    """The edges, with nodes numbered as they first appear, which highway cover assumes."""
    lines = run(graphsieve, "convert", path, "-o", "-", "--to", "pace").partition("\n")[2]
    ends = np.array(lines.split(), dtype=np.int64)
    _, first, inverse = np.unique(ends, return_index=True, return_inverse=True)
    edges: Edges = np.argsort(np.argsort(first))[inverse].reshape(-1, 2)
    return edges


def libraries(edges: Edges) -> Figures:
    """Seconds for each source, from a sample of the 1,024."""
    nodes = int(edges.max()) + 1
    sources = [at * 7919 % nodes for at in range(max(4, min(64, 10**7 // len(edges))))]
    theirs = igraph.Graph(n=nodes, edges=edges)
    networkit.setNumberOfThreads(1)
    kit = networkit.Graph(nodes)
    kit.addEdges(tuple(np.ascontiguousarray(edges.T, dtype=np.uint64)))
    return {
        "igraph": timed(lambda: theirs.distances(sources)).seconds / len(sources),
        "networkit": timed(networkit.distance.SPSP(kit, sources).run).seconds / len(sources),
    }


def cluster_bfs(program: str, edges: Edges, pairs: Path) -> Figures:
    arcs = np.concatenate([edges, edges[:, ::-1]])
    arcs = arcs[np.argsort(arcs[:, 0] << 32 | arcs[:, 1])]
    offsets = np.concatenate([[0], np.cumsum(np.bincount(arcs[:, 0]))])
    head = [len(offsets) - 1, len(arcs), 24 + 8 * len(offsets) + 4 * len(arcs)]
    binary = pairs.with_name("graph.bin")
    words = np.concatenate([head, offsets]).astype("<u8")
    binary.write_bytes(words.tobytes() + arcs[:, 1].astype("<u4").tobytes())
    output = run(program, binary, "-k", 1024, "-t", 0, "-v", pairs)
    return {
        "cluster_build": figure("Construct:", output),
        "cluster_bytes": 17 * figure("select", output) * (len(offsets) - 1),
        "cluster_error": figure("distortion:", output),
        "cluster_bound": figure("queries:", output) / figure("query time for", output),
    }


def highway_cover(build: str, query: str, graph: Path, pairs: Path) -> Figures:
    index = pairs.with_name("highway")
    # The builder's exit status is always 1.
    run(build, graph, HIGHWAY_LANDMARKS, index, check=False)
    rows = np.loadtxt(pairs, dtype=np.int64, skiprows=1)
    text = "".join(f"{u} {v}\n" for u, v, _ in rows.tolist())
    output = run(query, graph, HIGHWAY_LANDMARKS, index, text=text)
    return {"highway": figure("query seconds:", output) / len(rows)}


def pruned_labelling(program: str, graph: Path) -> Figures:
    output = run(program, graph)
    return {
        "pruned_build": figure("indexing time:", output),
        "pruned": figure("average query time:", output) / 1e6,
    }


def race(args: argparse.Namespace, path: str, folder: Path) -> Figures:
    edges = number_edges(args.graphsieve, path)
    graph, pairs = folder / "graph.txt", folder / "pairs.txt"
    graph.write_text("".join(f"{u} {v}\n" for u, v in edges.tolist()))
    figures: Figures = json.loads(run(args.timings, graph, pairs)) | libraries(edges)
    if args.cluster_bfs:
        figures |= cluster_bfs(args.cluster_bfs, edges, pairs)
    if args.highway_cover:
        build, query = args.highway_cover
        figures |= highway_cover(build, query, graph, pairs)
    if args.pruned_labelling:
        figures |= pruned_labelling(args.pruned_labelling, graph)
    return figures


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--timings", default="target/release/examples/landmark_timings")
    parser.add_argument("--cluster-bfs", help="a sequential ADO_cluster, with 64-bit labels")
    parser.add_argument("--highway-cover", nargs=2, metavar=("CONSTRUCT", "QUERY"))
    parser.add_argument("--pruned-labelling", help="its benchmark program")
    args = parser.parse_args()
    table = Table("Graph", "Task", "Peer", "graphsieve", "Theirs", "Ratio")
    for path in args.files:
        with tempfile.TemporaryDirectory() as folder:
            figures = race(args, path, Path(folder))
        for task, peer, scale, ours, theirs in COMPARISONS:
            if theirs in figures:
                both = figures[theirs], max(figures[ours], 1e-12)
                ratio = table.ratio(f"{task}, {peer}", max(both[0], 1e-12), both[1])
                table.row(Path(path).name, task, peer, scale * both[1], scale * both[0], ratio)
    table.finish()


if __name__ == "__main__":
    main()
