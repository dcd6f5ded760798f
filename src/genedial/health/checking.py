"""``check``: from a model and a data set to a call for each group and each sample."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from genedial import circular, parallel
from genedial.clocks.dial.reference import Checkable
from genedial.clocks.matching import panel_of
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.reading import library_faults
from genedial.cycle.draws import subject_codes
from genedial.data import Data, Dataset
from genedial.errors import InputError
from genedial.health import notes, tables, tissue
from genedial.health.comparison import compare
from genedial.health.panel import LEAST_GENES, ClockGenes
from genedial.health.result import Check
from genedial.health.study import FEW_GENES, LEAST_CONTROLS, examine_study
from genedial.io import as_dataset
from genedial.quality import screen_libraries, unlike_the_rest
from genedial.quality.expressed import expressed, thinned

_MOST_OTHERS = 600
_TRANSCRIPTOME = 2000  # genes
_MOST_COMPARED = 100


def check(
    data: Data,
    model: AnyModel,
    *,
    samples: pd.DataFrame | None = None,
    controls: Mapping[str, object] | None = None,
    by: str | None = None,
    strata: str | None = None,
    orthologues: bool = False,
    keep_suspects: bool = False,
    rng: parallel.Rng = 0,
    jobs: int = -1,
) -> Check:
    """Ask whether the clock ticks, from how its genes move together within each group.

    How far a group's levels are from the controls' is given as ``distance``, and calls nothing.

    Parameters
    ----------
    data
        A Dataset, a DataFrame (samples × genes) or an AnnData. Sampling times help.
    model
        A dial or TimeTeller model, its file, a fitted estimator, or a built-in model's name.
    samples
        The sample sheet, if ``data`` has none.
    controls
        The healthy samples, as in ``{"condition": "WT"}``. Each study uses its own. Without them
        the model is the reference.
    by
        The sheet's column of groups; by default that of the controls, or ``condition``.
    strata
        A column, such as the tissue or the batch, within whose values all is done again.
    orthologues
        Accept data of another species than the model's.
    keep_suspects
        Use failed and shallow libraries too.
    rng
        The seed of the intervals and tests.
    jobs
        The most cores to use; −1 is all.

    Returns
    -------
    Check
        With a ``table`` of samples and one of ``groups``.

    Examples
    --------
    >>> mice = genedial.simulate(subjects=8, genes=30, knockdown=[0, 0.9]).to_dataset()
    >>> genedial.check(mice, "mouse", controls={"condition": "control"}).groups["call"].tolist()
    ['healthy', 'disrupted']
    """
    data, model = as_dataset(data, samples=samples), load_model(model)
    strength, model = partial(tissue.strength, data, model, orthologues), model.core
    if not isinstance(model, Checkable):
        raise InputError(f"check needs a dial or timeteller model, and this is {model.method}.")
    if model.period == circular.DAY:
        data.require_hours()
    values, matching = panel_of(data, model, orthologues=orthologues)
    quality = screen_libraries(data, keep_suspects=keep_suspects)
    usable = (np.isfinite(values).sum(axis=1) >= LEAST_GENES) & (quality.weights > 0)
    if not usable.any():
        problem = f"No sample has {LEAST_GENES} of the clock's genes."
        raise InputError(" ".join([problem, *matching]))
    by = by or next(iter(controls or ()), "condition" if data.sheet_has("condition") else None)
    sheet = _sheet(data, controls, by, strata)[usable]
    if controls and sheet.groupby("study")["control"].sum().max() < LEAST_CONTROLS:
        raise InputError(
            f"`controls=` needs {LEAST_CONTROLS} or more healthy samples of one study that have "
            f"enough of the model's genes, and finds {sheet['control'].sum()} in all."
        )

    everyone, seed = _panel(data, model, values, usable, strength), parallel.seeds(rng, 1)[0]
    studies = sheet.groupby("study", sort=False)
    found = [group for _, study in studies for group in examine_study(everyone, study, seed)]
    status = np.where(quality.weights > 0, FEW_GENES, library_faults(quality))
    table = tables.of_samples(data, model, values, found, status)
    table["control"] = sheet["control"].reindex(table.index, fill_value=False)
    read = table.assign(phase=table["phase"] / model.period)
    for row, finding, _, healthy in found:
        if finding:
            row |= tables.describe_clock(finding, model.period)
        if finding and healthy and len(found) <= _MOST_COMPARED:
            row |= compare(data.values, values, finding, healthy, read, seed, jobs)
    groups = pd.DataFrame([group.row for group in found], columns=tables.COLUMNS)
    said = [*quality.notes, *unlike_the_rest(quality)[1]]
    said += [*notes.on_result(found, groups, table, bool(controls)), *data.notes, *matching]
    findings = tuple(group.finding for group in found)
    return Check(table, groups, findings, data, model, by, tuple(dict.fromkeys(said)))


def _sheet(
    data: Dataset, controls: Mapping[str, object] | None, by: str | None, strata: str | None
) -> pd.DataFrame:
    """The labels that divide the samples, indexed by their places."""
    control = [data.has(*condition) for condition in (controls or {}).items()]
    columns = {
        "study": data.samples["study"].to_numpy(object),
        "stratum": data.column(strata).to_numpy(object) if strata else None,
        "group": data.column(by).astype(object).fillna("unlabelled").to_numpy() if by else "all",
        "control": np.logical_and.reduce(control) if control else False,
    }
    return pd.DataFrame(columns)


def _panel(
    data: Dataset, model: Checkable, values: np.ndarray, usable: np.ndarray, strength: Callable
) -> ClockGenes:
    rows = np.flatnonzero(usable)
    # With housekeepers, the user has said how to normalise.
    at_large = expressed(data.whole, rows)[:, : 0 if data.housekeepers else None]
    others = np.zeros((len(data), thinned(at_large, _MOST_OTHERS).shape[1]), np.float32)
    others[rows] = thinned(at_large, _MOST_OTHERS)
    return ClockGenes(
        cycle=model.reference.cycle,
        genes=np.array(model.genes, object),
        values=values.astype(float),
        rows=np.arange(len(data)),
        phase=data.time / model.period + model.reference.lead,
        subject=subject_codes(data),
        series=data.series_codes(),
        others=others,
        unchosen=len(data.whole.genes) > _TRANSCRIPTOME and bool(others.size),
        weight=np.ones(len(data)),
        strength_of=strength,
    )
