"""The table of phase methods. A new method is one new module and one line here."""

from importlib import import_module
from pkgutil import resolve_name
from typing import Any, NamedTuple

from genedial.errors import InputError, listing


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
# Models that a script builds, and that have no estimator.
BUILT_ONLY = {"atlas": "genedial.clocks.atlas:AtlasModel"}


def clock_type(method: str) -> Any:
    """A method's estimator class, imported now."""
    entry = METHODS.get(method.casefold())
    if entry is None:
        raise InputError(f"There is no method {method!r}; choose from {listing(METHODS, 20)}.")
    return getattr(import_module(f"genedial.clocks.{entry.module}"), entry.estimator)


def model_type(method: str) -> Any:
    """The class of a method's models, imported now."""
    if method in BUILT_ONLY:
        return resolve_name(BUILT_ONLY[method])
    return clock_type(method).model_type
