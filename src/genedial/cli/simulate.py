"""``genedial simulate``."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

import genedial
from genedial.cli.inputs import commas
from genedial.cli.outputs import say
from genedial.errors import InputError


def simulate(
    *,
    out: Path,
    subjects: int = 12,
    times: str = "0,4,8,12,16,20",
    genes: int | None = None,
    tissue: str | None = None,
    model: str = "mouse",
    cells: int | None = None,
    knockdown: str = "0",
    knockdown_gene: str = "Bmal1",
    chronotype_sd: float = 1.0,
    platform_sd: float = 0.0,
    counts: bool = False,
    study: str | None = None,
    draws: int | None = None,
    replicates: int = 1,
    jitter: float = 0.0,
    random_times: bool = False,
    period: float = 24.0,
    shift: float = 0.0,
    noise_sd: float = 0.25,
    subject_sd: float = 0.15,
    driven_share: float = 0.2,
    hazard_ratio: float | None = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
) -> None:
    """Write a simulated cohort.

    Parameters
    ----------
    out
        The folder for expression.tsv, samples.tsv and truth.tsv.
    subjects
        How many subjects at each level of `--knockdown`.
    times
        The sampling times in hours: A,B,… or FIRST:LAST:STEP.
    genes
        How many genes, the clock's own first: by default 200, or 3,000 of a `--tissue`.
    tissue
        Take the genes' names, levels, peaks and noise from this tissue of a built-in atlas.
    model
        That atlas: mouse, human-tissue or arabidopsis.
    cells
        Write a 10x folder with this many single cells of each subject and `--tissue` (A,B,…).
    knockdown
        The share of the gene's transcription that is lost, from 0 to 1: A,B,… or FIRST:LAST:STEP.
    knockdown_gene
        The clock gene or genes to knock down: A,B,…
    chronotype_sd
        The SD of the subjects' phases, in hours.
    platform_sd
        The SD of a log2 offset per gene that the whole cohort shares.
    counts
        Write read counts in place of log2 values.
    study
        The study's name, which also starts the names of its subjects.
    draws
        Sample each subject at only this many of the times, evenly spaced.
    replicates
        How many measurements of each draw.
    jitter
        The SD of the sampling times round the planned ones, in hours.
    random_times
        Sample at uniformly random times of one cycle.
    period
        The length of the cycle, in hours.
    shift
        How far every clock is ahead, in hours.
    noise_sd
        The log2 SD of measurement noise.
    subject_sd
        The log2 SD of each subject's own level of a gene.
    driven_share
        The share of the other genes that the clock drives.
    hazard_ratio
        Add a survival outcome with this hazard ratio for a full knock-down against none.
    seed
        The seed of subjects and noise. The genes are the same for every seed.
    """
    given = {name: value for name, value in locals().items() if name not in ("out", "seed")}
    if given.pop("cells") is not None:
        _cells(cells, given, seed).write(out)
        say(f"Simulated {cells:,} cells of each subject and tissue. They are in {out}.")
        return
    given |= {"times": _numbers(times, "--times"), "knockdown": _numbers(knockdown, "--knockdown")}
    result = genedial.simulate.cohort(**given, rng=seed)
    result.write(out)
    say(*result.notes, f"They are in {out}.")


def _cells(count: Any, given: dict[str, Any], seed: int) -> Any:
    from genedial.simulate.cells import cells

    changed = {k: v for k, v in given.items() if v != (simulate.__kwdefaults__ or {})[k]}
    if for_bulk := changed.keys() - {"subjects", "genes", "tissue", "model", "counts"}:
        raise InputError(f"`{min(for_bulk)}=` is for bulk samples, not for `cells=`.")
    options = {name: given[name] for name in ("subjects", "genes", "model") if given[name]}
    return cells(count, cell_types=commas(given["tissue"] or "liver"), **options, rng=seed)


def _numbers(text: str, option: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(item) for item in commas(text)]
        first, last, step = map(float, text.split(":"))
        steps = int((last - first) / step + 1e-9)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{option} takes numbers as A,B,… or FIRST:LAST:STEP, not {text!r}."
        ) from None
    if not 0 <= steps < 100_000:
        raise InputError(f"{option} {text} must give from 1 to 100,000 values.")
    return [round(first + step * index, 9) for index in range(steps + 1)]
