"""The atlases of the catalogue's studies, whole or with one study held out."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import genedial
from benchmarks import studies
from benchmarks.catalogue import BLOCKS, BY_NAME, KNOCK_OUTS, STUDIES, TISSUES, WEAK_CLOCKS, Study
from benchmarks.harness import SHARED
from genedial.clocks.atlas.building import build_atlas
from genedial.clocks.atlas.knock_outs import KnockOuts
from genedial.clocks.atlas.profiles import Profile, summarise
from genedial.cycle.posterior import Calibration
from genedial.genes import arabidopsis, reading, table

PLANT_CLOCK = (
    *("CCA1", "LHY", "RVE8", "LNK1", "LNK2", "PRR9", "PRR7", "PRR5", "PRR3", "TOC1", "GI"),
    *("ELF3", "ELF4", "LUX"),
)
CLOCKS = {
    "mouse": studies.CLOCK_GENES,
    "human": tuple(map(str.upper, studies.CLOCK_GENES)),
    "arabidopsis": PLANT_CLOCK,
}
PRIORS = {"human": ("baboon", "mouse")}
_TISSUE = {part: tissue for tissue, parts in TISSUES.items() for part in parts}
_SPELLED = {"Bmal1": "Arntl", "BMAL1": "ARNTL"}  # as most data and papers have it


def studies_of(species, without=None):
    """The studies that a species' atlas learns from."""
    kinds = (species, *PRIORS.get(species, ()))
    return [s for kind in kinds for s in STUDIES if s.species == kind and s.name != without]


def tissues_of(study: Study):
    """Each tissue's healthy samples, with times on the model's reference."""
    return {
        tissue: data
        for folder in study.folders
        for tissue, data in _tissues(study.name, folder).items()
    }


@cache
def _tissues(name, folder):
    study = BY_NAME[name]
    if study.scale:
        data = genedial.read(SHARED / "data" / folder, scale=study.scale)
    else:
        data = studies.study(folder)
    if study.probes:
        data = data.select(study.probes)
        data = replace(data, genes=data.genes.map(study.probes))
    faulty = data.samples["subject"].isin(study.left_out) | data.samples.index.isin(study.left_out)
    data = data.take(~studies.knocked_out(data) & ~faulty.to_numpy())
    sheet = data.samples.assign(time=data.time + study.later, study=name)
    data = replace(data, samples=sheet, species=study.species.replace("baboon", "human"))
    if study.folders[folder]:
        return {study.folders[folder]: data}
    parts = sheet["subject"].str.lower()
    tissue = parts.map(_TISSUE).fillna(parts.str.replace("_", " ")).to_numpy()
    return {one: data.take(tissue == one) for one in pd.unique(tissue)}


def symbols(names, source, target):
    """Each name's approved symbol in the target species; NaN where it has none."""
    if source == "arabidopsis":
        genes = arabidopsis.read(list(names))[0]
        return pd.Index([arabidopsis.symbol(arabidopsis.code(gene)) for gene in genes]).where(
            genes >= 0
        )
    genes = reading.read(list(names), source, borrow=True)[0]
    if source != target:
        genes = table.orthologues(genes, source)
    symbols = pd.Index(table.column(target, "symbol")[genes].astype(str))
    return symbols.map(lambda symbol: _SPELLED.get(symbol, symbol)).where(genes >= 0)


_read_names = {}


def named(data, species):
    """The values as a table, a column per gene of this species."""
    key = (id(data.genes), species)
    if key not in _read_names:
        _read_names[key] = data.genes, symbols(data.genes, data.species, species)
    # A tissue's table leaves out the genes that it does not express.
    return pd.DataFrame(np.nan_to_num(data.values).T).groupby(_read_names[key][1]).mean().T


@cache
def profiles(name, species):
    study, found = BY_NAME[name], []
    for tissue, data in tissues_of(study).items():
        summary = summarise(named(data, species), data.time / 24, data.series_codes())
        if not study.levels:
            summary["level"] = np.nan
        foreign = None if study.species == species else study.species
        found.append(Profile(name, tissue, summary, foreign, study.role != "prior"))
    return found


@cache
def strong_clocks(name, all_genes=False):
    """A study's clock genes, or all its genes, in the tissues that have a strong clock."""
    study, parts = BY_NAME[name], []
    for tissue, data in tissues_of(study).items():
        if tissue not in WEAK_CLOCKS:
            values = named(data, study.species)
            values = values if all_genes else values.filter(CLOCKS[study.species])
            subject = name + " " + data.samples["subject"].astype(str)
            sheet = data.samples[["time", "series", "study"]].assign(subject=subject)
            sheet.index = tissue + " " + sheet.index
            parts.append((values.set_axis(sheet.index), sheet))
    if not parts:
        return None
    values, sheet = map(pd.concat, zip(*parts, strict=True))
    return genedial.as_dataset(
        values.dropna(axis=1), samples=sheet, scale="none", species=study.species
    )


@cache
def core(species, without=None):
    own = [s for s in studies_of(species, without) if s.species == species and s.role != "prior"]
    parts = [strong_clocks(study.name) for study in own]
    data = genedial.combine([part for part in parts if part is not None])
    reference = "clock" if species == "human" else "ZT"
    model = genedial.train(data, time_reference=reference, keep_suspects=True, jobs=1)
    # Dial's arcs hold for the average new study, and these must hold for each.
    own, least = model.calibration, calibration(species)
    wider = own.model_copy(
        update={
            "scatter": max(own.scatter, model.reference.cycle.priors.time_sd),
            "levels": tuple(map(max, own.levels, (*least.levels, least.levels[1]))),
        }
    )
    return model.model_copy(update={"calibration": wider})


def calibration(species):
    """Chosen on the design studies. A human posterior is so vague that less of it is needed."""
    alone = 0.8 if species == "human" else 0.89
    return Calibration(temperature=1.0, scatter=1.8 / 24, levels=(alone, 0.88, 0.88))


def knock_outs(species):
    if species == "arabidopsis":
        return None
    spelled = dict(zip(CLOCKS["mouse"], CLOCKS[species], strict=True))
    patterns = {
        kind: {
            spelled[gene]: level
            for block, level in zip(BLOCKS, levels, strict=True)
            for gene in block
            if gene not in deleted
        }
        for kind, (levels, deleted) in KNOCK_OUTS.items()
    }
    return KnockOuts(patterns=patterns)


@cache
def atlas(species, without=None):
    parts = [part for s in studies_of(species, without) for part in profiles(s.name, species)]
    return build_atlas(parts, core(species, without), calibration(species), knock_outs(species))
