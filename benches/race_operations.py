"""Time every operation through the library, petgraph and the command, beside igraph.

The graphs are generated, with power-law degrees: a tiny one, a large one, and ten times that.
All runs use one thread. Build first: cargo build --release && cargo bench --no-run
"""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import igraph

import racing

MEAN_DEGREE = 8

# The command line that does each operation, from reading its input to printing its answer.
COMMANDS = {
    "Heat map as PNG": "image graph.txt -o map.png",
    "Write edge list": "convert graph.txt -o copy.txt",
    "Write DIMACS": "convert graph.txt -o copy.clq",
    "Write Matrix Market": "convert graph.txt -o copy.mtx",
    "Write METIS": "convert graph.txt -o copy.graph",
    "Write PACE": "convert graph.txt -o copy.gr",
    "Write sparse6": "convert graph.txt -o copy.s6",
    "Read edge list": "info graph.txt",
    "Read edge list with names": "info graph.tsv",
    "Read edge list, gzip": "info graph.txt.gz",
    "Read DIMACS": "info graph.clq",
    "Read Matrix Market": "info graph.mtx",
    "Read METIS": "info graph.graph",
    "Read PACE": "info graph.gr",
    "Read sparse6": "info graph.s6",
    "Read Pajek": "info graph.net",
    "Read GML": "info graph.gml",
    "Read GraphML": "info graph.graphml",
    "G(n, m)": "generate gnm -n {n} -m {m} -o copy.txt",
    "One maximum clique": "cliques graph.txt --one",
    "All maximum cliques": "cliques graph.txt",
    "Count maximal cliques": "cliques graph.txt --maximal --count",
    "List maximal cliques": "cliques graph.txt --maximal",
    "Maximum stable set": "stable graph.txt",
    "Rewire, MAS": "rewire graph.txt --rule mas -o copy.tsv",
    "Rewire, TAS": "rewire graph.txt --rule tas -o copy.tsv",
    "Score the nodes": "prune graph.txt --heuristic --scores",
    "Certified pruning": "prune graph.txt",
    "Build an index": "landmarks build graph.txt -o copy.index",
    "1,000 distance bounds": "landmarks query graph.index pairs.txt",
    "1,000 exact distances": "landmarks query graph.index pairs.txt --exact --graph graph.txt",
}


@dataclass
class Times:
    library: float
    petgraph: float | None = None
    command: float | None = None
    igraph: float | None = None


def seconds(action: Callable[[], object]) -> float:
    """The least time of one call, over a tenth of a second."""
    started, best = time.perf_counter(), math.inf
    while time.perf_counter() - started < 0.1:
        best = min(best, racing.timed(action).seconds)
    return best


