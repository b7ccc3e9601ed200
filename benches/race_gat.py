"""Race graphsieve against PyTorch Geometric on two graph attention layers.

Both get the same graph, weights and thread count, and must agree on outputs and losses. Each
runs in a process of its own, whose peak memory is read from Linux's /proc.
Needs: pip install torch torch_geometric safetensors numpy
"""

import argparse
import ctypes
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch_geometric.nn import GATConv
from torch_geometric.utils import add_self_loops, to_undirected

INPUTS, HEADS, UNITS = 5, 5, 10
REPEATS = 5


@dataclass
class Result:
    """Median seconds and peak MB of each phase, with what the network computed."""

    inference: list[float]
    training: list[float]
    outputs: list[float]
    losses: list[float]
    idle_memory: float = 0.0


class Network(nn.Module):
    """The self-loops are added once, outside the timing."""

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.first = GATConv(INPUTS, UNITS, HEADS, add_self_loops=False)
        self.second = GATConv(HEADS * UNITS, UNITS, HEADS, add_self_loops=False)

    def forward(self, values: Tensor, arcs: Tensor) -> Tensor:
        result: Tensor = self.second(nn.functional.elu(self.first(values, arcs)), arcs)
        return result


def write_problem(path: Path, nodes: int, edges: int) -> None:
    network = Network()
    ends = torch.randint(nodes, (edges, 2))
    values = torch.randn(nodes, INPUTS)
    tensors = {"edges": ends[ends[:, 0] != ends[:, 1]], "input": values}
    tensors["labels"] = values.repeat(1, HEADS * UNITS // INPUTS) + 1
    for name, layer in [("first", network.first), ("second", network.second)]:
        tensors[f"{name}.weight"] = layer.lin.weight.t()
        tensors[f"{name}.source"] = layer.att_src[0]
        tensors[f"{name}.target"] = layer.att_dst[0]
        tensors[f"{name}.bias"] = layer.bias
    save_file({name: value.detach().contiguous() for name, value in tensors.items()}, path)


def peak_memory() -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def measure(run: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return [statistics.median(times), peak_memory()]


def run_graphsieve(path: Path, threads: int) -> Result:
    output = subprocess.check_output(
        ["cargo", "bench", "--quiet", "--bench", "gat_race"],
        cwd=Path(__file__).parent,
        env=os.environ | {"GAT_RACE_TENSORS": str(path), "RAYON_NUM_THREADS": str(threads)},
    )
    return Result(**json.loads(output))


def run_pyg(path: Path, threads: int, keeps_memory: bool, compiled: bool) -> Result:
    if keeps_memory:
        # Stops glibc from returning PyTorch's buffers to the system after every operation.
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)
    torch.set_num_threads(threads)
    network, idle_memory = Network(), peak_memory()
    tensors = load_file(path)
    values = tensors["input"]
    arcs, _ = add_self_loops(to_undirected(tensors["edges"].t()), num_nodes=len(values))
    # Arcs in the order of their targets are the quickest to sum.
    arcs = arcs[:, arcs[1].argsort(stable=True)].contiguous()
    forward: Callable[[Tensor, Tensor], Tensor] = network
    if compiled:
        forward = torch.compile(network, dynamic=False)
    with torch.no_grad():
        outputs = forward(values, arcs)[:20].flatten().tolist()
        inference = measure(lambda: forward(values, arcs))
    adam = torch.optim.Adam(network.parameters(), lr=0.003, fused=True)
    losses: list[float] = []

    def step() -> None:
        adam.zero_grad()
        loss = nn.functional.mse_loss(forward(values, arcs), tensors["labels"])
        torch.autograd.backward(loss)
        adam.step()
        losses.append(loss.item())

    return Result(inference, measure(step), outputs, losses, idle_memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--nodes", type=int, default=50_000)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--compile", action="store_true", help="also race torch.compile")
    parser.add_argument("--plain-malloc", action="store_true", help="slower, but leaner")
    arguments = parser.parse_args()
    keeps_memory = not arguments.plain_malloc
    variants = {"PyTorch Geometric": (keeps_memory, False)}
    if arguments.compile:
        variants["The same with torch.compile"] = (keeps_memory, True)

    print("| | Inference, s | Peak MB | Training step, s | Peak MB | MB after imports |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "race.safetensors"
        write_problem(path, arguments.nodes, arguments.edges)
        ours = run_graphsieve(path, arguments.threads)
        report("graphsieve", ours, ours)
        for name, options in variants.items():
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                report(name, pool.apply(run_pyg, (path, arguments.threads, *options)), ours)


def report(name: str, result: Result, ours: Result) -> None:
    np.testing.assert_allclose(result.outputs, ours.outputs, atol=1e-5)
    np.testing.assert_allclose(result.losses, ours.losses, rtol=1e-3)
    phases = [result.inference, result.training]
    cells = " | ".join(f"{seconds:.3f} | {peak:.0f}" for seconds, peak in phases)
    print(f"| {name} | {cells} | {result.idle_memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
