"""From timed samples to a model."""

from typing import Any

import pandas as pd

from genedial.clocks.estimator import Clock
from genedial.clocks.methods import clock_type
from genedial.clocks.model import Model
from genedial.data import Data, as_dataset
from genedial.parallel import Rng


def make_clock(method: str, /, **settings: Any) -> Clock:
    """A method's estimator with these settings, which may be given as text."""
    return clock_type(method)().set_params(**settings)


def train(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    method: str = "dial",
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
        The name of a phase method.
    target
        The sheet's column of phases to learn, in hours; by default, ``time``.
    time_reference
        What phase 0 means, such as ``ZT``; by default ``clock``, or the name of ``target``.
    keep_suspects
        Train even on samples that ``genedial.quality.screen`` names.
    settings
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
    clock = make_clock(method, keep_suspects=keep_suspects, rng=rng, jobs=jobs, **settings)
    return clock.fit(
        as_dataset(data, samples=samples), target, time_reference=time_reference
    ).model_
