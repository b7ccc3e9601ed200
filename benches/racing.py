"""What the race scripts share: running graphsieve, capped peers, libcliquer and tables."""

import argparse
import ctypes
import ctypes.util
import json
import multiprocessing
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import igraph


@dataclass
class Run:
    seconds: float
    answer: object


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--graphsieve", default="target/release/graphsieve")
    return parser


def graphsieve(binary: str, *arguments: object) -> list[Any]:
    command = [binary, *map(str, arguments), "--json"]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def fastest(run: Callable[[], Run | None]) -> Run | None:
    """The best of three runs, or a single run if that is slow or capped."""
    best = run()
    for _ in range(2 if best and best.seconds < 0.5 else 0):
        again = run()
        if best and again and again.seconds < best.seconds:
            best = again
    return best


def timed(action: Callable[[], object]) -> Run:
    start = time.perf_counter()
    answer = action()
    return Run(time.perf_counter() - start, answer)


def capped(action: Callable[[], object], cap: float) -> Run | None:
    """Times a library call in a child process, which can be killed at the cap."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(timed(action)))
    child.start()
    run: Run | None = receiver.recv() if receiver.poll(cap) else None
    child.kill()
    child.join()
    return run


def output_within(command: Sequence[str], cap: float, folder: Path) -> str | None:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=cap, cwd=folder, check=False
        )
    except subprocess.TimeoutExpired:
        return None
    return done.stdout


def read_dimacs(path: Path) -> Any:
    rows = [line.split() for line in path.read_text().splitlines()]
    nodes = next(int(row[2]) for row in rows if row[0] == "p")
    return igraph.Graph(nodes, [(int(r[1]) - 1, int(r[2]) - 1) for r in rows if r[0] == "e"])


def write_dimacs(graph: Any, path: Path, weights: Sequence[int] = ()) -> None:
    lines = [f"p edge {graph.vcount()} {graph.ecount()}"]
    lines += [f"n {node} {weight}" for node, weight in enumerate(weights, 1)]
    lines += [f"e {u + 1} {v + 1}" for u, v in graph.get_edgelist()]
    path.write_text("\n".join(lines) + "\n")


@cache
def libcliquer() -> ctypes.CDLL:
    library = ctypes.CDLL(ctypes.util.find_library("cliquer") or "libcliquer.so.1")
    library.graph_read_dimacs_file.restype = ctypes.c_void_p
    return library


class Cliquer:
    """A graph read by libcliquer, so that a search is timed without reading."""

    def __init__(self, path: Path) -> None:
        self.graph = ctypes.c_void_p(libcliquer().graph_read_dimacs_file(bytes(path)))
        # `clique_options`, with the default ordering and no callbacks.
        ordering = ctypes.cast(libcliquer().reorder_by_greedy_coloring, ctypes.c_void_p)
        self.options = (ctypes.c_void_p * 8)(ordering)

    def clique_number(self) -> int:
        return int(libcliquer().clique_unweighted_max_weight(self.graph, self.options))

    def heaviest(self) -> int:
        return int(libcliquer().clique_max_weight(self.graph, self.options))

    def count_maximum(self) -> int:
        return int(libcliquer().clique_unweighted_find_all(self.graph, 0, 0, 0, self.options))


def check_agreement(name: str, ours: object, peer: str, theirs: Run | None) -> None:
    if theirs and theirs.answer != ours:
        raise SystemExit(f"{name}: graphsieve says {ours}, but {peer} says {theirs.answer}")


class Table:
    """Prints Markdown rows as they come, and sums up the ratios in them."""

    def __init__(self, *columns: str) -> None:
        self.ratios: dict[str, list[float]] = {}
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, *cells: object) -> None:
        texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
        print(f"| {' | '.join(texts)} |", flush=True)

    def ratio(self, series: str, theirs: float, ours: float) -> str:
        self.ratios.setdefault(series, []).append(theirs / ours)
        return f"{theirs / ours:,.1f}x"

    def finish(self) -> None:
        for series, ratios in self.ratios.items():
            mean = statistics.geometric_mean(ratios)
            print(
                f"{series}: geometric mean {mean:,.1f}x of {len(ratios)}, worst {min(ratios):.2f}x"
            )
