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
from pathlib import Path

import genedial
from benchmarks import speed
from benchmarks.harness import SIZES, best_time, command, peak_memory
from benchmarks.manual import markdown, publish


def duration(seconds):
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def against(peer, ours):
    try:
        seconds = peer.seconds()
    except (ImportError, FileNotFoundError, subprocess.CalledProcessError):
        return f"{peer.name}: not installed"
    ratio = seconds / ours
    text = f"{peer.name} {duration(seconds)}: **{ratio:,.{(ratio < 1) + (ratio < 100)}f}×**"
    if peer.floor:
        missed = ", MISSED" if ratio < peer.floor else ""
        target = f"; target {peer.target:g}" if peer.target else ""
        text += f" (floor {peer.floor:g}{missed}{target})"
    return text


def whole_process(case):
    if case.cold:
        with tempfile.TemporaryDirectory() as empty:
            return command(case.command, NUMBA_CACHE_DIR=empty)
    runs = [command(case.command)]
    while sum(seconds for seconds, _ in runs) < 3:
        runs.append(command(case.command))
    return min(runs)


def row(case):
    called = case.python and (best_time(case.python), peak_memory(case.python))
    run = case.command and whole_process(case)
    cells = [f"{duration(cost[0])}, {cost[1]:,.0f} MiB" if cost else "" for cost in (called, run)]
    peers = "; ".join(against(peer, (called or run)[0]) for peer in case.peers)
    print(case.job, case.size, *cells, peers, sep=" | ", file=sys.stderr)
    return [case.job, case.size, *cells, peers]


def rows(area, sizes):
    """An area's rows, with the sizes of each job together."""
    found, module = {}, importlib.import_module(f"benchmarks.speed.{area}")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for case in module.cases(size, Path(folder)):
                found.setdefault(case.job, []).append(row(case))
    return [line for lines in found.values() for line in lines]


def main():
    areas = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=f"any of {', '.join(areas)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    compileall.compile_dir(genedial.__path__[0], quiet=1)  # as pip does on install
    header = ["Job", "Size", "Python", "Command", "Peer's time, and its ratio to ours"]
    for area in options.areas:
        table = markdown(header, rows(area, options.sizes))
        if set(options.sizes) == set(SIZES):
            publish("speed.md", area, table)


main()
