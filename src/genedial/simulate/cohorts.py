"""A simulated study: who is sampled, and when."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genedial import circular
from genedial.errors import InputError, listing
from genedial.parallel import Rng
from genedial.simulate import clock
from genedial.simulate.genome import atlas_genome, genome
from genedial.simulate.readouts import read_clocks
from genedial.simulate.result import Cohort

if TYPE_CHECKING:
    from genedial.clocks.model_file import AnyModel

MOST_VALUES = 500_000_000
MOST_CYCLES = 400
_MEDIAN_SURVIVAL, _FOLLOW_UP = 8.0, (4.0, 12.0)  # years


def cohort(
    *,
    subjects: int = 12,
    times: Sequence[float] | np.ndarray = (0, 4, 8, 12, 16, 20),
    genes: int | None = None,
    tissue: str | None = None,
    model: "AnyModel" = "mouse",
    knockdown: float | Sequence[float] | np.ndarray = 0.0,
    knockdown_gene: str = "Bmal1",
    chronotype_sd: float = 1.0,
    platform_sd: float = 0.0,
    counts: bool = False,
    study: str | None = None,
    draws: int | None = None,
    replicates: int = 1,
    jitter: float = 0.0,
    random_times: bool = False,
    period: float = circular.DAY,
    shift: float = 0.0,
    noise_sd: float = 0.25,
    subject_sd: float = 0.15,
    driven_share: float = 0.2,
    hazard_ratio: float | None = None,
    rng: Rng = 0,
) -> Cohort:
    """Simulate a study from a stochastic model of the clock's feedback loops.

    Every cohort has the same genes with the same baselines, whatever ``rng`` is, so a model
    trained on one applies to another. A sample's true phase is
    ``time × 24 / period + shift + chronotype``.

    Parameters
    ----------
    subjects
        How many subjects at each level of ``knockdown``.
    times
        The sampling times, in hours.
    genes
        How many genes, the clock's own first: by default 200, or 3,000 of a ``tissue``.
    tissue
        Give the genes the names, levels, peaks and shared noise of this tissue of an atlas.
    model
        That atlas: mouse, human-tissue or arabidopsis.
    knockdown
        The share of ``knockdown_gene``'s transcription that is lost, from 0 to 1, or several.
    knockdown_gene
        A clock gene, or several as in ``"Cry1,Cry2"``.
    chronotype_sd
        The SD of the subjects' phases, in hours.
    platform_sd
        The SD of a log2 offset per gene that the whole cohort shares.
    counts
        Give read counts in place of log2 values.
    study
        The study's name, which also starts the names of its subjects. By default ``simulated``,
        with a number for its platform if it has one of its own.
    draws
        Sample each subject at only this many of ``times``, evenly spaced; subjects take turns.
    replicates
        How many measurements of each draw.
    jitter
        The SD of the sampling times round the planned ones, in hours.
    random_times
        Sample at uniformly random times of one cycle in place of ``times``.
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
    rng
        The seed of subjects and noise.

    Returns
    -------
    Cohort
        The expression, with the truth about each sample and gene.

    Examples
    --------
    >>> genedial.simulate(subjects=3, counts=True).to_dataset()
    Dataset(18 samples × 200 genes, from counts)

    References
    ----------
    Vlachou et al., TimeTeller, test Θ on a stochastic clock under graded Bmal1 knock-down.
    """
    levels, planned = np.atleast_1d(np.asarray(knockdown, float)), np.asarray(times, float)
    draws = len(planned) if draws is None else draws
    genes = (3000 if tissue else 200) if genes is None else genes
    _within(-1e6, 1e6, times=planned, shift=shift)
    _within(1, np.inf, subjects=subjects, replicates=replicates, draws=draws)
    _within(len(clock.GENES), np.inf, genes=genes)
    _within(0, 1, knockdown=levels, driven_share=driven_share)
    _within(0, 24, chronotype_sd=chronotype_sd, jitter=jitter)
    _within(0, 4, platform_sd=platform_sd, noise_sd=noise_sd, subject_sd=subject_sd)
    _within(1e-3, 1e6, period=period, hazard_ratio=1 if hazard_ratio is None else hazard_ratio)
    if subjects * len(levels) * draws * replicates * genes > MOST_VALUES:
        raise InputError(f"A cohort can hold at most {MOST_VALUES:,} values (samples × genes).")

    # A stream for each purpose: changing one option leaves the rest of the cohort as it was.
    design, body, clocks, platform, assay, fate = np.random.default_rng(rng).spawn(6)
    lost = np.repeat(levels, subjects)
    if random_times:
        time = np.sort(design.uniform(0, period, (len(lost), draws)))
    else:
        time = _schedule(planned, np.tile(np.arange(subjects), len(levels)), draws, period)
    time = np.round(time + design.normal(0, jitter, time.shape), 4)
    chronotype = body.normal(0, chronotype_sd, len(lost))
    hours = time * (circular.DAY / period) + shift + chronotype[:, None]

    species = atlas_genome(genes, tissue, model) if tissue else genome(genes, driven_share)
    readouts = read_clocks(hours, 1 - np.outer(_targets(knockdown_gene), lost), clocks)
    values = species.express(readouts.repeat(replicates, axis=1).reshape(-1, readouts.shape[2]))
    by_subject = values.reshape(len(lost), -1, genes)
    by_subject += platform.normal(0, platform_sd, genes)
    study = study or (f"simulated{platform.integers(10**4)}" if platform_sd else "simulated")
    by_subject += subject_sd * body.standard_normal((len(lost), 1, genes), np.float32)
    values = species.measure(values, noise_sd, counts, assay)

    width, label = len(str(len(lost))), knockdown_gene.replace(" ", "").replace(",", "+")
    names = [f"{study}_{number:0{width}}" for number in range(1, len(lost) + 1)]
    conditions = [f"{label}_kd{100 * share:.4g}" if share else "control" for share in lost]
    people: dict = {"subject": names, "series": names, "study": study, "condition": conditions}
    people |= {"knockdown": lost, "chronotype": chronotype}
    if hazard_ratio is not None:  # exponential survival, censored where follow-up ends
        death = fate.exponential(_MEDIAN_SURVIVAL / np.log(2) / hazard_ratio**lost)
        end = fate.uniform(*_FOLLOW_UP, len(lost))
        people |= {"duration": np.minimum(death, end), "event": (death <= end).astype(int)}
    each = range(1, draws * replicates + 1)
    sheet = pd.DataFrame(people).iloc[np.arange(len(lost)).repeat(len(each))]
    sheet.index = pd.Index([f"{name}_{draw}" for name in names for draw in each], name="sample")
    sheet.insert(0, "time", time.repeat(replicates))
    sheet.insert(5, "phase", circular.wrap(hours.repeat(replicates)))
    expression = pd.DataFrame(values, sheet.index, species.truth.index, copy=False)
    return Cohort(expression, sheet, species.truth, "counts" if counts else "log2", species.species)


def _within(low: float, high: float, **options: float | np.ndarray) -> None:
    for name, value in options.items():
        if not (np.size(value) and np.all((low <= value) & (value <= high))):
            bounds = f"at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
            raise InputError(f"{name} must be {bounds}, not {listing(np.ravel(value)) or 'empty'}.")


def _schedule(times: np.ndarray, turn: np.ndarray, draws: int, period: float) -> np.ndarray:
    """Subjects × draws of the planned times."""
    if draws > len(times):
        raise InputError(f"There are {len(times)} times, too few for {draws} draws per subject.")
    if np.ptp(times) > MOST_CYCLES * period:
        raise InputError(f"The times can span at most {MOST_CYCLES} cycles.")
    picks = (turn[:, None] + np.arange(draws) * len(times) // draws) % len(times)
    return times[np.sort(picks)]


def _targets(names: str) -> np.ndarray:
    """Which of the clock's genes are named."""
    wanted = [name.strip().title().replace("Bmal1", "Arntl") for name in names.split(",")]
    if not set(wanted) <= set(clock.GENES):
        known = ", ".join(clock.GENES).replace("Arntl", "Bmal1 (Arntl)")
        raise InputError(f"Cannot knock down {names!r}; the clock's genes are {known}.")
    return np.isin(clock.GENES, wanted)
