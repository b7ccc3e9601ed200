"""Race `graphsieve rewire` against the authors' Python, on one thread.

Theirs runs on a random sample of seed nodes, and its time is scaled by the number of cascades.
It needs networkx and tqdm; the libraries that it imports for other uses are replaced by mocks.
"""

import math
import random
import runpy
import sys
from typing import Any
from unittest.mock import MagicMock

import networkx
import numpy as np

from racing import Table, argument_parser, graphsieve

UNUSED = ["torch", "dgl", "numba", "torch_geometric", "torch_geometric.utils"]


def their_seconds(search: Any, graph: Any, samples: int, **settings: object) -> float:
    def cascades(nodes: Any) -> int:
        return sum(math.ceil(graph.degree(node) / 5) for node in nodes)

    everyone = list(graph)
    sample = random.Random(0).sample(everyone, min(samples, len(everyone)))
    # The constructor lists the nodes twice for its tables, and then for the seeds.
    view = graph.copy()
    view.nodes = MagicMock(side_effect=[everyone, everyone, sample])
    return float(search(view, **settings).runtime) * cascades(everyone) / cascades(sample)


def our_seconds(binary: str, path: str, rule: str) -> float:
    runs = (graphsieve(binary, "rewire", path, "--rule", rule, "--threads", 1)[0] for _ in range(3))
    return min(float(report["solve_seconds"]) for report in runs)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("files", nargs="+", help="labelled .npz files")
    parser.add_argument("--authors", required=True, help="their adjacency_search.py")
    parser.add_argument("--samples", type=int, default=20, help="seeds for TAS; MAS gets 5x")
    args = parser.parse_args()
    sys.modules.update({name: MagicMock() for name in UNUSED})
    authors = runpy.run_path(args.authors)
    table = Table("Data", "Rule", "Theirs, s", "graphsieve, ms", "Speed-up")
    for path in args.files:
        data = np.load(path)
        graph = networkx.empty_graph(len(data["node_labels"]))
        graph.add_edges_from(
            sorted((min(e), max(e)) for e in data["edges"].tolist() if e[0] != e[1])
        )
        times = {
            "mas": their_seconds(authors["MAS"], graph, 5 * args.samples),
            "tas": their_seconds(authors["TAS"], graph, args.samples, threshold_list=range(1, 6)),
        }
        for rule, theirs in times.items():
            ours = our_seconds(args.graphsieve, path, rule)
            table.row(path, rule, theirs, 1e3 * ours, table.ratio(rule, theirs, ours))
    table.finish()


if __name__ == "__main__":
    main()
