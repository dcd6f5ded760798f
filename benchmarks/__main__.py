"""Time every feature. A run at all sizes writes its tables in docs/speed.md.

Each module of ``benchmarks.speed`` has ``cases(size, folder)``, which yields its jobs at one size;
``large`` is ten times ``usual``, and ``folder`` is for the files that commands read.
"""

import argparse
import compileall
import importlib
import pkgutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import genedial
from benchmarks import speed
from benchmarks.harness import SIZES, best_time, command, peak_memory
from benchmarks.manual import markdown, publish

HEADER = ["Job", "Size", "Python, ms", "Command, s", "MiB", "Times as fast as"]


@dataclass
class Timing:
    """One job at one size. ``ratios`` has each peer's time over ours; None if it is absent."""

    size: str
    call: float | None
    process: float | None
    memory: float
    ratios: dict[str, float | None]


def whole_process(case):
    if case.cold:
        with tempfile.TemporaryDirectory() as empty:
            return command(case.command, NUMBA_CACHE_DIR=empty)
    runs = [command(case.command)]
    while sum(seconds for seconds, _ in runs) < 1:
        runs.append(command(case.command))
    return min(runs)


def measure(case):
    call = case.python and best_time(case.python)
    process, memory = whole_process(case) if case.command else (None, peak_memory(case.python))
    ratios = {}
    for peer in case.peers:
        name = peer.name.partition(" (scaled")[0]
        try:
            ratios[name] = peer.seconds() / (call or process)
        except (ImportError, FileNotFoundError, subprocess.CalledProcessError):
            ratios[name] = None
        if peer.floor and (ratios[name] or np.inf) < peer.floor:
            print(f"MISSED the floor of {peer.floor:g} against {name}:", file=sys.stderr)
    timing = Timing(case.size, call, process, memory, ratios)
    print(case.job, timing, file=sys.stderr)
    return timing


def slashed(numbers, unit=1):
    """A figure for each size, whole from 10 up, and to two digits below."""
    cells = [
        "–" if n is None else f"{n * unit:,.0f}" if n * unit >= 10 else f"{n * unit:.2g}"
        for n in numbers
    ]
    return "/".join(cells) if set(cells) != {"–"} else ""


def row(job, timings):
    peers = dict.fromkeys(name for timing in timings for name in timing.ratios)
    ratios = {name: slashed(timing.ratios.get(name) for timing in timings) for name in peers}
    return [
        job,
        timings[len(timings) // 2].size,
        slashed((timing.call for timing in timings), 1000),
        slashed(timing.process for timing in timings),
        slashed(round(timing.memory) for timing in timings),
        "; ".join(f"{name} **{cell or 'not installed'}**" for name, cell in ratios.items()),
    ]


def rows(area, sizes):
    """An area's rows: one for each job, with its sizes side by side."""
    found, module = {}, importlib.import_module(f"benchmarks.speed.{area}")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for case in module.cases(size, Path(folder)):
                found.setdefault(case.job, []).append(measure(case))
    return [row(job, timings) for job, timings in found.items()]


def main():
    areas = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=f"any of {', '.join(areas)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    compileall.compile_dir(genedial.__path__[0], quiet=1)  # as pip does on install
    for area in options.areas:
        table = markdown(HEADER, rows(area, options.sizes))
        if set(options.sizes) == set(SIZES):
            publish("speed.md", area, table)
        else:
            print(table)


main()
