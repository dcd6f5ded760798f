"""``predict``, for bulk samples and single cells alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from genedial.cells.recognise import are_cells, are_normalised_cells
from genedial.cells.result import CellPhases
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.prediction import predict as predict_samples
from genedial.clocks.result import Prediction
from genedial.data import Data, Dataset
from genedial.errors import InputError
from genedial.io import as_dataset

_POOL_THEM = "`genedial.read(data, pseudobulk=COLUMNS)` adds cells up into samples."
_AS_BULK = (
    "These look like single cells, which this model reads as if each were a bulk sample: expect "
    f"little better than chance. A built-in model reads their counts, or {_POOL_THEM}"
)


def predict(
    data: Data | Iterator[Dataset],
    model: AnyModel,
    *,
    samples: pd.DataFrame | None = None,
    by: str | Sequence[str] | None = None,
    draws: int | None = None,
    cohort: bool = False,
    clock_prior: bool = False,
    orthologues: bool = False,
    keep_suspects: bool = False,
    jobs: int = -1,
) -> Prediction | CellPhases:
    """Tell the time in each sample, or in each single cell.

    Parameters
    ----------
    data
        The samples or the cells' raw counts, or the pieces of a large file from
        ``genedial.io.read_chunks``.
    model
        A model, its file, the name of a built-in one, or a fitted estimator.
    samples
        The sample sheet, if ``data`` has none.
    by
        For cells: the sheet's columns that define populations, such as donor and cell type.
    draws
        1 reads each sample alone. By default the timed draws of each series are pooled, unless
        they cannot be one running clock.
    cohort
        Estimate each study's platform offsets from all its samples together.
    clock_prior
        Let the hour of the draw inform the phase.
    orthologues
        Accept data of another species than the model's, through one-to-one orthologues.
    keep_suspects
        Give a phase even to a failed or shallow library.
    jobs
        For cells: how many threads; -1 is one per core.

    Returns
    -------
    Prediction or CellPhases
        Their ``table`` has the same columns. For cells, ``groups`` has the populations.

    Examples
    --------
    >>> data = genedial.simulate(subjects=2).to_dataset()
    >>> genedial.predict(data, "mouse").table["draws"].unique().tolist()
    [6]
    >>> from genedial.simulate.cells import cells
    >>> found = genedial.predict(cells(100, subjects=2).to_dataset(), "mouse", by="subject")
    >>> found.groups["cells"].tolist()
    [100, 100]
    """
    model = load_model(model)
    by = by.split(",") if isinstance(by, str) else by
    pieces = data if isinstance(data, Iterator) else iter([as_dataset(data, samples=samples)])
    if (first := next(pieces, None)) is None:
        raise InputError("There are no samples: these pieces have been read already.")
    if are_normalised_cells(first, model):
        raise InputError(
            "These look like single cells that have been normalised, and a cell's phase needs raw "
            "counts. Put those in X, or name their layer with `genedial.read(data, layer=)`."
        )
    cells = are_cells(first, model)
    if by and not cells:
        raise InputError("`by=` is for the raw counts of single cells; these are bulk samples.")
    if not cells or (not by and not model.healthy):
        found = predict_samples(
            chain([first], pieces),
            model,
            draws=draws,
            cohort=cohort,
            clock_prior=clock_prior,
            orthologues=orthologues,
            keep_suspects=keep_suspects,
        )
        return replace(found, notes=(_AS_BULK, *found.notes)) if cells else found
    if not model.healthy:
        raise InputError(f"A {model.method} model cannot read populations of cells. {_POOL_THEM}")
    if cohort or clock_prior:
        name = "cohort" if cohort else "clock_prior"
        raise InputError(f"`{name}=True` is for bulk samples, and these are cells. {_POOL_THEM}")
    from genedial.cells.prediction import predict_cells  # which loads SciPy

    return predict_cells(first, pieces, model, by=by, orthologues=orthologues, jobs=jobs)
