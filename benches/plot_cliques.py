"""Draw the README's plot from the one-clique tables in docs/performance.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"
SUITES = ["Sparse suite", "Dense suite"]


def speedups(page: str, suite: str) -> list[tuple[float, str]]:
    """Each graph's ratio on one thread, and its name with the peer's."""
    section = page.split(f"### {suite}\n")[1].split("\n#")[0]
    rows = [line.split(" | ") for line in re.findall(r"^\| (.*x) \|$", section, re.MULTILINE)]
    return sorted((float(row[5].rstrip("x")), f"{row[0][:22]} ({row[2]})") for row in rows)


def main() -> None:
    page = (DOCS / "performance.md").read_text()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graphsieve", "font.size": 9})
    figure, panels = plt.subplots(1, len(SUITES), figsize=(10, 4), layout="constrained")
    figure.suptitle("One proven maximum clique on one thread, against the fastest peer")
    for panel, suite in zip(panels, SUITES, strict=True):
        ratios, names = zip(*speedups(page, suite), strict=True)
        bars = panel.barh(names, [ratio - 1 for ratio in ratios], left=1, log=True)
        panel.bar_label(bars, [f"{ratio:g}x" for ratio in ratios], padding=2)
        panel.set(title=suite, xlabel="times faster", xlim=(1, max(ratios) ** 1.25))
        panel.xaxis.set_major_formatter("{x:g}")
    figure.savefig(DOCS / "plots/cliques.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
