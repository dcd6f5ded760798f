"""Time every feature and print a Markdown table.

Each module of ``benchmarks.speed`` has ``cases(size, folder)``, which yields its jobs at one size;
``large`` is ten times ``usual``, and ``folder`` is for the files that commands read.
"""

import argparse
import importlib
import pkgutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks import speed
from benchmarks.harness import SIZES, best_time, command, peak_memory


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def against(peer, ours):
    try:
        seconds = peer.seconds()
    except (ImportError, FileNotFoundError, subprocess.CalledProcessError):
        return f"{peer.name}: not installed"
    ratio = seconds / ours
    text = f"{peer.name} {duration(seconds)}: **{ratio:,.{1 if ratio < 100 else 0}f}×**"
    if peer.floor:
        missed = ", MISSED" if ratio < peer.floor else ""
        text += f" (floor {peer.floor:g}{missed}; target {peer.target:g})"
    return text


def row(case):
    ours = best_time(case.python)
    cells = [case.job, case.size, f"{duration(ours)}, {peak_memory(case.python):,.0f} MiB", ""]
    if case.command:
        seconds, memory = command(case.command)
        if seconds < 3:
            seconds, memory = min((seconds, memory), command(case.command))
        cells[-1] = f"{duration(seconds)}, {memory:,.0f} MiB"
    return "| " + " | ".join([*cells, "; ".join(against(p, ours) for p in case.peers)]) + " |"


def main():
    areas = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=f"any of {', '.join(areas)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    print("| Job | Size | Python | Command | Peer, and how many times faster the Python call is |")
    print("|---|---|---|---|---|")
    for area in options.areas:
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as folder:
                module = importlib.import_module(f"benchmarks.speed.{area}")
                for case in module.cases(size, Path(folder)):
                    print(row(case), flush=True)


main()
