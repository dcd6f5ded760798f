"""Download a file into a cache, whole or not at all."""

import gzip
import time
import zlib
from functools import partial
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from genedial import __version__
from genedial.errors import InputError
from genedial.io.limits import check
from genedial.parallel import track

PAUSES = (1, 3, 9)  # seconds before each further try
_BLOCK = 2**18


class Absent(InputError):
    """The server does not have the file."""


def download(url: str, path: Path, *, refresh: bool = False) -> Path:
    """``path``, downloaded from ``url`` unless it is there already and ``refresh`` is off."""
    if path.exists() and not refresh:
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        for pause in (*PAUSES, None):
            try:
                _transfer(url, draft)
                break
            except (OSError, EOFError, HTTPException, zlib.error) as error:
                # Asking again cannot help with these; NCBI uses 403 for some missing files.
                if isinstance(error, HTTPError) and error.code in (400, 403, 404, 410):
                    raise Absent(f"{url} answered {error.code} {error.reason}.") from None
                if pause is None:
                    tries = len(PAUSES) + 1
                    raise InputError(f"Cannot download {url} in {tries} tries: {error}.") from None
                time.sleep(pause)
        return draft.replace(path)


def _transfer(url: str, path: Path) -> None:
    request = Request(url, headers={"User-Agent": f"genedial/{__version__}"})
    with urlopen(request, timeout=60) as response, path.open("wb") as file:
        promised = response.length or 0
        check("bytes uncompressed", promised, path.name)
        blocks = iter(partial(response.read, _BLOCK), b"")
        for block in track(blocks, -(-promised // _BLOCK), f"Downloading {path.name}"):
            file.write(block)
            check("bytes uncompressed", file.tell(), path.name)
        if file.tell() < promised:
            raise EOFError(f"it stopped after {file.tell():,} of {promised:,} bytes")
    _verify(url, path)


def _verify(url: str, path: Path) -> None:
    """A server that states no length can stop early unnoticed, but GEO's files mark their ends."""
    with path.open("rb") as file:
        start = file.read(1024)
        file.seek(max(path.stat().st_size - 1024, 0))
        end = file.read()
    if path.suffix != ".html" and start.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise Absent(f"{url} answered with a web page, not a file.")
    if not start:
        raise EOFError("it is empty")
    if path.suffix == ".gz":
        with gzip.open(path) as unpacked:
            while unpacked.read(2**22):
                check("bytes uncompressed", unpacked.tell(), path.name)
    elif start.startswith(b"^PLATFORM") and b"\t" in end and b"!platform_table_end" not in end:
        raise EOFError("its table has no end")
