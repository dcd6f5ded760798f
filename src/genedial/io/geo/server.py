"""Where GEO keeps its files."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from platformdirs import user_cache_path

from genedial.errors import InputError, listing
from genedial.io.formats.geo_matrix import sample_sheet
from genedial.io.geo.download import Absent, download
from genedial.io.source.file import Source

FILES = "https://ftp.ncbi.nlm.nih.gov"
PAGES = "https://www.ncbi.nlm.nih.gov"


def _place(accession: str) -> str:
    """GEO files its records by the thousand, as in GSE39nnn/GSE39445 and GPLnnn/GPL570."""
    kind = "series" if accession.startswith("GSE") else "platforms"
    return f"geo/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


@dataclass(frozen=True)
class Server:
    """GEO's addresses, and the cache of what they gave."""

    files: str
    pages: str
    cache: Path
    refresh: bool

    @classmethod
    def at(cls, mirror: str | None, cache: str | Path | None, refresh: bool) -> Self:
        """NCBI's servers, unless the caller or the environment names a mirror."""
        mirror = mirror or os.environ.get("GENEDIAL_GEO_MIRROR")
        if mirror and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[!-~]*)?", mirror, re.ASCII):
            raise InputError(f"The mirror must be an http or https address, not {mirror!r}.")
        files, pages = (mirror.rstrip("/"),) * 2 if mirror else (FILES, PAGES)
        root = Path(cache or os.environ.get("GENEDIAL_CACHE") or user_cache_path("genedial"))
        return cls(files, pages, root.expanduser() / quote(urlsplit(files).netloc, ""), refresh)

    def _get(self, url: str, name: str) -> Path:
        return download(url, self.cache / name, refresh=self.refresh)

    def _kept(self, name: str) -> bool:
        return not self.refresh and (self.cache / name).exists()

    def _index(self, series: str, part: str) -> list[str]:
        """The files in one of a series' folders."""
        page = self._get(f"{self.files}/{_place(series)}/{part}/", f"{series}-{part}.index")
        return sorted(set(re.findall(rf'href="({series}[^"/]+)"', page.read_text("latin-1"))))

    def matrices(self, series: str, platform: str | None) -> dict[str, Path]:
        """The series matrix of each platform."""
        base, name = f"{self.files}/{_place(series)}/matrix", f"{series}_series_matrix.txt.gz"
        paths = {}
        if not self._kept(f"{series}-matrix.index"):
            with suppress(Absent):  # a series on several platforms has a file for each instead
                path = self._get(f"{base}/{name}", name)
                paths[str(sample_sheet(Source.at(path))["platform"].iloc[0])] = path
        try:
            listed = [] if paths else self._index(series, "matrix")
        except Absent as absent:
            raise InputError(f"GEO has no public series {series}: {absent}") from None
        form = re.compile(rf"{series}-(GPL\d+)_series_matrix\.txt\.gz")
        names = {found[1]: found[0] for found in map(form.fullmatch, listed) if found}
        if not (known := [*paths, *names]):
            raise InputError(f"GEO has no series matrix for {series}.")
        if platform and platform not in known:
            raise InputError(f"{series} is on {listing(known)}, not {platform}.")
        chosen = [platform] if platform else known
        return {
            key: paths.get(key) or self._get(f"{base}/{names[key]}", names[key]) for key in chosen
        }

    def probe_map(self, platform: str) -> Path:
        """GEO's own annotation of a platform if it has made one, else the submitter's table."""
        curated, submitted = f"{platform}.annot.gz", f"{platform}.soft"
        if not self._kept(submitted):
            with suppress(Absent):
                return self._get(f"{self.files}/{_place(platform)}/annot/{curated}", curated)
        query = f"acc={platform}&targ=self&view=data&form=text"
        return self._get(f"{self.pages}/geo/query/acc.cgi?{query}", submitted)

    def counts(self, series: str) -> Path:
        """The counts that NCBI computes for many human RNA-seq series."""
        name = f"{series}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
        query = f"type=rnaseq_counts&acc={series}&format=file&file={name}"
        return self._get(f"{self.pages}/geo/download/?{query}", name)

    def supplement(self, series: str, name: str) -> Path:
        """One of the submitter's files."""
        safe = quote(name, safe="")
        try:
            return self._get(f"{self.files}/{_place(series)}/suppl/{safe}", f"{series}-{safe}")
        except Absent:
            raise InputError(f"{series} has no file {name}. {self.supplements(series)}") from None

    def supplements(self, series: str) -> str:
        """A sentence that lists the submitter's files."""
        with suppress(Absent):
            if names := self._index(series, "suppl"):
                return f"Its supplementary files are {listing(map(unquote, names), 12)}."
        return "It lists no supplementary files."
