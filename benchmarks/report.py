"""Benchmark results as text, and as the tables and chart of docs/performance.md."""

import os
import platform
import re
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

HEADINGS = {
    "core": "Core",
    "inference": "Inference",
    "many": "Many at once",
    "shapes": "Shapes of scores",
    "cliffs": "Shapes, beside random scores",
    "growth": "Growth",
    "inputs": "Kinds of input",
    "frames": "Data frame columns, beside NumPy",
    "readings": "Reading a curve",
    "calls": "Every call, at every size",
    "start-up": "Start-up",
    "command": "The command, whole process",
    "beyond memory": "Beyond memory",
}
PACKAGES = "numba numpy scipy scikit-learn scors rapidstats polars polars-ds confidenceinterval MLstatkit duckdb dask"


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def size(n_bytes):
    unit, scale = ("MB", 1e6) if n_bytes >= 1e6 else ("kB", 1e3)
    return f"{float(f'{n_bytes / scale:.3g}'):g} {unit}"


def times(ratio):
    if ratio >= 10:
        return f"{float(f'{ratio:.3g}'):g}x"
    return f"{ratio:#.2g}".rstrip(".") + "x"


@dataclass
class Result:
    case: object
    seconds: dict
    peak_bytes: int | None

    @property
    def ratios(self):
        """Each other contender's time over ours, the fastest first."""
        others = sorted((s, name) for name, s in self.seconds.items() if name != "fastroc")
        return {name: seconds / self.seconds["fastroc"] for seconds, name in others}

    @property
    def targets(self):
        """Each target as text, and whether it is met."""
        case, found = self.case, {}
        if case.target and self.ratios:
            found[times(case.target)] = min(self.ratios.values()) >= case.target
        if case.most_seconds:
            found[duration(case.most_seconds)] = self.seconds["fastroc"] <= case.most_seconds
        if case.most_bytes:
            found[size(case.most_bytes)] = self.peak_bytes <= case.most_bytes
        return found

    @property
    def missed(self):
        return not all(self.targets.values())

    def cells(self):
        ratios = ", ".join(f"{times(ratio)} {name}" for name, ratio in self.ratios.items())
        target = ", ".join(text + " missed" * (not met) for text, met in self.targets.items())
        peak = "" if self.peak_bytes is None else size(self.peak_bytes)
        return self.case.name, duration(self.seconds["fastroc"]), ratios, target, peak


def _sections(results):
    order = list(HEADINGS)
    ordered = sorted(results, key=lambda found: order.index(found.case.section))
    return groupby(ordered, lambda found: HEADINGS[found.case.section])


def text(results, notes):
    lines = []
    for heading, own in _sections(results):
        lines.append(
            f"\n{heading}: our time, target, peak memory, and how many times faster we are"
        )
        for name, ours, ratios, target, peak in (found.cells() for found in own):
            lines.append(f"  {name:44} {ours:>8} {target:>16} {peak:>11}  {ratios}")
    lines += [f"{name}: {value}" for name, value in notes.items()]
    return "\n".join([*lines, f"{sum(found.missed for found in results)} targets missed"])


def _machine():
    cpuinfo = Path("/proc/cpuinfo")
    described = cpuinfo.read_text() if cpuinfo.exists() else ""
    model = re.search(r"model name\s*: (.*)", described)
    vectors = " with AVX-512" if "avx512f" in described else ""
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    processor = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}{vectors}"
    return f"{processor}; Python {platform.python_version()}, {versions}."


def _chart(results, path):
    from matplotlib.figure import Figure

    shown = [
        r
        for r in results
        if r.case.section in ("core", "inference", "many") and (r.case.target or 0) > 1
    ]
    figure = Figure(figsize=(7.5, 0.24 * len(shown) + 1), layout="constrained")
    axes, ratios = figure.subplots(), [min(found.ratios.values()) for found in shown]
    bars = axes.barh([found.case.name for found in shown], ratios, color="#3b78b0", log=True)
    axes.bar_label(bars, list(map(times, ratios)), padding=3, fontsize=8)
    axes.set(
        xlim=(1, 2 * max(ratios)),
        ylim=(len(shown) - 0.4, -0.6),
        xlabel="Times faster than the fastest peer",
    )
    axes.tick_params(labelsize=8)
    figure.savefig(path, dpi=110)


def write_docs(results, notes, docs):
    lines = ["", f"Measured on {_machine()}"]
    for heading, own in _sections(results):
        lines += [
            "",
            f"### {heading}",
            "",
            "| Case | Our time | Times faster than | Target | Our peak memory |",
        ]
        lines += [
            "| --- | ---: | --- | --- | ---: |",
            *(f"| {' | '.join(r.cells())} |" for r in own),
        ]
    lines += ["", *(f"- {name}: {value}" for name, value in notes.items()), ""]
    page, marker = docs / "performance.md", "<!-- Written by the benchmarks from here on. -->\n"
    page.write_text(page.read_text().partition(marker)[0] + marker + "\n".join(lines))
    _chart(results, docs / "performance.png")
