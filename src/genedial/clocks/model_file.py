"""The model file: versioned JSON, never a pickle."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from genedial.clocks.methods import BUILT_ONLY, METHODS, model_type
from genedial.clocks.model import Model
from genedial.errors import InputError, listing
from genedial.io import write_files
from genedial.record import Record

AnyModel: TypeAlias = Model | str | Path | Any  # Any stands for a fitted estimator

FORMAT = "genedial-model"
VERSION = 2
_FOLDER = Path(__file__).with_name("built_in")
BUILT_IN = tuple(sorted(path.stem for path in _FOLDER.glob("*.json")))
MOST_BYTES = 256 * 2**20
# Format 1 did not save its priors. Its files get these: never edit them.
_PRIORS_OF_FORMAT_1 = {
    "time_sd": 1.5 / 24,
    "draw_sd": 1 / 24,
    "new_platform_sd": 0.6,
    "new_platform": 0.05,
    "flat": 0.3,
    "incoherent": 0.15,
    "unrelated": 0.15,
    "stopped": 0.02,
    "stopped_on_new_platform": 0.3,
    "damped": 0.15,
    "damped_amplitude": 0.45,
    "shared_noise": 0.25,
    "tails": 4.0,
    "off_schedule": 0.05,
    "shape_sd": 0.12,
    "noise_samples": 4.0,
    "cohort_spreads": [0.3, 0.05, 0.15, 0.25, 0.25],
    "cohort_gains": [0.02, 0.04, 0.14, 0.35, 0.35, 0.1],
    "cohort_shape_sd": 0.4,
    "weak_cells": 0.2,
    "split_cells": 0.03,
    "stray_cells": 0.002,
}
# Early files of format 2 lack these as well.
_LATER_PRIORS = {
    "cohort_strays": 0.01,
    "cohort_noise_samples": 22.0,
    "cohort_spread_shape_sd": 0.3,
    "cell_dispersion": 0.15,
    "cell_dispersion_worth": 30.0,
    "cell_shared_variance": 0.02,
    "cell_amplitude": 1.1,
    "cell_amplitude_sd": 0.35,
    "pool_level_sd": 0.15,
    "pool_donor_sd": 0.15,
    "ambient_sd": 0.3,
}


def model_bytes(model: Model) -> bytes:
    """The content of a model's file, a line per field."""
    envelope = {"format": FORMAT, "format_version": VERSION, "method": model.method}
    lines = (
        f"{json.dumps(name)}: {json.dumps(value, allow_nan=False)}"
        for name, value in (envelope | model.model_dump(mode="json")).items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def save_model(model: AnyModel, path: str | Path) -> None:
    """Write a model file, whole or not at all.

    Parameters
    ----------
    model
        A model or a fitted estimator.
    path
        Where to write it.

    Examples
    --------
    >>> genedial.save_model(genedial.load_model("mouse"), "copy.json")
    """
    write_files({Path(path): model_bytes(load_model(model))})


def model_path(name: str | Path) -> Path:
    """The file of a built-in model, or else the path itself."""
    if isinstance(name, str) and name in BUILT_IN:
        return _FOLDER / f"{name}.json"
    return Path(name)


def load_model(name: AnyModel) -> Model:
    """Open a model.

    Parameters
    ----------
    name
        The name of a built-in model, or a model file; or a model, or a fitted estimator.

    Returns
    -------
    Model

    Examples
    --------
    >>> genedial.load_model("mouse").time_reference
    'ZT'
    """
    if isinstance(name, Model):
        return name
    if not isinstance(name, str | Path):
        if hasattr(name, "model_type"):
            return name.model_
        raise InputError(f"A model is needed, or its name or file, not a {type(name).__name__}.")
    return _built_in(name) if name in BUILT_IN else _opened(name)


@cache
def _built_in(name: str) -> Model:
    return _opened(name)


def _opened(name: str | Path) -> Model:
    path = model_path(name)
    if not path.is_file():
        raise InputError(f"{name} is neither a file nor a built-in model ({listing(BUILT_IN)}).")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{name} is over {MOST_BYTES >> 20} MiB, the limit for a model file.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged or is not a model file: it is not JSON.") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError(f"{name} is not a genedial model file.")
    version, method = content.pop("format_version", None), str(content.pop("method", None))
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{name} has format version {version}, and this genedial reads up to {VERSION}. "
            "Upgrade genedial to open it."
        )
    if version not in range(1, VERSION + 1):
        raise InputError(f"{name} is damaged: it has no valid format version.")
    if method not in (*METHODS, *BUILT_ONLY):
        raise InputError(f"{name} is damaged or needs a newer genedial: its method is {method!r}.")
    kind = model_type(method)
    with suppress(KeyError, TypeError):  # the method has no cycle, or validation names the damage
        _bring_up_to_date(content, method, version)
    try:
        model = kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        raise InputError(f"{name} is damaged: {fault}.") from None
    if lost := list(_defaulted(model)):
        raise InputError(f"{name} is damaged: it lacks {listing(lost)}.")
    return model


def _defaulted(record: Record) -> Iterator[str]:
    """The fields that fell out of a file, which must not come back as today's defaults."""
    for field, value in record:
        if field not in record.model_fields_set:
            yield field
        elif isinstance(value, Record):
            yield from _defaulted(value)


def _bring_up_to_date(content: dict[str, Any], method: str, version: int) -> None:
    if method == "atlas":
        content.setdefault("knock_outs", None)
        content["atlas"] = {"foreign": [], **content["atlas"]}
        content = content["clock"]
    if version == 1 and method == "dial":
        content |= {"housekeepers": [], "frequency": {}}
    cycle = content["reference"]["cycle"]
    cycle["priors"] = _LATER_PRIORS | (_PRIORS_OF_FORMAT_1 if version == 1 else cycle["priors"])
    if version == 1:
        for unread in ("across_studies", "timed", "untimed", "free"):  # held-out misfits
            del content["reference"][unread]
