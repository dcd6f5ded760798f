"""The largest input that is read. Each limit is checked before the memory is asked for."""

from genedial.errors import InputError

LIMITS = {
    "values": 500_000_000,
    "rows": 5_000_000,
    "cells of text": 100_000_000,
    "lines": 200_000_000,
    "characters in a line": 50_000_000,
    "bytes uncompressed": 10_000_000_000,
    "bytes to unpack at once": 2_000_000_000,
}


def check(what: str, amount: float, name: object) -> None:
    """Refuse the file ``name`` if it has, or is on course to have, too much of ``what``."""
    if amount > LIMITS[what]:
        raise InputError(
            f"{name} is too large: it has about {amount:,.0f} {what}, and the limit is "
            f"{LIMITS[what]:,}. Split it. An .h5ad of any size can be summed by `pseudobulk=`, "
            "or streamed by `predict`."
        )
