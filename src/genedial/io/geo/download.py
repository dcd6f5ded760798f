"""Download a file into a cache, whole or not at all."""

import gzip
import re
import time
import zlib
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from genedial import __version__
from genedial.errors import InputError
from genedial.io.source.limits import check
from genedial.parallel import track

PAUSES = (1, 3, 9)  # seconds before each further try
_BLOCK = 2**18
_HEADERS = {"User-Agent": f"genedial/{__version__}"}


class Absent(InputError):
    """The server does not have the file."""


def download(url: str, path: Path, *, refresh: bool = False) -> Path:
    """``path``, downloaded from ``url`` unless it is there already and ``refresh`` is off."""
    if path.exists() and not refresh:
        return path
    from pooch import HTTPDownloader

    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        for pause in (*PAUSES, None):
            try:
                HTTPDownloader(_Progress(draft), _BLOCK, headers=_HEADERS)(url, draft, None)
                _verify(url, draft)
                break
            except (OSError, EOFError, zlib.error) as error:
                status = getattr(getattr(error, "response", None), "status_code", None)
                if status in (400, 404, 410):
                    raise Absent(f"{url} answered {status}.") from None
                if pause is None:
                    refused = status in (401, 403, 429) or isinstance(error, _NotServed)
                    what = "The server refused" if refused else "Cannot download"
                    raise InputError(
                        f"{what} {url} in {len(PAUSES) + 1} tries: {error}. Try again later."
                    ) from None
                time.sleep(pause)
        return draft.replace(path)


class _Progress:
    """What pooch takes as a progress bar. It also holds the download to the limit."""

    def __init__(self, path: Path) -> None:
        self.path, self.total = path, 0

    @cached_property
    def _steps(self) -> Iterator[int]:
        blocks = -(-self.total // _BLOCK)
        return iter(track(range(blocks), blocks, f"Downloading {self.path.name}"))

    def update(self, _: int) -> None:
        check("bytes uncompressed", max(self.total, self.path.stat().st_size), self.path.name)
        next(self._steps, None)

    def close(self) -> None:
        deque(self._steps, maxlen=0)

    reset = close


class _NotServed(OSError):
    """The server sent a page of its own, such as a test for robots, in place of what was asked."""


def _verify(url: str, path: Path) -> None:
    """GEO may answer 200 with a refusal or stop early, but its files mark their ends."""
    with path.open("rb") as file:
        start = file.read(2**16)
        file.seek(max(path.stat().st_size - 1024, 0))
        end = file.read()
    page = start.lower() if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else b""
    if b"captcha" in page:
        raise _NotServed("it asked for a CAPTCHA")
    if url.endswith("/"):
        if not re.search(rb'index of /geo|parent directory|href="gse', page):
            raise _NotServed("it sent a page that is not the list of files")
    elif re.search(rb"could not find a public|is currently private|was deleted by", page):
        raise Absent(f"{url} has no such record.")
    elif page:
        raise _NotServed("it sent a web page, not the file")
    if not start:
        raise EOFError("it is empty")
    if path.suffix == ".soft" and not start.lstrip().startswith(b"^"):
        raise _NotServed("it sent no platform")
    if path.suffix == ".gz":
        with gzip.open(path) as unpacked:
            while unpacked.read(2**22):
                check("bytes uncompressed", unpacked.tell(), path.name)
    elif start.startswith(b"^PLATFORM") and b"\t" in end and b"!platform_table_end" not in end:
        raise EOFError("its table has no end")
