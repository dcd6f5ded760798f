"""The table of phase methods. A new method is a module, and a line here and in __init__.pyi."""

from pkgutil import resolve_name
from typing import Any

from genedial.errors import InputError, listing

METHODS = {
    "dial": "Dial",
    "timesignature": "TimeSignature",
    "timeteller": "TimeTeller",
    "zeitzeiger": "ZeitZeiger",
    "plsr": "Plsr",
    "differential-plsr": "DifferentialPlsr",
    "timetable": "Timetable",
    "timemachine": "TimeMachine",
}
# Models that a script builds, and that have no estimator.
BUILT_ONLY = {"atlas": "genedial.clocks.atlas:AtlasModel"}


def clock_type(method: str) -> Any:
    """A method's estimator class, imported now."""
    entry = METHODS.get(method.casefold())
    if entry is None:
        raise InputError(f"There is no method {method!r}; choose from {listing(METHODS, 20)}.")
    return resolve_name(f"genedial.clocks:{entry}")


def model_type(method: str) -> Any:
    """The class of a method's models, imported now."""
    if method in BUILT_ONLY:
        return resolve_name(BUILT_ONLY[method])
    return clock_type(method).model_type
