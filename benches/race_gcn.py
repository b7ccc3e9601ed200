"""Race a GCN epoch against PyTorch Geometric, with the same network, data and threads.

An epoch is one update on the training nodes and one pass over the validation nodes. PyTorch runs
with dense and with sparse features, and with an edge list and a sparse matrix; its best counts.
Set MALLOC_TRIM_THRESHOLD_ and MALLOC_MMAP_THRESHOLD_ to 1000000000 to spare it page faults.
"""

import itertools
import statistics
import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor, to_undirected

from racing import Table, argument_parser, graphsieve, timed

WIDTH = 64
EPOCHS = 30


class Gcn(nn.Module):
    """The graph is normalised once, outside the timing."""

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.first = GCNConv(inputs, WIDTH, normalize=False)
        self.second = GCNConv(WIDTH, classes, normalize=False)

    def forward(self, features: Tensor, graph: tuple[Tensor, ...]) -> Tensor:
        hidden = self.first(features, *graph).relu_()
        logits: Tensor = self.second(nn.functional.dropout(hidden, 0.5, self.training), *graph)
        return logits


def their_seconds(data: Any, *, sparse_features: bool, sparse_graph: bool) -> float:
    features = torch.from_numpy(data["node_features"]).float()
    classes = torch.from_numpy(data["node_labels"]).long()
    train, validation = (np.flatnonzero(data[name][0]) for name in ("train_masks", "val_masks"))
    edges = to_undirected(torch.from_numpy(data["edges"]).long().T)
    graph = gcn_norm(edges, num_nodes=len(classes))
    if sparse_graph:
        graph = (to_torch_csr_tensor(*graph, size=len(classes)),)
    network = Gcn(features.shape[1], int(classes.max()) + 1)
    if sparse_features:
        features = features.to_sparse_csr()
    adam = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4, fused=True)

    def epoch() -> object:
        adam.zero_grad()
        logits = network.train()(features, graph)[train]
        torch.autograd.backward(nn.functional.cross_entropy(logits, classes[train]))
        adam.step()
        with torch.no_grad():
            logits, truth = network.eval()(features, graph)[validation], classes[validation]
            return nn.functional.cross_entropy(logits, truth), (logits.argmax(1) == truth).sum()

    return statistics.median(timed(epoch).seconds for _ in range(EPOCHS))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("files", nargs="+", help="labelled .npz files")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(args.threads)
    table = Table("Data", "graphsieve, ms", "PyG as usual, ms", "PyG at its best, ms", "Speed-up")
    for path in args.files:
        options = ["--split", 0, "--width", WIDTH, "--epochs", 100, "--threads", args.threads]
        report = graphsieve(args.graphsieve, "classify", path, "--model", "gcn", *options)[0]
        ours, data = report["splits"][0]["epoch_seconds"], dict(np.load(path))
        theirs = [
            their_seconds(data, sparse_features=features, sparse_graph=graph)
            for features, graph in itertools.product([False, True], repeat=2)
        ]
        ratio = table.ratio("PyTorch Geometric", min(theirs), ours)
        table.row(path, 1e3 * ours, 1e3 * theirs[0], 1e3 * min(theirs), ratio)
    table.finish()


if __name__ == "__main__":
    main()
