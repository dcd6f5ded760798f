"""The model file: versioned JSON, never a pickle."""

import json
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from genedial.clocks.methods import METHODS, clock_type
from genedial.clocks.model import Model
from genedial.errors import InputError, listing
from genedial.io import write_files

FORMAT = "genedial-model"
VERSION = 1
BUILT_IN = ("mouse", "human-tissue", "human-blood")
MOST_BYTES = 256 * 2**20


def model_bytes(model: Model) -> bytes:
    """The content of a model's file, a line per field."""
    envelope = {"format": FORMAT, "format_version": VERSION, "method": model.method}
    lines = (
        f"{json.dumps(name)}: {json.dumps(value, allow_nan=False)}"
        for name, value in (envelope | model.model_dump(mode="json")).items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def save_model(model: Model, path: str | Path) -> None:
    """Write a model file, whole or not at all."""
    write_files({Path(path): model_bytes(model)})


def model_path(name: str | Path) -> Path:
    """The file of a built-in model, or else the path itself."""
    if isinstance(name, str) and name in BUILT_IN:
        return Path(str(files(__package__) / "built_in" / f"{name}.json"))
    return Path(name)


def load_model(name: str | Path | Model) -> Model:
    """Open a built-in model by name, or a model file. A model is returned as it is."""
    if isinstance(name, Model):
        return name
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
    if version != VERSION:
        raise InputError(f"{name} is damaged: it has no valid format version.")
    if method not in METHODS:
        raise InputError(f"{name} is damaged or needs a newer genedial: its method is {method!r}.")
    model_type = clock_type(method).model_type
    # A field that fell out of the file must not come back as its default.
    if lost := [field for field in model_type.model_fields if field not in content]:
        raise InputError(f"{name} is damaged: it lacks {listing(lost)}.")
    try:
        return model_type.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        raise InputError(f"{name} is damaged: {fault}.") from None
