"""Draws the manual's figures: python3 scripts/plot.py RESULTS_DIRECTORY OUTPUT_DIRECTORY

The results are library.csv and simulated.csv, as scripts/bench leaves them in build/results.
"""

import csv
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

OURS, PEER, OTHER, FLOOR = "#0072b2", "#d55e00", "#009e73", "#777777"
PANELS = {
    "int32 sum": "int32, overflow checked",
    "int64 sum": "int64, overflow checked",
    "float exact normal": "float, correctly rounded",
    "double exact normal": "double, correctly rounded",
}
LINES = {
    "prefix": ("distscan::prefix", OURS),
    "butterfly of radix 4": ("butterfly of radix 4", "#cc79a7"),
    "doubling exscan + doubling allreduce": ("doubling exscan + allreduce", PEER),
    "doubling exscan alone": ("doubling exscan, no total", OTHER),
    "chain exscan alone": ("linear chain, no total", FLOOR),
}


def read(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))


def throughput(rows: list[list[str]], path: Path) -> None:
    figure, axes = plt.subplots(2, 2, figsize=(9, 6), sharex=True, layout="constrained")
    for panel, (name, title) in zip(axes.flat, PANELS.items()):
        for column, label, colour, style, least in [
            (3, "distscan", OURS, "o-", 2**10),
            (4, "hand-written", PEER, "s-", 2**10),
            (6, "memory floor (no messages)", FLOOR, "--", 2**18),  # a small memcpy is erratic
        ]:
            own = [row for row in rows if row[1] == name and int(row[2]) >= least]
            counts = [int(row[2]) for row in own]
            rates = [int(row[2]) / float(row[column]) / 1e9 for row in own]
            panel.loglog(counts, rates, style, color=colour, label=label, markersize=4)
        panel.set_title(title)
        panel.set_yticks([0.5, 1, 2, 5], ["0.5", "1", "2", "5"])
        panel.set_xticks([2**10, 2**15, 2**20, 2**26], ["1 Ki", "32 Ki", "1 Mi", "64 Mi"])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    axes[0, 0].legend(loc="lower center", fontsize="small")
    figure.supxlabel("elements per rank, on 2 ranks")
    figure.supylabel("elements per nanosecond and rank")
    figure.savefig(path, dpi=100)


def ratios(rows: list[list[str]], series: dict[str, str], title: str, path: Path) -> None:
    """Each series has a pattern for "NAME COUNT", whose group is a row's label."""
    found = {label: {match[1]: float(row[4]) / float(row[3]) for row in rows
                     if (match := re.fullmatch(pattern, f"{row[1]} {row[2]}"))}
             for label, pattern in series.items()}
    last = found[list(series)[-1]]
    names = sorted(last, key=last.__getitem__)
    figure, panel = plt.subplots(figsize=(8, 1.5 + len(names) / 5), layout="constrained")
    for (label, values), colour, marker in zip(found.items(), [OTHER, PEER, OURS], "^so"):
        panel.semilogx([values[name] for name in names], names, marker, color=colour, label=label)
    panel.axvline(1, color=FLOOR)
    ticks = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5]
    low, high = panel.get_xlim()
    panel.set_xticks(ticks, map(str, ticks))
    panel.set_xlim(low, high)
    panel.minorticks_off()
    panel.grid(alpha=0.3)
    panel.set_title(title)
    panel.set_xlabel("times as fast as the hand-written scan")
    panel.legend(loc="upper left")
    figure.savefig(path, dpi=100)


def latency(rows: list[list[str]], path: Path) -> None:
    figure, axes = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
    for panel, model in zip(axes, ["flat", "multicore"]):
        for name, (label, colour) in LINES.items():
            own = [row for row in rows if (row[0], row[2], row[3]) == (model, "8", name)]
            panel.loglog([int(row[1]) for row in own], [float(row[4]) * 1e6 for row in own],
                         "o-", color=colour, label=label, markersize=3)
        panel.set_title(f"{model} model")
        panel.set_xticks([2, 16, 128, 1024, 4096], ["2", "16", "128", "1,024", "4,096"])
        panel.minorticks_off()
        panel.set_xlabel("simulated ranks")
        panel.grid(alpha=0.3)
    axes[0].set_ylabel("simulated microseconds, one int64")
    axes[0].legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    results, output = map(Path, sys.argv[1:])
    library = read(results / "library.csv")
    throughput(library, output / "throughput.png")
    ratios(library, {name: name + r" \[(.*)\] 41003" for name in ("float", "double")},
           "Correctly rounded sums of 41,003 elements a rank", output / "kinds.png")
    ratios(library, {name: name.replace("rounded", "exact") + r" along (\S*) \d*"
                     for name in ("float rounded", "double rounded", "int64")},
           "Sums along the axis in brackets", output / "axes.png")
    latency(read(results / "simulated.csv"), output / "latency.png")
