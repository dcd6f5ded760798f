"""Cohorts of simulated clocks, sampled and measured as a study would."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.model_file import AnyModel
from genedial.data import Dataset, Scale, as_dataset
from genedial.errors import InputError, listing
from genedial.io import protect, table_bytes, write_files, write_folder
from genedial.parallel import Rng
from genedial.simulate import clock
from genedial.simulate.genome import atlas_genome, genome, read_clocks

MOST_VALUES = 500_000_000
MOST_CYCLES = 400
_FACTORS, _SHARED = 5, 0.4  # a tissue's genes share this much of their noise, in so many patterns
_READS_PER_CPM = 20  # as in a library of 20 million reads
_MEDIAN_SURVIVAL, _FOLLOW_UP = 8.0, (4.0, 12.0)  # years


@dataclass(frozen=True, eq=False)
class Cohort:
    """Simulated expression, with the truth behind it.

    Attributes
    ----------
    expression
        Samples × genes: log2 values, or counts.
    samples
        By sample: ``time``, ``subject``, ``series``, ``study``, ``condition``, and the true
        ``phase`` (hours), ``chronotype`` (hours ahead) and ``knockdown``. With an outcome, also
        ``duration`` (years) and ``event``.
    genes
        By gene: its ``kind`` (``clock``, ``driven`` or ``flat``), and the ``peak`` (hours),
        ``amplitude`` and ``mesor`` (log2) that it has under a healthy clock.
    scale
        ``log2`` or ``counts``.
    """

    expression: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    scale: Scale
    species: str | None

    def to_frame(self) -> pd.DataFrame:
        """A copy of the expression values."""
        return self.expression.copy()

    def to_dataset(self) -> Dataset:
        """The cohort, ready for analysis."""
        return as_dataset(
            self.expression, samples=self.samples, scale=self.scale, species=self.species
        )

    def write(self, folder: str | Path) -> None:
        """Write ``expression.tsv``, ``samples.tsv`` and, from ``genes``, ``truth.tsv``.

        An earlier simulation in the folder is replaced, but other data never are.
        """
        truth = {Path(folder, "truth.tsv"): table_bytes(self.genes.reset_index())}
        protect(truth.items(), [])
        write_folder(folder, self.expression, self.samples, scale=self.scale, species=self.species)
        write_files(truth)

    def summary(self) -> dict[str, Any]:
        """The cohort's size."""
        return {
            "samples": len(self.samples),
            "subjects": self.samples["subject"].nunique(),
            "genes": len(self.genes),
            "rhythmic_genes": int((self.genes["kind"] != "flat").sum()),
            "conditions": self.samples["condition"].unique().tolist(),
        }

    @property
    def notes(self) -> tuple[str, ...]:
        size = self.summary()
        return (
            f"Simulated {size['samples']:,} samples of {size['subjects']:,} subjects "
            f"({listing(size['conditions'])}) and {size['genes']:,} genes, of which "
            f"{size['rhythmic_genes']:,} follow the clock.",
        )


def cohort(
    *,
    subjects: int = 12,
    times: Sequence[float] | np.ndarray = (0, 4, 8, 12, 16, 20),
    genes: int | None = None,
    tissue: str | None = None,
    model: AnyModel = "mouse",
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
    tissue, model
        Give the genes the names, levels, peaks and noise of this tissue in this built-in atlas,
        and let them vary together, as real genes do.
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
    period, shift
        The length of the cycle, and how far every clock is ahead, in hours.
    noise_sd, subject_sd
        The log2 SDs of measurement noise and of each subject's own level of a gene.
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
    values = _measure(values, noise_sd, species.noise, counts, assay)

    people = _subjects(study, lost, knockdown_gene).assign(chronotype=chronotype)
    if hazard_ratio is not None:
        people = people.assign(**_outcome(lost, hazard_ratio, fate))
    sheet = _sheet(people, time.repeat(replicates, axis=1), hours.repeat(replicates, axis=1))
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


def _measure(
    values: np.ndarray,
    noise_sd: float,
    by_gene: np.ndarray | None,
    counts: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    """Add noise in place, a block at a time so that a large cohort is held only once."""
    measured = values.view(np.int64) if counts else values
    loadings = np.random.default_rng(24).standard_normal((_FACTORS, values.shape[1]))
    rows = max(1, 2**20 // values.shape[1])
    for start in range(0, len(values), rows):
        block = values[start : start + rows]
        noise = rng.standard_normal(block.shape, np.float32)
        if by_gene is not None:
            shared = rng.standard_normal((len(block), _FACTORS)) @ loadings / np.sqrt(_FACTORS)
            noise = by_gene * (np.sqrt(1 - _SHARED) * noise + np.sqrt(_SHARED) * shared)
        block += noise_sd * noise
        if counts:
            depth = _READS_PER_CPM * rng.lognormal(0, 0.2, (len(block), 1))
            measured[start : start + rows] = rng.poisson(depth * np.exp2(block))
        else:
            block.round(4, out=block)  # a file then holds exactly the same values
    return measured


def _subjects(study: str, lost: np.ndarray, gene: str) -> pd.DataFrame:
    width = len(str(len(lost)))
    names = [f"{study}_{number:0{width}}" for number in range(1, len(lost) + 1)]
    label = gene.replace(" ", "").replace(",", "+")
    conditions = [f"{label}_kd{100 * share:.4g}" if share else "control" for share in lost]
    columns = {"subject": names, "series": names, "study": study, "condition": conditions}
    return pd.DataFrame({**columns, "knockdown": lost})


def _outcome(lost: np.ndarray, ratio: float, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Exponential survival, censored where a subject's follow-up ends."""
    death = rng.exponential(_MEDIAN_SURVIVAL / np.log(2) / ratio**lost)
    end = rng.uniform(*_FOLLOW_UP, len(lost))
    return {"duration": np.minimum(death, end), "event": (death <= end).astype(int)}


def _sheet(people: pd.DataFrame, time: np.ndarray, hours: np.ndarray) -> pd.DataFrame:
    each = time.shape[1]
    sheet = people.loc[people.index.repeat(each)]
    sheet.insert(0, "time", time.ravel())
    sheet.insert(5, "phase", circular.wrap(hours.ravel()))
    names = [f"{name}_{draw}" for name in people["subject"] for draw in range(1, each + 1)]
    return sheet.set_axis(pd.Index(names, name="sample"))
