"""What GEO's series matrix and SOFT files have in common: the facts about samples."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from genedial.errors import InputError, listing

Facts = Sequence[tuple[str, str]]  # one sample's (field, text), as in ("title", "Liver 1")
_FIELDS = ("title", "source_name_ch1", "organism_ch1", "platform_id")
_SPECIES = {"Homo sapiens": "human", "Mus musculus": "mouse"}


def sample_sheet(samples: Mapping[str, Facts]) -> pd.DataFrame:
    """A row for each sample. Characteristics are read by key: samples differ in their order."""
    return pd.DataFrame([_row(facts) for facts in samples.values()], index=list(samples))


def species(sheet: pd.DataFrame) -> str | None:
    """``human`` or ``mouse`` if all the samples are."""
    organisms = set(sheet.get("organism", ()))
    return _SPECIES.get(organisms.pop()) if len(organisms) == 1 else None


def probe_symbols(ids: Sequence[str], genes: Iterable[str], platform: str) -> list[str]:
    """Each probe's gene. One without, whose id is a number, is kept from passing as Entrez's."""
    pairs = zip(ids, genes, strict=True)
    return [gene or (f"{platform}:{name}" if name.isdigit() else "") for name, gene in pairs]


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
            key, colon, value = map(str.strip, text.partition(":"))
            if not (colon and key):
                key, value = "characteristics", text
            key += "" if field.endswith("ch1") else field.removeprefix("characteristics")
            key = "sample (GEO)" if key.lower() == "sample" else key
            row[key] = f"{row[key]}; {value}" if key in row else value
    return row
