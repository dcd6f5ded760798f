"""What GEO's formats have in common."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError, listing

Facts = Sequence[tuple[str, str]]  # one sample's (field, text), as in ("title", "Liver 1")
_FIELDS = ("title", "source_name_ch1", "organism_ch1", "platform_id")
_SPECIES = {"Homo sapiens": "human", "Mus musculus": "mouse"}
_KEY = re.compile(r"\s*([^:]*[^:\s])\s*:")
_NEXT_KEY = re.compile(r"[;,](?=\s*[A-Za-z][^;,:=]{0,40}(?<!\d):(?!//))")  # several in one cell


def sample_sheet(samples: Mapping[str, Facts]) -> pd.DataFrame:
    """A row for each sample. Characteristics are read by key: samples differ in their order."""
    return pd.DataFrame([_row(facts) for facts in samples.values()], index=list(samples))


def species(sheet: pd.DataFrame) -> str | None:
    """``human`` or ``mouse`` if all the samples are."""
    organisms = set(sheet.get("organism", ()))
    return _SPECIES.get(organisms.pop()) if len(organisms) == 1 else None


def platform(sheet: pd.DataFrame) -> str:
    """The accession of the first sample's platform."""
    return str(sheet["platform"].iloc[0]) if "platform" in sheet else "GPL"


def table_lines(lines: Iterator[str], name: object) -> Iterator[str]:
    """The lines up to the one that ends a table."""
    for line in lines:
        if line.startswith(("!", '"!')) and "_table_end" in line[:40].lower():
            return
        yield line
    raise InputError(f"{name} is cut short: a table has no end.")


def study(values: pd.DataFrame, sheet: pd.DataFrame, genes: Mapping[str, str]) -> Raw:
    """Samples × probes, with their genes. A probe's number must not pass as an Entrez id."""
    known = {probe.upper(): gene for probe, gene in genes.items()}  # submitters write 901_AT
    prefix = platform(sheet)
    symbols = [
        known.get(probe.upper()) or (f"{prefix}:{probe}" if probe.isdigit() else "")
        for probe in values.columns
    ]
    named = symbols if any(symbols) else None
    return Raw.of(values, samples=sheet, species=species(sheet), symbols=named)


def no_values(name: object, files: Iterable[str]) -> InputError:
    """The error for a series whose values are not in its table."""
    files = [file for file in files if file and file != "NONE"]
    where = f"its supplementary files: {listing(files, 4)}" if files else "its supplementary files"
    return InputError(
        f"{name} has an empty table, as RNA-seq series do. The counts are in {where}. "
        f"Read those, with `samples={name}` for the sample sheet."
    )


def _row(facts: Facts) -> dict[str, str]:
    row: dict[str, str] = {}
    for field, text in facts:
        if field in _FIELDS:
            row[re.sub("_ch1|_id", "", field)] = text
        elif field.startswith("characteristics") and text:
            for part in _NEXT_KEY.split(text) if _KEY.match(text) else [text]:
                found = _KEY.match(part)
                key, value = (found[1], part[found.end() :]) if found else ("characteristics", part)
                key += "" if field.endswith("ch1") else field.removeprefix("characteristics")
                key, value = "sample (GEO)" if key.lower() == "sample" else key, value.strip(" ;")
                row[key] = f"{row[key]}; {value}" if key in row else value
    return row
