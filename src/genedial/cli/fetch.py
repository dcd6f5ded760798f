"""``genedial fetch``."""

from pathlib import Path

from genedial.cli.outputs import say
from genedial.cli.running import DEFAULT_RUNNING


def fetch(
    accessions: list[str],
    /,
    *,
    out: Path | None = None,
    platform: str | None = None,
    file: str | None = None,
    cache: Path | None = None,
    refresh: bool = False,
    mirror: str | None = None,
) -> None:
    """Download a GEO series.

    Parameters
    ----------
    accessions
        One or more series, such as GSE39445.
    out
        The folder to write; by default, one named after the series. Several series, or several
        platforms, each get a folder inside it.
    platform
        Fetch only this platform, such as GPL570.
    file
        A supplementary file to take the values from, for a series with an empty table.
    cache
        Where downloads are kept; by default $GENEDIAL_CACHE, or your cache folder.
    refresh
        Download again what the cache has.
    mirror
        The address of a server with NCBI's paths; by default $GENEDIAL_GEO_MIRROR, or NCBI.
    """
    from genedial.io.fetch import fetch

    with DEFAULT_RUNNING.context():
        for accession in accessions:
            folder = out / accession.strip().upper() if out and len(accessions) > 1 else out
            found = fetch(
                accession,
                folder,
                platform=platform,
                file=file,
                cache=cache,
                refresh=refresh,
                mirror=mirror,
            )
            say(*found.notes)
