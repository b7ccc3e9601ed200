"""Race `graphsieve info` against igraph's reader on plain edge lists of integers."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial

import igraph


def best_seconds(action: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--graphsieve", default="target/release/graphsieve")
    args = parser.parse_args()
    ratios = []
    for path in args.files:
        ours = partial(subprocess.check_output, [args.graphsieve, "info", path, "--json"])
        theirs = partial(igraph.Graph.Read_Edgelist, path, directed=False)
        if json.loads(ours())["edges"] != theirs().simplify().ecount():
            raise SystemExit(f"{path}: the numbers of edges differ")
        ratios.append(best_seconds(theirs) / best_seconds(ours))
        print(f"{path}\t{ratios[-1]:.1f}x")
    print(f"geometric mean\t{statistics.geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
