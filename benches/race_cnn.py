"""Race graphsieve against PyTorch and onnxruntime on the published network.

All three get the same weights, images and thread count, and must agree on the outputs.
Needs: pip install torch onnx onnxruntime safetensors numpy
"""

import argparse
import ctypes
import json
import os
import platform
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

BATCH = 64
SIDE = 64
CHECKED_STEPS = 5


@dataclass
class Result:
    """Median milliseconds, with what the network computed."""

    single: float
    batch: float
    step: float | None
    outputs: list[float]
    losses: list[float]


class Network(nn.Module):
    """Pools before the ReLU, which gives the same values for less work."""

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        widths = [(1, 32), (32, 64), (64, 64)]
        self.conv = nn.ModuleList(nn.Conv2d(a, b, 3) for a, b in widths)
        self.dense = nn.Linear(6 * 6 * 64, 64)
        self.output = nn.Linear(64, 1)

    def forward(self, maps: Tensor) -> Tensor:
        for conv in self.conv:
            maps = torch.max_pool2d(conv(maps), 2).relu_()
        features = self.dense(maps.permute(0, 2, 3, 1).flatten(1)).relu_()
        result: Tensor = self.output(features)
        return result


def heat_maps() -> tuple[Tensor, Tensor]:
    """A batch of the protocol's images, with labels of about the right size."""
    random = np.random.default_rng(0)
    images = np.zeros((BATCH, 1, SIDE, SIDE), np.float32)
    for image in images:
        n = int(random.integers(10, SIDE + 1))
        upper = np.triu(random.random((n, n)) < random.random(), 1)
        matrix = (upper | upper.T).astype(np.float32)
        matrix += np.diag(matrix.sum(1))
        image[0, :n, :n] = matrix / max(matrix.max(), 1)
    labels = random.uniform(2, 20, (BATCH, 1)).astype(np.float32)
    return torch.from_numpy(images), torch.from_numpy(labels)


def median_ms(repeats: int, run: Callable[[], object]) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


def run_graphsieve(images: Tensor, labels: Tensor, threads: int, folder: Path) -> Result:
    tensors = {"images": images.permute(0, 2, 3, 1), "labels": labels}
    for name, value in Network().state_dict().items():
        tensors[name] = value.permute(0, 2, 3, 1) if value.dim() == 4 else value.t()
    path = folder / "race.safetensors"
    save_file({name: value.contiguous() for name, value in tensors.items()}, path)
    output = subprocess.check_output(
        ["cargo", "bench", "--quiet", "--bench", "cnn_race"],
        cwd=Path(__file__).parent,
        env=os.environ | {"CNN_RACE_TENSORS": str(path), "RAYON_NUM_THREADS": str(threads)},
    )
    return Result(**json.loads(output))


def run_pytorch(images: Tensor, labels: Tensor, *, compiled: bool) -> Result:
    network = Network()
    for weight in network.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.to(memory_format=torch.channels_last)
    forward: Callable[[Tensor], Tensor] = network
    if compiled:
        forward = torch.compile(network, dynamic=False)
    images = images.to(memory_format=torch.channels_last)
    with torch.no_grad():
        outputs = forward(images).flatten().tolist()
        single = median_ms(200, lambda: forward(images[:1]))
        batch = median_ms(30, lambda: forward(images))
    adam = torch.optim.Adam(network.parameters(), lr=0.001, fused=True)
    losses: list[float] = []

    def step() -> None:
        adam.zero_grad()
        loss = nn.functional.mse_loss(forward(images), labels)
        torch.autograd.backward(loss)
        adam.step()
        losses.append(loss.item())

    return Result(single, batch, median_ms(30, step), outputs, losses)


def run_onnxruntime(images: Tensor, threads: int, folder: Path) -> Result:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads

    def prepare(batch: Tensor) -> Callable[[], list[float]]:
        path = str(folder / f"race{len(batch)}.onnx")
        torch.onnx.export(Network().eval(), (batch,), path, input_names=["x"], dynamo=False)
        session = onnxruntime.InferenceSession(path, options)
        feed = {"x": batch.numpy()}
        return lambda: list(session.run(None, feed)[0].ravel())

    single, batch = prepare(images[:1]), prepare(images)
    return Result(median_ms(200, single), median_ms(30, batch), None, batch(), [])


def keep_freed_memory() -> None:
    """Stops glibc from returning PyTorch's buffers to the system after every layer."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--compile", action="store_true", help="also race torch.compile")
    arguments = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(arguments.threads)
    images, labels = heat_maps()
    with tempfile.TemporaryDirectory() as folder:
        ours = run_graphsieve(images, labels, arguments.threads, Path(folder))
        results = {
            "graphsieve": ours,
            "onnxruntime": run_onnxruntime(images, arguments.threads, Path(folder)),
            "PyTorch": run_pytorch(images, labels, compiled=False),
        }
    if arguments.compile:
        results["torch.compile"] = run_pytorch(images, labels, compiled=True)

    print(f"{'ms':14}{'infer 1':>10}{'infer 64':>10}{'train 64':>10}")
    for name, result in results.items():
        np.testing.assert_allclose(result.outputs, ours.outputs, atol=1e-5)
        losses = result.losses[:CHECKED_STEPS]
        np.testing.assert_allclose(losses, ours.losses[: len(losses)], rtol=1e-3)
        step = "" if result.step is None else f"{result.step:.1f}"
        print(f"{name:14}{result.single:10.3f}{result.batch:10.1f}{step:>10}")


if __name__ == "__main__":
    main()
