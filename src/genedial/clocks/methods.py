"""The table of phase methods. A new method is one new module and one line here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.parallel import Rng

if TYPE_CHECKING:
    from genedial.clocks.estimator import Clock
    from genedial.clocks.model import Model


class Method(NamedTuple):
    module: str
    estimator: str
    reference: str


METHODS = {
    "dial": Method("dial", "Dial", "genedial"),
    "timesignature": Method("timesignature", "TimeSignature", "Braun 2018"),
    "timeteller": Method("timeteller", "TimeTeller", "Vlachou and colleagues"),
    "zeitzeiger": Method("zeitzeiger", "ZeitZeiger", "Hughey 2016"),
    "plsr": Method("plsr", "Plsr", "Laing 2017"),
    "differential-plsr": Method("plsr", "DifferentialPlsr", "Laing 2017"),
    "timetable": Method("timetable", "Timetable", "Ueda 2004"),
    "timemachine": Method("timemachine", "TimeMachine", "Huang and Braun 2024"),
}


def clock_type(method: str) -> "type[Clock]":
    """A method's estimator, imported now."""
    entry = METHODS.get(method.casefold())
    if entry is None:
        raise InputError(f"There is no method {method!r}; choose from {listing(METHODS, 20)}.")
    return getattr(import_module(f"genedial.clocks.{entry.module}"), entry.estimator)


def make_clock(method: str, /, **settings: Any) -> "Clock":
    """A method's estimator with these settings, which may be given as text."""
    return clock_type(method)().set_params(**settings)


def train(
    data: Data,
    *,
    method: str = "dial",
    target: str | None = None,
    time_reference: str | None = None,
    rng: Rng = 0,
    jobs: int = -1,
    **settings: Any,
) -> "Model":
    """Fit a phase model to timed samples.

    Parameters
    ----------
    data
        One study, or several joined by ``genedial.combine``.
    target
        The sheet's column of phases to learn, in hours; by default, ``time``.
    time_reference
        What phase 0 means, such as ``ZT``; by default ``clock``, or the name of ``target``.
    settings
        The method's own settings, as its estimator documents them.
    """
    clock = make_clock(method, rng=rng, jobs=jobs, **settings)
    return clock.fit(data, target, time_reference=time_reference).model_
