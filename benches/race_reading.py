"""Race `graphsieve info` against igraph's reader on plain edge lists of integers."""

from functools import partial
from pathlib import Path

import igraph

import racing


def main() -> None:
    parser = racing.argument_parser(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    table = racing.Table("Edge list", "Edges", "graphsieve, s", "igraph, s", "Ratio")
    for path in args.files:
        describe = partial(racing.graphsieve, args.graphsieve, "info", path)
        read = partial(igraph.Graph.Read_Edgelist, str(path), directed=False)
        edges = describe()[0]["edges"]
        simplified = racing.Run(0, read().simplify().ecount())
        racing.check_agreement(path.name, edges, "igraph", simplified)
        ours, theirs = (min(racing.timed(f).seconds for _ in range(3)) for f in (describe, read))
        table.row(path.name, edges, ours, theirs, table.ratio("igraph", theirs, ours))
    table.finish()


if __name__ == "__main__":
    main()
