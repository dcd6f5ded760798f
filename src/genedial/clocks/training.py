"""From timed samples to a model."""

from typing import Any

import pandas as pd

from genedial.clocks.adaptation import adapt_model
from genedial.clocks.estimator import Clock
from genedial.clocks.methods import clock_type
from genedial.clocks.model import Model
from genedial.clocks.model_file import AnyModel, load_model
from genedial.clocks.training_set import Training, reference_of, trusted_phases
from genedial.data import Data
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.parallel import Rng


def make_clock(method: str, /, **settings: Any) -> Clock:
    """A method's estimator.

    Parameters
    ----------
    method, **settings
        Its name, and its settings, which may be given as text.

    Returns
    -------
    Clock

    Examples
    --------
    >>> genedial.clocks.make_clock("dial", panel_size="8").panel_size
    8
    """
    return clock_type(method)().set_params(**settings)


def train(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    method: str = "dial",
    base: AnyModel | None = None,
    target: str | None = None,
    time_reference: str | None = None,
    keep_suspects: bool = False,
    rng: Rng = 0,
    jobs: int = -1,
    **settings: Any,
) -> Model:
    """Fit a phase model to timed samples.

    Parameters
    ----------
    data, samples
        One study, or several joined by ``genedial.combine``; and the sheet, if it has none.
    method
        dial, timesignature, timeteller, zeitzeiger, plsr, differential-plsr, timetable or
        timemachine.
    base
        Adapt this model or built-in model to the samples, and train no new one. A dozen will do.
    target
        The sheet's column of phases to learn, in hours; by default, ``time``.
    time_reference
        What phase 0 means, such as ``ZT``; by default the name of ``target``, what the
        times or ``base`` show, or ``clock``.
    keep_suspects
        Train even on samples that look failed, outlying or mislabelled.
    rng, jobs
        The seed of the folds and resamples, and how many threads; -1 is one per core.
    **settings
        The method's own settings, as its estimator documents them.

    Returns
    -------
    Model

    Examples
    --------
    >>> data = genedial.simulate(subjects=6, genes=19).to_dataset()
    >>> len(genedial.train(data, panel_size=8).genes)
    8
    """
    data = as_dataset(data, samples=samples)
    if base is None:
        data.require_sign()  # a base model tests the sign itself
        clock = make_clock(method, keep_suspects=keep_suspects, rng=rng, jobs=jobs, **settings)
        return clock.fit(data, target, time_reference=time_reference).model_
    if settings or method != "dial":
        raise InputError("`base=` keeps that model's method and settings, so give neither.")
    base = load_model(base)
    if base.species and (found := data.find_species()) not in (None, base.species):
        raise InputError(f"The data are {found}, so they cannot adapt a model for {base.species}.")
    reference = time_reference or reference_of(data, target) or base.time_reference
    if base.from_melatonin_onset and not target:
        raise InputError("This model tells melatonin phase: name that column with `target=`.")
    phase, notes = trusted_phases(data, target, base.period, keep_suspects)
    model = adapt_model(base, Training.of(data, phase, base.period), rng=rng, jobs=jobs)
    return model.model_copy(update={"time_reference": reference}).noting(*notes)
