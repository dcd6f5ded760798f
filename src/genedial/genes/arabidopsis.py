"""Arabidopsis genes. An AGI code gives its chromosome and its place on it, so needs no table."""

import re
from collections.abc import Sequence

import numpy as np

from genedial.genes.table import UNKNOWN, Kind

SPECIES = "arabidopsis"
_CHROMOSOMES = "12345CM"
_PLACES = 100_000
_CODE = re.compile(r"(?:GENE:)?AT([1-5CM])G(\d{5})(?:\.\d{1,2})?(?:\.(?:ARAPORT11|TAIR10)\S*)?")

# The clock's genes and the usual housekeepers, by their well-known symbols. Model-labelled.
_SYMBOLS = {
    "AT2G46830": "CCA1",
    "AT1G01060": "LHY LHY1",
    "AT5G17300": "RVE1",
    "AT5G02840": "RVE4 LCL1",
    "AT5G52660": "RVE6",
    "AT3G09600": "RVE8 LCL5",
    "AT5G64170": "LNK1",
    "AT3G54500": "LNK2",
    "AT2G46790": "PRR9 APRR9",
    "AT5G02810": "PRR7 APRR7",
    "AT5G24470": "PRR5 APRR5",
    "AT5G60100": "PRR3 APRR3",
    "AT5G61380": "TOC1 PRR1 APRR1",
    "AT1G22770": "GI GIGANTEA",
    "AT2G25930": "ELF3",
    "AT2G40080": "ELF4",
    "AT3G46640": "LUX PCL1",
    "AT5G59570": "BOA NOX",
    "AT5G08330": "CHE TCP21",
    "AT5G57360": "ZTL ADO1",
    "AT1G68050": "FKF1 ADO3",
    "AT2G21660": "GRP7 CCR2",
    "AT3G18780": "ACT2",
    "AT4G05320": "UBQ10",
    "AT1G13320": "PP2AA3",
    "AT3G02780": "IPP2",
}
_CODE_OF = {symbol: code for code, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_PLANTS_ONLY = {"CCA1", "LHY", "TOC1", "LUX", "RVE8", "APRR9", "APRR7", "APRR5", "APRR1"}


def read(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each name's gene, or ``UNKNOWN``; and the name's ``Kind``."""
    gene, kind = np.full(len(names), UNKNOWN), np.full(len(names), Kind.NONE)
    for at, name in enumerate(map(str.upper, names)):
        code = _CODE_OF.get(name.removeprefix("AT"), _CODE_OF.get(name, name))
        if found := _CODE.fullmatch(code):
            gene[at] = _CHROMOSOMES.index(found[1]) * _PLACES + int(found[2])
            kind[at] = Kind.SYMBOL
    return gene, kind


def code(gene: int) -> str:
    """The AGI code of a gene's number."""
    return f"AT{_CHROMOSOMES[gene // _PLACES]}G{gene % _PLACES:05}"


def symbol(code: str) -> str:
    """A gene's best-known name."""
    return _SYMBOLS.get(code, code).split()[0]


def shown_by(names: Sequence[str]) -> bool:
    """Whether these are Arabidopsis genes. ELF3, PRR7 and the like name human genes too."""
    upper = list(map(str.upper, names))
    codes = sum(1 for name in upper if _CODE.fullmatch(name))
    return 4 * codes > len(upper) or len(_PLANTS_ONLY.intersection(upper)) >= 2
