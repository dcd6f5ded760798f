"""``genedial simulate``."""

from pathlib import Path
from typing import Any

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import commas
from genedial.cli.outputs import say
from genedial.cli.running import Seed
from genedial.errors import InputError


@command(genedial.simulate.cohort)
def simulate(
    *, out: Path, model: str = "mouse", cells: int | None = None, seed: Seed = 0, **options: Any
) -> None:
    """
    Parameters
    ----------
    out
        The folder for expression.tsv, samples.tsv and truth.tsv.
    times
        The sampling times in hours: A,B,… or FIRST:LAST:STEP. By default 0:20:4.
    knockdown
        The share of the gene's transcription that is lost, from 0 to 1: A,B,… or FIRST:LAST:STEP.
    cells
        Write a 10x folder with this many single cells of each subject and `--tissue` (A,B,…).
    seed
        The seed of subjects and noise. The genes are the same for every seed.
    """
    if cells is None:
        result = genedial.simulate.cohort(model=model, rng=seed, **options)
        result.write(out)
        say(*result.notes, f"They are in {out}.")
        return
    from genedial.simulate.cells import cells as simulated

    defaults = genedial.simulate.cohort.__kwdefaults__ or {}
    changed = {name: value for name, value in options.items() if value != defaults[name]}
    if for_bulk := changed.keys() - {"subjects", "genes", "tissue", "counts"}:
        raise InputError(f"`{min(for_bulk)}=` is for bulk samples, not for `cells=`.")
    sizes = {name: options[name] for name in ("subjects", "genes") if options[name]}
    types = commas(options["tissue"] or "liver")
    simulated(cells, cell_types=types, model=model, rng=seed, **sizes).write(out)
    say(f"Simulated {cells:,} cells of each subject and tissue. They are in {out}.")
