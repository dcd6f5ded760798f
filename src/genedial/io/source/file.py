"""A file as bytes or as lines of text, whatever its compression and encoding."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, Self

from genedial.errors import InputError
from genedial.io.source.limits import LIMITS, check

START = 2**16  # the bytes from which the format is told
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
DAMAGE = (EOFError, OSError, NotImplementedError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Source:
    """A file, or ``content`` that stands in for it: a pipe's bytes, or a worksheet as text."""

    path: Path
    content: bytes | None = None
    sheet: str = ""

    @classmethod
    def at(cls, path: str | Path) -> Self:
        """The file at ``path``, if it is there and not too large."""
        path = Path(path).expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file in it.")
        try:
            with path.open("rb") as stream:
                return cls(path, None if path.is_file() else _read_all(stream, path))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def stem(self) -> str:
        """The file's name without its type and compression."""
        packed = self.path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
        return (self.path.with_suffix("") if packed else self.path).stem

    @cached_property
    def start(self) -> bytes:
        """The first bytes, uncompressed."""
        with self._streams() as (_, stream):
            return stream.read(START)

    @cached_property
    def head(self) -> list[str]:
        """The first lines."""
        ends = max(self.start.count(b"\n"), self.start.count(b"\r"))
        return list(islice(self.lines(), min(200, 1 + ends)))

    @cached_property
    def size(self) -> float:
        """The bytes uncompressed, going by how well the start of the file is compressed."""
        with self._streams() as (packed, stream):
            whole = self.path.stat().st_size if self.content is None else len(self.content)
            seen = 0
            while packed.tell() < 4 * START and seen < 2**27:
                if not (block := stream.read(START)):
                    return seen
                seen += len(block)
            return seen * whole / packed.tell()

    def file(self) -> Path | IO[bytes]:
        """Something for a library to open: the path, or the bytes if they had to be unpacked."""
        with self._streams() as (packed, stream):
            if stream is packed and self.content is None:
                return self.path
            check("bytes to unpack at once", self.size, self)
            return io.BytesIO(_read_all(stream, self))

    def lines(self) -> Iterator[str]:
        """Every line, without its ending."""
        check("bytes uncompressed", self.size, self)
        check("lines", self.start.count(b"\n") * self.size / START, self)
        done = count()
        try:
            yield from (line for line, _ in zip(self._decoded(), done, strict=False))
        except UnicodeDecodeError:
            yield from islice(self._recoded._decoded(), next(done), None)

    def _decoded(self) -> Iterator[str]:
        longest, characters = LIMITS["characters in a line"], 0
        with self._streams() as (_, stream):
            text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
            while block := text.read(2**18):
                rest = text.readline(longest + 1)
                check("characters in a line", len(rest), self)
                block += rest
                block = block.replace("\0", "") if "\0" in block else block  # the search is quicker
                if "\r" in block:  # among line feeds, one before a tab was pasted with its cell
                    block = block.replace("\r\t", "\t") if b"\n" in self.start else block
                    block = block.replace("\r\n", "\n").replace("\r", "\n")
                check("bytes uncompressed", characters := characters + len(block), self)
                yield from unicodedata.normalize("NFC", block).removesuffix("\n").split("\n")

    @cached_property
    def _recoded(self) -> "Source":
        """A text that is not UTF-8, in UTF-8."""
        from charset_normalizer import from_bytes

        with self._streams() as (_, stream):
            whole = _read_all(stream, self)
        text = from_bytes(whole, cp_isolation=["utf_16", "cp1252"], threshold=100).best()
        if text is None:
            raise InputError(f"{self} is not text in UTF-8, UTF-16 or Windows-1252. Save it again.")
        return Source(self.path, str(text).encode())

    @contextmanager
    def _streams(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The file as stored, and as unpacked."""
        with ExitStack() as stack:
            packed = self.path.open("rb") if self.content is None else io.BytesIO(self.content)
            stack.enter_context(packed)
            try:
                yield packed, stack.enter_context(self._unpack(packed))
            except DAMAGE as error:
                raise InputError(f"{self} is damaged or cut short: {error}.") from None

    def _unpack(self, packed: IO[bytes]) -> IO[bytes]:
        magic = packed.read(8)
        packed.seek(0)
        if magic.startswith(b"PK\3\4"):
            archive = zipfile.ZipFile(packed)
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
            if len(names) == 1 and not archive.getinfo(names[0]).flag_bits & 1:  # 1: encrypted
                return archive.open(names[0])
            packed.seek(0)
        return next(
            (way(packed) for key, way in UNPACKERS.items() if magic.startswith(key)), packed
        )


@contextmanager
def library_errors(source: Source, kind: str, extra: str = "") -> Iterator[None]:
    """Report a library's absence, or its failure on a damaged file, as bad input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # parsers of binary formats raise anything
        if extra and isinstance(error, ImportError):
            raise InputError(f"To read {source}, install genedial's `{extra}` extra.") from None
        raise InputError(f"Cannot read {source} as {kind}: {error}") from None


def _read_all(stream: IO[bytes], name: object) -> bytes:
    content = io.BytesIO()
    while block := stream.read(2**24):
        check("bytes to unpack at once", content.tell() + len(block), name)
        content.write(block)
    return content.getvalue()