def igraph_operations(graph: Any, pairs: list[tuple[int, int]]) -> dict[str, Callable[[], object]]:
    n, m, edges = graph.vcount(), graph.ecount(), graph.get_edgelist()
    density, make = graph.density(), igraph.Graph
    blocks = [[1.5 * density, 0.5 * density], [0.5 * density, 1.5 * density]]
    named = graph.copy()
    named.vs["name"] = [f"node{node}" for node in range(n)]
    half, degrees = list(range(0, n, 2)), [float(degree) for degree in graph.degree()]
    return {
        "Build from edges": lambda: make(n, edges),
        "Components": lambda: igraph.GraphBase.connected_components(graph),
        "Core numbers": graph.coreness,
        "Induced subgraph": lambda: graph.induced_subgraph(half),
        "Write edge list": lambda: graph.write_edgelist(os.devnull),
        "Write edge list with names": lambda: named.write_ncol(os.devnull, weights=None),
        "Read edge list": lambda: make.Read_Edgelist("graph.txt", directed=False),
        "Read edge list with names": lambda: make.Read_Ncol("graph.tsv", directed=False),
        "Read DIMACS": lambda: igraph.GraphBase.Read_DIMACS("graph.clq"),
        "Read Pajek": lambda: make.Read_Pajek("graph.net"),
        "Read GML": lambda: make.Read_GML("graph.gml"),
        "Read GraphML": lambda: make.Read_GraphML("graph.graphml"),
        "G(n, p)": lambda: make.Erdos_Renyi(n, density),
        "G(n, m)": lambda: make.Erdos_Renyi(n, m=m),
        "Block model": lambda: make.SBM(blocks, [n // 2] * 2),
        "Chung–Lu": lambda: make.Chung_Lu(degrees, loops=False, variant="maxent"),
        "Barabási–Albert": lambda: make.Barabasi(n, m // n),
        "Watts–Strogatz": lambda: make.Watts_Strogatz(1, n, m // n, 0.05),
        "Geometric": lambda: make.GRG(n, math.sqrt(density / math.pi)),
        "Grid": lambda: make.Lattice([math.isqrt(m // 2)] * 2, circular=False),
        "One maximum clique": graph.clique_number,
        "All maximum cliques": graph.largest_cliques,
        "List maximal cliques": graph.maximal_cliques,
        "Maximum stable set": graph.independence_number,
        "Clustering coefficients": lambda: graph.transitivity_local_undirected(mode="zero"),
        "BFS from one node": lambda: graph.distances(0),
        "BFS from 64 nodes": lambda: graph.distances(range(min(n, 64))),
        "1,000 exact distances": lambda: [graph.get_shortest_path(u, v) for u, v in pairs],
    }


def measure(binary: str, timer: str, edges: int, cap: float) -> dict[str, Times]:
    nodes = 2 * edges // MEAN_DEGREE
    model = ("chung-lu", "-n", nodes, "--mean-degree", MEAN_DEGREE, "--seed", 9)
    racing.graphsieve(binary, "generate", *model, "-o", "source.clq")
    graph = racing.read_dimacs(Path("source.clq"))
    graph.write_pajek("graph.net")
    graph.write_gml("graph.gml")
    graph.write_graphml("graph.graphml")
    pairs = [(at * 7919 % nodes, at * 104_729 % nodes) for at in range(1000)]
    Path("pairs.txt").write_text("".join(f"{u} {v}\n" for u, v in pairs))

    lines = subprocess.check_output([timer, str(Path("source.clq").resolve())]).splitlines()
    times = {row.pop("operation"): Times(**row) for row in map(json.loads, lines)}
    for name, line in COMMANDS.items():
        command = [binary, *line.format(n=nodes, m=graph.ecount()).split(), "--json"]
        run = partial(
            subprocess.check_call, command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        times[name].command = seconds(run)
    for name, action in igraph_operations(graph, pairs).items():
        theirs = racing.capped(partial(seconds, action), cap)
        times[name].igraph = float(str(theirs.answer)) if theirs else math.inf
    return times


def build_timer() -> str:
    command = ["cargo", "bench", "--bench", "operations", "--no-run", "--message-format", "json"]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    return str([message for message in messages if message.get("executable")][-1]["executable"])


def shown(value: float | None, scale: float) -> str:
    if value is None:
        return ""
    return f"{value * scale:,.0f}" if value * scale >= 10 else f"{value * scale:.2g}"


def main() -> None:
    parser = racing.argument_parser(__doc__)
    parser.add_argument("--edges", type=int, default=100_000, help="edges of the large graph")
    parser.add_argument("--cap", type=float, default=10, help="seconds that igraph may take")
    args = parser.parse_args()
    binary, timer = str(Path(args.graphsieve).resolve()), build_timer()
    warnings.filterwarnings("ignore", "Couldn't reach some vertices")
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sizes = [measure(binary, timer, m, args.cap) for m in (100, args.edges, 10 * args.edges)]
    columns = "Tiny, µs|Large, ms|10x, ms|Growth|Petgraph, ms|Command, tiny, ms|Command, ms"
    table = racing.Table("Operation", *columns.split("|"), "igraph, ms", "Least ratio")
    for name in sizes[0]:
        tiny, large, largest = row = [times[name] for times in sizes]
        ratios = [min(times.igraph, args.cap) / times.library for times in row if times.igraph]
        table.row(
            name,
            shown(tiny.library, 1e6),
            shown(large.library, 1e3),
            shown(largest.library, 1e3),
            f"{largest.library / large.library:.0f}x",
            shown(largest.petgraph, 1e3),
            shown(tiny.command, 1e3),
            shown(largest.command, 1e3),
            "capped" if largest.igraph == math.inf else shown(largest.igraph, 1e3),
            f"{min(ratios):,.1f}x" if ratios else "",
        )
    ours, theirs = [], []
    for large, largest in zip(sizes[1].values(), sizes[2].values(), strict=True):
        if large.igraph and largest.igraph and largest.igraph < math.inf:
            ours.append(largest.library / large.library)
            theirs.append(largest.igraph / large.igraph)
    growth = [statistics.geometric_mean(ratios) for ratios in (ours, theirs)]
    print(f"\nGrowth where igraph finishes: ours {growth[0]:.1f}x, igraph's {growth[1]:.1f}x")


if __name__ == "__main__":
    main()
