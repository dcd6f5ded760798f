"""Single cells with known phases, drawn about the curves of a built-in atlas."""

import gzip
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.model_file import AnyModel
from genedial.data import Dataset, Raw
from genedial.errors import InputError
from genedial.io import table_bytes, write_files
from genedial.parallel import Rng
from genedial.simulate.tissues import in_new_study, load_atlas

MOST_CELLS = 200_000
_DEPTH_SD, _DISPERSION = 0.45, 0.1  # about those of hepatocytes on 10x
_GRADIENT_SD = 0.25  # log2, of each gene along a gradient such as zonation
_BLOCK = 500


@dataclass(frozen=True, eq=False)
class SimulatedCells:
    """Sparse ``counts``, cells × ``genes``. ``samples`` has each cell's ``true_phase``."""

    counts: Any
    genes: pd.Index
    samples: pd.DataFrame
    species: str | None

    def to_dataset(self) -> Dataset:
        """The cells, as ``genedial.read`` would give them."""
        cells = Raw(self.counts, self.samples.index, self.genes, self.samples, "counts")
        return replace(cells, species=self.species, study="simulated").to_dataset()

    def write(self, folder: str | Path) -> None:
        """Write a 10x folder, with the sheet as ``samples.tsv``. It must hold nothing else."""
        from scipy.io import mmwrite

        matrix = io.BytesIO()
        mmwrite(matrix, self.counts.T, field="integer")
        features = "".join(f"{gene}\t{gene}\tGene Expression\n" for gene in self.genes)
        contents = {
            "matrix.mtx.gz": matrix.getvalue(),
            "features.tsv.gz": features.encode(),
            "barcodes.tsv.gz": "".join(f"{name}\n" for name in self.samples.index).encode(),
        }
        files = {name: gzip.compress(text, 1, mtime=0) for name, text in contents.items()}
        files["samples.tsv"] = table_bytes(self.samples.reset_index(), "samples.tsv")
        folder = Path(folder).expanduser()
        for path in sorted(folder.glob("[!.]*")):
            if (
                not path.is_file()
                or path.name not in files
                or path.read_bytes() != files[path.name]
            ):
                raise InputError(f"{path} would be lost or read with the cells. Name a new folder.")
        write_files({folder / name: content for name, content in files.items()})


def cells(
    cells: int = 200,
    *,
    subjects: int = 4,
    cell_types: Sequence[str] = ("liver",),
    phase: Any = None,
    spread: Any = 1.0,
    amplitude: Any = 1.0,
    depth: float = 2000,
    ambient: float = 0.05,
    genes: int = 3000,
    model: AnyModel = "mouse",
    rng: Rng = 0,
) -> SimulatedCells:
    """Simulate UMI counts. Levels and curves depart from the atlas's as a new study's do.

    Parameters
    ----------
    cells
        How many cells of each type each subject gives.
    subjects
        How many donors. They are taken at even steps round the day.
    cell_types
        Tissues of the atlas, each of which stands for one type of cell.
    phase, spread, amplitude
        The cells' mean phase (by default, the hour at which they were taken), the circular SD of
        their phases in hours, and their amplitude as a multiple of the atlas's. Each is a number,
        one for each subject, or cell types × subjects.
    depth
        The median of the cells' total counts.
    ambient
        The share of each cell's counts that comes from all its donor's cells.
    genes
        How many genes: the clock's, and the most abundant others.
    model
        The atlas.
    rng
        The seed.

    Returns
    -------
    SimulatedCells

    Examples
    --------
    >>> from genedial.simulate.cells import cells
    >>> cells(20, subjects=2, genes=500).to_dataset()
    Dataset(40 samples × 500 genes, from counts)
    """
    from scipy import sparse

    atlas = load_atlas(model)
    shape = (len(cell_types), subjects)
    if min(cells, depth, genes, *shape) < 1 or cells * shape[0] * subjects > MOST_CELLS:
        raise InputError(f"Simulate 1 to {MOST_CELLS:,} cells, with at least one gene and count.")
    time = np.arange(subjects) * atlas.period / subjects
    planted = [time if phase is None else phase, spread, amplitude]
    phase, spread, amplitude = (np.broadcast_to(np.asarray(p, float), shape) for p in planted)
    if min(spread.min(), amplitude.min(), ambient, 1 - ambient) < 0:
        raise InputError("`spread=` and `amplitude=` cannot be negative; `ambient=` is 0 to 1.")

    rng, tissues = np.random.default_rng(rng), [atlas.tissue(name) for name in cell_types]
    abundance = np.max([tissue.level for tissue in tissues], axis=0)
    abundance[atlas.core_columns()] = np.inf
    chosen = np.sort(np.argsort(-abundance, kind="stable")[:genes])
    types = [_CellType.about(tissue, chosen, rng) for tissue in tissues]
    true = rng.normal(phase.T[..., None], spread.T[..., None], (*shape[::-1], cells))
    blocks = []
    for donor, phases in enumerate(true):
        own = [(kind, kind.donor(rng), amplitude[k, donor]) for k, kind in enumerate(types)]
        units = circular.to_unit(phases, atlas.period)
        soup = np.mean(
            [
                kind.shares(level, gain * unit[:50], rng).mean(axis=0)
                for (kind, level, gain), unit in zip(own, units, strict=True)
            ],
            axis=0,
        )
        for (kind, level, gain), unit in zip(own, units, strict=True):
            for start in range(0, cells, _BLOCK):
                shares = kind.shares(level, gain * unit[start : start + _BLOCK], rng)
                totals = depth * rng.lognormal(0, _DEPTH_SD, (len(shares), 1))
                counts = rng.poisson(totals * ((1 - ambient) * shares + ambient * soup))
                blocks.append(sparse.csr_array(counts.astype(np.int32)))
    whose, which, _ = np.indices(true.shape).reshape(3, -1)
    sheet = {
        "time": time[whose],
        "subject": [f"donor{number + 1}" for number in whose],
        "cell_type": np.array(cell_types)[which],
        "true_phase": circular.wrap(true.ravel(), atlas.period),
    }
    names = pd.Index([f"cell{number + 1}" for number in range(true.size)], name="sample")
    matrix = sparse.vstack(blocks, format="csr")
    return SimulatedCells(
        matrix, pd.Index(atlas.genes)[chosen], pd.DataFrame(sheet, names), atlas.species
    )


@dataclass(frozen=True)
class _CellType:
    """A type's genes in one study, in log2."""

    level: np.ndarray
    curve: np.ndarray
    gradient: np.ndarray
    noise: np.ndarray

    @classmethod
    def about(cls, tissue: Any, genes: np.ndarray, rng: np.random.Generator) -> "_CellType":
        level, curve = in_new_study(tissue, genes, rng.standard_normal((3, len(genes))))
        return cls(level, curve, rng.normal(0, _GRADIENT_SD, len(genes)), tissue.noise[genes])

    def donor(self, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(self.level, self.noise)

    def shares(self, level: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each gene's share of the RNA of cells at these places in the cycle's plane."""
        logs = level + places @ self.curve + rng.normal(size=(len(places), 1)) * self.gradient
        rates = np.exp2(logs) * rng.standard_gamma(1 / _DISPERSION, logs.shape, np.float32)
        return rates / rates.sum(axis=1, keepdims=True)
