"""The frozen, validated records that a model file is made of."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, model_validator

_DTYPES = {"int8": "i1", "uint8": "u1", "int16": "<i2", "float16": "<f2", "float32": "<f4"}
_MOST_UNPACKED = 2**28  # bytes


def _frozen_array(numbers: Any) -> np.ndarray:
    array = np.array(numbers, order="C")
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise ValueError("must hold finite numbers only")
    array = array.astype(float)
    array.flags.writeable = False
    return array


Array = Annotated[np.ndarray, PlainValidator(_frozen_array), PlainSerializer(np.ndarray.tolist)]


def _unpacked(given: Any) -> np.ndarray:
    if isinstance(given, dict):
        try:
            content = zlib.decompressobj().decompress(b64decode(given["deflated"]), _MOST_UNPACKED)
            given = np.frombuffer(content, _DTYPES[given["dtype"]]).reshape(given["shape"])
        except (KeyError, TypeError, zlib.error):
            raise ValueError("is not a packed array") from None
    array = np.array(given, order="C")
    if array.dtype.name not in _DTYPES or not np.isfinite(array).all():
        raise ValueError(f"must hold finite numbers, as one of {', '.join(_DTYPES)}")
    array.flags.writeable = False
    return array


def _packed(array: np.ndarray) -> dict[str, Any]:
    content = zlib.compress(array.astype(_DTYPES[array.dtype.name]).tobytes())
    return {
        "dtype": array.dtype.name,
        "shape": array.shape,
        "deflated": b64encode(content).decode(),
    }


# A large array, which keeps its small dtype and is saved in binary.
Packed = Annotated[np.ndarray, PlainValidator(_unpacked), PlainSerializer(_packed)]


@dataclass(frozen=True)
class Shape:
    """An array field's axes: fixed lengths, or names that must agree across one record."""

    axes: tuple[str | int, ...]

    def __init__(self, *axes: str | int) -> None:
        object.__setattr__(self, "axes", axes)


class Record(BaseModel):
    """A frozen, validated part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        lengths: dict[str | int, int] = {}
        for name, about in type(self).model_fields.items():
            for shape in (item for item in about.metadata if isinstance(item, Shape)):
                found = np.shape(getattr(self, name))
                wanted = tuple(
                    axis if isinstance(axis, int) else lengths.setdefault(axis, length)
                    for axis, length in zip(shape.axes, found, strict=False)
                )
                if found != wanted or len(found) != len(shape.axes):
                    raise ValueError(f"{name} has the wrong shape")
        return self
