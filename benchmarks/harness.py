"""Time a job through Python and through the command, beside its peer."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

SHARED = Path(os.environ.get("GENEDIAL_SHARED", Path(__file__).parents[2] / "shared"))
SIZES = ("small", "usual", "large")
MIB = 2**20


@dataclass
class Peer:
    """Another tool, or a stated baseline. ``seconds`` measures it; the ratios are peer / ours."""

    name: str
    seconds: Callable[[], float]
    floor: float | None = None
    target: float | None = None


@dataclass
class Case:
    """One job at one size: a Python call, the same job as a command, or both.

    ``cold`` runs the command with nothing compiled. Peers are set against the call, if any.
    """

    job: str
    size: str
    python: Callable[[], object] | None
    command: Sequence[object] | None = None
    peers: Sequence[Peer] = field(default_factory=list)
    cold: bool = False


def best_time(call, budget=0.4):
    """The fastest run in seconds: of four or as many as fit the budget, unless the call is slow."""
    times = []
    while (len(times) < 4 and sum(times) < 6) or (times[0] < 8 and sum(times[1:]) < budget):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(call):
    """The most memory that the call holds at once, above what was held before it, in MiB."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()


def process(arguments, **environment):
    """Seconds and peak resident MiB of a whole process, measured by GNU time."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, **environment},
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(done.stderr)
        return seconds, int(usage.read()) / 1024


def command(arguments, **environment):
    """``process`` for a genedial command."""
    return process([sys.executable, "-m", "genedial", *arguments], **environment)


def r_seconds(script, rscript="Rscript"):
    """Run R code that ends by printing the seconds that its job took."""
    done = subprocess.run([rscript, "-e", script], capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])
