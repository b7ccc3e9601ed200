"""Race `graphsieve stable` against other solvers. Disagreement ends the race.

files: whole processes on one thread and the same .gr file, against WeGotYouCovered.
small: G(n, p) with n in 10..64 and p in (0, 1), against libcliquer on the complement, igraph and
       the textbook ILP (which needs a build with the feature `ilp`).
sweep: the histogram of a graph6 file on two threads, against nauty's countg.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import igraph

import racing
from racing import Cliquer, Run, Table


def race_files(args: argparse.Namespace, folder: Path) -> None:
    table = Table("Graph", "Best", "Bound", "Ours, s", "WeGotYouCovered, s", "Ratio")
    path = folder / "graph.gr"
    for file in args.files:
        [written] = racing.graphsieve(args.graphsieve, "convert", file, "-o", path)
        options = ("stable", path, "--threads", 1, "--time-limit", args.cap)
        command = [args.graphsieve, *map(str, options), "--json"]
        ours = racing.fastest(partial(racing.timed, partial(subprocess.check_output, command)))
        assert ours and isinstance(ours.answer, bytes)
        size, bound = map(int, re.findall(rb'"(?:size|upper_bound)":(\d+)', ours.answer))

        def peer(nodes: int = written["nodes"]) -> Run | None:
            command = [str(args.wgyc.resolve()), str(path)]
            run = racing.timed(partial(racing.output_within, command, args.cap, folder))
            found = re.search(r"VC size:\s+(\d+)", str(run.answer))
            return Run(run.seconds, nodes - int(found[1])) if found else None

        theirs = racing.fastest(peer)
        if theirs:
            racing.check_agreement(file.name, size, "WeGotYouCovered", theirs)
            ratio = table.ratio("proven by the peer", theirs.seconds, ours.seconds)
            table.row(file.name, size, bound, ours.seconds, theirs.seconds, ratio)
        else:
            table.row(file.name, size, bound, ours.seconds, "unproven", "")
    table.finish()


def race_small(args: argparse.Namespace, folder: Path) -> None:
    random.seed(1)
    sample = igraph.Graph.Erdos_Renyi
    graphs = [sample(random.randint(10, 64), random.random()) for _ in range(args.graphs)]
    stream, scratch = folder / "graphs.g6", folder / "graph.clq"
    lines, complements = [], []
    for graph in graphs:
        racing.write_dimacs(graph, scratch)
        convert = [args.graphsieve, "convert", str(scratch), "-o", "-", "--to", "graph6"]
        lines.append(subprocess.check_output(convert, stderr=subprocess.DEVNULL))
        racing.write_dimacs(graph.complementer(loops=False), scratch)
        complements.append(Cliquer(scratch))
    stream.write_bytes(b"".join(lines))

    slow_stream = folder / "first.g6"
    slow_stream.write_bytes(b"".join(lines[: args.slow_graphs]))

    def ours(path: Path, method: str) -> list[Run]:
        results = racing.graphsieve(
            args.graphsieve, "stable", path, "--threads", 1, "--method", method
        )
        return [Run(result["solve_seconds"], result["size"]) for result in results]

    def best_of_three(one_pass: Callable[[], list[Run]]) -> list[Run]:
        passes = zip(one_pass(), one_pass(), one_pass(), strict=True)
        return [min(runs, key=lambda run: run.seconds) for runs in passes]

    search = best_of_three(lambda: ours(stream, "auto"))
    peers = {
        "libcliquer": best_of_three(lambda: [racing.timed(c.clique_number) for c in complements]),
        "igraph": [racing.timed(g.independence_number) for g in graphs[: args.slow_graphs]],
        "textbook ILP": ours(slow_stream, "ilp-edges"),
    }
    table = Table("Peer", "Graphs", "Peer, mean µs", "Ours, mean µs", "Ratio of the means")
    for name, runs in peers.items():
        own_runs = search[: len(runs)]
        for index, (own, theirs) in enumerate(zip(own_runs, runs, strict=True)):
            racing.check_agreement(f"graph {index}", own.answer, name, theirs)
            table.ratio(name, theirs.seconds, own.seconds)
        peer, mean = (statistics.mean(run.seconds for run in side) for side in (runs, own_runs))
        table.row(name, len(runs), round(1e6 * peer), 1e6 * mean, f"{peer / mean:,.1f}x")
    table.finish()


def race_sweep(args: argparse.Namespace, _: Path) -> None:
    table = Table("File", "Ours, s", "countg, s", "Ratio")
    for file in args.files:
        options = ("stable", file, "--histogram", "--threads", 2)
        ours = racing.timed(lambda: racing.graphsieve(args.graphsieve, *options)[0]["histogram"])  # noqa: B023
        countg = ["nauty-countg", "-q", "--h", str(file)]
        theirs = racing.timed(partial(subprocess.check_output, countg, text=True))
        rows = re.findall(r"(\d+) graphs? : maxindset=(\d+)", str(theirs.answer))
        theirs.answer = {size: int(graphs) for graphs, size in rows}
        racing.check_agreement(file.name, ours.answer, "countg", theirs)
        table.row(
            file.name,
            ours.seconds,
            theirs.seconds,
            table.ratio("countg", theirs.seconds, ours.seconds),
        )


def main() -> None:
    races = {"files": race_files, "small": race_small, "sweep": race_sweep}
    parser = racing.argument_parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("race", choices=races)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--wgyc", type=Path, metavar="PATH", help="WeGotYouCovered's vc_solver")
    parser.add_argument("--cap", type=float, default=4, help="seconds for each file")
    parser.add_argument("--graphs", type=int, default=3000, help="how many small graphs")
    parser.add_argument("--slow-graphs", type=int, default=200, help="of those, for igraph and ILP")
    args = parser.parse_intermixed_args()
    if args.race == "files" and not args.wgyc:
        parser.error("the race on files needs --wgyc")
    with tempfile.TemporaryDirectory() as folder:
        races[args.race](args, Path(folder))


if __name__ == "__main__":
    main()
