"""Race `graphsieve cliques` against other solvers on the same files, without reading time.

all:      every maximum clique on two threads, against igraph, and cliquer on the (omega - 1)-core.
one:      one proven clique, against the fastest of cliquer and the solvers whose paths are given.
weighted: the heaviest clique with weights (i mod 200) + 1, against cliquer.

A peer that reaches the cap counts as having taken that long. Disagreement ends the race.
"""

import argparse
import re
import tempfile
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import racing
from racing import Cliquer, Run, Table

# Solvers that build an n-by-n matrix are not run on more nodes than this.
MOST_MATRIX_NODES = 10_000


@dataclass
class Instance:
    name: str
    path: Path
    graph: Any
    args: argparse.Namespace

    def ours(self, key: Callable[[Any], object], *options: object) -> Run:
        def once() -> Run:
            [result] = racing.graphsieve(self.args.graphsieve, "cliques", self.path, *options)
            return Run(result["solve_seconds"], key(result))

        run = racing.fastest(once)
        assert run
        return run

    def peer(self, name: str, ours: object, action: Callable[[], object]) -> float:
        run = racing.fastest(partial(racing.capped, action, self.args.cap))
        racing.check_agreement(self.name, ours, name, run)
        return run.seconds if run else float(self.args.cap)


def race_all(instance: Instance, table: Table) -> None:
    graph = instance.graph
    ours = instance.ours(lambda result: (result["size"], len(result["cliques"])), "--threads", 2)
    assert isinstance(ours.answer, tuple)
    omega, count = ours.answer

    def by_igraph() -> tuple[int, int]:
        cliques = graph.largest_cliques()
        return len(cliques[0]), len(cliques)

    core = graph.induced_subgraph([v for v, k in enumerate(graph.coreness()) if k >= omega - 1])
    racing.write_dimacs(core, core_path := instance.path.with_name("core.clq"))
    cells: list[object] = []
    for name, seconds in [
        ("igraph", instance.peer("igraph", ours.answer, by_igraph)),
        ("cliquer", instance.peer("cliquer", count, Cliquer(core_path).count_maximum)),
    ]:
        cells += [seconds, table.ratio(name, seconds, ours.seconds)]
    table.row(instance.name, omega, count, ours.seconds, *cells)


def race_weighted(instance: Instance, table: Table) -> None:
    weights = [node % 200 + 1 for node in range(1, instance.graph.vcount() + 1)]
    racing.write_dimacs(instance.graph, instance.path, weights)
    ours = instance.ours(lambda result: result["weight"], "--one", "--weighted", "--threads", 1)
    seconds = instance.peer("cliquer", ours.answer, Cliquer(instance.path).heaviest)
    ratio = table.ratio("cliquer", seconds, ours.seconds)
    table.row(instance.name, ours.answer, ours.seconds, seconds, ratio)


def write_mcbrb_folder(graph: Any, folder: Path) -> None:
    header = [4, graph.vcount(), 2 * graph.ecount()]
    (folder / "b_degree.bin").write_bytes(array("I", header + graph.degree()).tobytes())
    neighbours = array("I", (v for row in graph.get_adjlist() for v in row))
    (folder / "b_adj.bin").write_bytes(neighbours.tobytes())


# For each program: its arguments, and where its output has the size and the times to add up.
PROGRAMS = {
    "momc": ("{file}", r"Max_CLQ (\d+) .*? Time ([\d.]+)", 1.0),
    "lmc": ("{file}", r"MaxCLQ (\d+) .*Init_Time ([\d.]+) Search_Time ([\d.]+)", 1.0),
    "glasgow": ("--format dimacs {file}", r"(?s)omega = (\d+).*runtime = (\d+)", 1e-3),
    "mcbrb": ("MC-BRB {folder}", r"Clique Size: (\d+), Max Depth: \d+, Total Time: ([\d,]+)", 1e-6),
}


def run_program(name: str, instance: Instance, cap: float) -> Run | None:
    arguments, pattern, unit = PROGRAMS[name]
    folder = instance.path.parent
    words = [word.format(file=instance.path, folder=folder) for word in arguments.split()]
    reading_allowance = 0.2 + 2e-6 * instance.graph.ecount()
    command = [str(Path(getattr(instance.args, name)).resolve()), *words]
    output = racing.output_within(command, cap + reading_allowance, folder)
    if output is None:
        return None
    if not (found := re.search(pattern, output)):
        raise SystemExit(f"{instance.name}: {name} printed no result:\n{output[-500:]}")
    size, *times = found.groups()
    return Run(unit * sum(float(part.replace(",", "")) for part in times), int(size))


def race_one(instance: Instance, table: Table) -> None:
    def ours(*options: object) -> Run:
        return instance.ours(lambda result: result["size"], "--one", *options)

    runs = {
        "one thread": ours("--threads", 1),
        "two threads": ours("--threads", 2),
        "AVX2, one thread": ours("--threads", 1, "--simd", "avx2"),
    }
    omega = runs["one thread"].answer
    write_mcbrb_folder(instance.graph, instance.path.parent)
    peers: dict[str, Callable[[float], Run | None]] = {
        name: partial(run_program, name, instance)
        for name in PROGRAMS
        if getattr(instance.args, name)
    }
    if instance.graph.vcount() <= MOST_MATRIX_NODES:
        peers["cliquer"] = partial(racing.capped, Cliquer(instance.path).clique_number)
    else:
        peers = {name: peer for name, peer in peers.items() if name in ("lmc", "mcbrb")}

    # Only the fastest peer counts, so each is stopped once it is slower than an earlier one.
    best_name, best = "none", float(instance.args.cap)
    for name, peer in peers.items():
        run = racing.fastest(partial(peer, best + 0.01))
        racing.check_agreement(instance.name, omega, name, run)
        if run and run.seconds < best:
            best_name, best = name, run.seconds
    ratios = []
    for series, run in runs.items():
        racing.check_agreement(instance.name, omega, series, run)
        ratios.append(table.ratio(series, best, run.seconds))
    table.row(instance.name, omega, best_name, best, runs["one thread"].seconds, *ratios)


RACES = {
    "all": (race_all, "ω|Count|Ours, s|igraph, s|Ratio|cliquer, s|Ratio"),
    "one": (race_one, "ω|Best peer|Peer, s|Ours, s|One thread|Two threads|AVX2"),
    "weighted": (race_weighted, "Weight|Ours, s|cliquer, s|Ratio"),
}


def main() -> None:
    parser = racing.argument_parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("race", choices=RACES)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--cap", type=float, default=60, help="seconds that a peer may take")
    for name in PROGRAMS:
        parser.add_argument(f"--{name}", metavar="PATH")
    args = parser.parse_args()
    race, columns = RACES[args.race]
    table = Table("Graph", *columns.split("|"))
    for file in args.files:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.clq")
            racing.graphsieve(args.graphsieve, "convert", file, "-o", path)
            graph = racing.read_dimacs(path)
            racing.write_dimacs(graph, path)
            name = re.sub(r"(\.[a-z]+)+$", "", file.name)
            race(Instance(name, path, graph, args), table)
    table.finish()


if __name__ == "__main__":
    main()
