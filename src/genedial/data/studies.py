"""Several studies as one Dataset."""

from collections.abc import Sequence
from itertools import chain, count

import numpy as np
import pandas as pd

from genedial.data.dataset import Dataset
from genedial.data.matrix import runs, summed
from genedial.errors import InputError, listing
from genedial.genes import match, same_gene


def combine(parts: Sequence[Dataset]) -> Dataset:
    """Stack studies of one species, however each spells its genes.

    A gene is named as the first study that has it spells it, and is missing in the samples of a
    study that lacks it. Sample names stay as they are, even if two studies use the same ones.

    Parameters
    ----------
    parts
        A Dataset for each study.

    Returns
    -------
    Dataset
        All samples, with their ``study`` in the sheet. It has counts if every part has.

    Examples
    --------
    >>> parts = [genedial.simulate(subjects=2, study=name).to_dataset() for name in "ab"]
    >>> genedial.combine(parts).samples["study"].value_counts().to_dict()
    {'a': 12, 'b': 12}
    """
    if not parts:
        raise InputError("There are no studies to combine.")
    if len(parts) == 1:
        return parts[0]
    samples = _stacked_sheets(parts)
    of = {kind: part.samples["study"].iloc[0] for part in parts if (kind := part.find_species())}
    if len(of) > 1:
        which = " and ".join(f"{study} is {kind}" for kind, study in of.items())
        raise InputError(f"Studies of different species cannot be combined: {which}.")
    species = next(iter(of), None)
    genes = _all_genes(parts, species)
    values = np.empty((len(samples), len(genes)))
    edges = np.cumsum([len(part) for part in parts])[:-1]
    found = [match(genes, part.names, available_species=species).columns for part in parts]
    present = np.array([list(map(bool, columns)) for columns in found])
    if not (linked := present[:, present.sum(axis=0) > 1].any(axis=1)).all():
        part = parts[int(linked.argmin())]
        raise InputError(
            f"{part.samples['study'].iloc[0]} shares no gene with the other studies. Its genes "
            f"have names such as {listing(part.names, 3)}; probes need a `gene_map=`."
        )
    for part, columns, target in zip(parts, found, np.split(values, edges), strict=True):
        target[:] = part.gathered(columns)
    counts = sizes = None
    if all(isinstance(part.counts, np.ndarray) for part in parts):
        counts = np.vstack([summed(p.counts, *runs(c)) for p, c in zip(parts, found, strict=True)])
        sizes = np.concatenate([part.library_sizes for part in parts])
    notes = [note for part in parts for note in part.notes]
    shared = present.all(axis=0).sum()
    notes.append(f"The {len(parts)} inputs share {shared:,} of their {len(genes):,} genes.")
    scales, units = {part.scale for part in parts}, {part.time_unit for part in parts}
    return Dataset(
        values,
        genes,
        samples=samples,
        scale=scales.pop() if len(scales) == 1 else "log2",
        species=species,
        notes=tuple(dict.fromkeys(notes)),
        defaulted=frozenset.intersection(*(part.defaulted for part in parts)),
        in_hours=all(part.in_hours for part in parts),
        on_clock=all(part.on_clock for part in parts),
        time_unit=units.pop() if len(units) == 1 else None,
        sign_unknown=any(part.sign_unknown for part in parts),
        counts=counts,
        library_sizes=sizes,
        files=tuple(file for part in parts for file in part.files),
    )


def _all_genes(parts: Sequence[Dataset], species: str | None) -> pd.Index:
    genes: list[str] = []
    for part in parts:
        group, names = same_gene(part.names, species=species)
        found = match(genes, part.names, available_species=species)
        seen = group[[columns[0] for columns in found.columns if columns]]
        genes += names.delete(seen).tolist()
    return pd.Index(genes)


def _stacked_sheets(parts: Sequence[Dataset]) -> pd.DataFrame:
    """The sheets, one under another. Inputs never share a study merely by default."""
    sheets = []
    taken = {name for p in parts if p.sheet_has("study") for name in p.samples["study"].unique()}
    spellings: dict[str, str] = {}
    for part in parts:
        table = part.samples.rename(columns=lambda name: spellings.setdefault(name.lower(), name))
        if table.columns.has_duplicates:
            table = part.samples
        if not part.sheet_has("study"):
            own = {}
            for name in table["study"].unique():
                numbered = chain([name], (f"{name} {number}" for number in count(2)))
                own[name] = next(free for free in numbered if free not in taken)
            table = table.assign(study=table["study"].map(own).to_numpy())
            taken.update(own.values())
        sheets.append(table)
    samples = pd.concat(sheets)
    twice = pd.MultiIndex.from_arrays([samples["study"], samples.index]).duplicated()
    if twice.any():
        raise InputError(
            f"The study {samples['study'][twice].iloc[0]} has "
            f"{listing(samples.index[twice].unique())} in more than one input."
        )
    return samples
