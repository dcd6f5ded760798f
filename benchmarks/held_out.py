"""What a model makes of a study that it never saw: the rows behind the cards and the tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import atlases
from benchmarks.catalogue import STUDIES
from genedial import circular
from genedial.clocks.draws import OK
from genedial.clocks.matching import panel_of
from genedial.clocks.reading import read_phases
from genedial.evaluate.schedule import Schedule

BLANK = 6.0  # the error of a guess


def read(model, data, *, draws=1, gap=None, cohort=False):
    """The table of ``predict``, with each sample alone or with the draw ``gap`` hours from it."""
    values, _ = panel_of(data, model)
    sample, arranged = Schedule(2 if gap else draws, gap).arrange(data, model.period)
    found = read_phases(
        model,
        replace(arranged, values=values[sample]),
        faults=np.full(len(sample), OK, object),
        study=data.samples["study"].to_numpy()[sample] if cohort else None,
        any_spacing=True,
    )
    table = pd.DataFrame({"phase": found.phase, "lower": np.nan, "upper": np.nan} | found.columns)
    return table[: len(data)]


def averaged(table, data, gap):
    """For a method of single samples: the mean of its answers for two draws ``gap`` hours apart."""
    sample, pairs = Schedule(2, gap).arrange(data, 24)
    moved = table["phase"].to_numpy()[sample] - pairs.time + pairs.time[pairs.group]
    total = pairs.sums(np.nan_to_num(circular.to_unit(moved)))
    return table.assign(phase=np.where(total.any(axis=1), circular.from_unit(total), np.nan))


def outcomes(truth, table):
    """Each sample's error, whether its arc holds the truth, and the arc's width."""
    lower, upper = table["lower"].to_numpy(), table["upper"].to_numpy()
    error = circular.distance(table["phase"].to_numpy(), truth)
    blank = np.isnan(error)
    return pd.DataFrame(
        {
            "error": np.where(blank, BLANK, error),
            "blank": blank,
            "held": np.where(np.isnan(lower), np.nan, circular.on_arc(truth, lower, upper)),
            "width": circular.arc_length(lower, upper),
        }
    )


def in_words(found):
    """Some outcomes as a line of a model's card."""
    return (
        f"mean error {found['error'].mean():.2f} h; {found['held'].mean():.0%} inside the 90% "
        f"arc, which is {found['width'].median():.0f} h wide"
    )


def testable(species):
    """The studies that an atlas of this species is tested on."""
    return [s for s in STUDIES if s.species == species and s.role != "prior"]


def of_atlas(study, *, core=False, **design):
    """The outcomes of a study's samples, with their tissue, from the atlas of all other studies."""
    model = atlases.atlas(study.species, study.name)
    parts = []
    for tissue, data in atlases.tissues_of(study).items():
        if tissue != "blood":  # which has its own models
            table = read(model.core if core else model, data, **design)
            named = table.get("tissue")
            parts.append(outcomes(data.time, table).assign(tissue=tissue, named=named))
    return pd.concat(parts).assign(study=study.name) if parts else None
