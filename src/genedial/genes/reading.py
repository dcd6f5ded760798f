"""Read a list of names as genes of one species, however they were spelled or damaged."""

import re
from collections.abc import Sequence

import numpy as np

from genedial.genes import arabidopsis, table
from genedial.genes.table import AMBIGUOUS, UNKNOWN, Kind

# R marks a repeated symbol as Per1.1, TCGA writes PER1|5187, and TaqMan Per1-Mm00501813_m1.
_SUFFIXED = re.compile(r"(.*[A-Za-z].*?)(?:[.|]\d+|[-_. ](?:Hs|Mm|Rn)\d{8}_[a-z]\w)")
_PREFIXED = re.compile(r"[mhr](?=[A-Z])((?i:per\d|cry\d|bmal1|clock|dbp|npas2|nr1d\d))")  # mPer2
_DAMAGED = re.compile(r"[.|]|_[mgsu]\w$|^[mhr][A-Z]")
_DATE = re.compile(
    r"0?(?P<before>\d\d?)[-. ]+(?P<month>[a-z]{3})t?(?:-\d+)?"
    r"|(?P<leading>[a-z]{3})-0(?P<after>\d)"
    r"|\d{4}-(?P<number>03|09|12)-0?(?P<day>\d\d?)(?:[ T]00:00:00)?",
    re.IGNORECASE,
)
_STEMS = {
    **dict.fromkeys(["mar", "03"], ("MARCH", "MARC")),
    **dict.fromkeys(["sep", "09"], ("SEPT",)),
    **dict.fromkeys(["dec", "12"], ("DEC",)),
}
# For each name, its row of the table (or UNKNOWN, or AMBIGUOUS); and its Kind.
Identified = tuple[np.ndarray, np.ndarray]


def read_exactly(names: Sequence[str], species: str) -> Identified:
    """Look names up in any letter case, and Ensembl ids without their versions."""
    keys = table.as_keys(names)
    prefix = table.ENSEMBL_PREFIX[species]
    ensembl = np.flatnonzero(np.strings.startswith(keys, prefix + b"0"))
    # GENCODE lists the Y copies of pseudoautosomal genes, which hold only zeros.
    ensembl = ensembl[[not names[at].endswith("_PAR_Y") for at in ensembl.tolist()]]
    keys[ensembl] = keys[ensembl].astype(f"S{len(prefix) + 11}")
    gene, kind = table.look_up(keys, species)
    # Row numbers are not Entrez ids, though most of the small ones could be.
    if (numeric := np.strings.isdigit(keys)).any():
        numbers, known = np.sort(keys[numeric].astype(float)), np.sum(gene[numeric] != UNKNOWN)
        counting = len(numbers) > 2 and (np.diff(numbers) == 1).all()
        if counting or known + 1 < len(numbers) * (0.3 if numbers[-1] > 100_000 else 0.9):
            gene[numeric], kind[numeric] = UNKNOWN, Kind.NONE
    return gene, kind


def read(names: Sequence[str], species: str, *, borrow: bool) -> Identified:
    """``read_exactly``, with damaged names repaired.

    With ``borrow``, a name that only the other species has had (Gm129, for CIART) counts too.
    """
    if species == arabidopsis.SPECIES:
        return arabidopsis.read(names)
    gene, kind = read_exactly(names, species)
    unknown = np.flatnonzero(gene == UNKNOWN).tolist()
    suffixed = [at for at in unknown if _DAMAGED.search(names[at])]
    stems = table.as_keys(stem(names[at]) for at in suffixed)
    gene[suffixed], kind[suffixed] = table.look_up(stems, species)
    for at in unknown:
        if _DATE.match(names[at]) and (genes := _dated(names[at], species)):
            gene[at], kind[at] = genes[0] if len(genes) == 1 else AMBIGUOUS, Kind.DATE
    if borrow and (gene == UNKNOWN).any():
        _borrow(names, gene, kind, species)
    return gene, kind


def dates_among(names: Sequence[str]) -> list[str]:
    """The names that a spreadsheet has made of symbols: dates, or their serial numbers."""
    likely = re.findall(
        r"\n([\d]{1,4}[-. ].*|\w{3}-0\d|[34]\d{4}(?=\n))", "\n".join(["", *names, ""])
    )
    serials = [name for name in likely if name.isdigit()]
    if len(serials) > min(40, len(names) / 4):  # they are the numbers of genes or probes
        return []
    dates = {name: str(np.datetime64("1899-12-30") + int(name)) for name in serials}
    found = [name for name in likely if _dated(dates.get(name, name), "human")]
    return found if 2 * len(dates.keys() & found) >= len(dates) else []


def stem(name: str) -> str:
    """A symbol without what marks it as a repeat, an assay or a species' own."""
    found = _SUFFIXED.fullmatch(name) or _PREFIXED.fullmatch(name)
    return found[1] if found else name


def candidates(name: str, species: str) -> list[int]:
    """The genes that an ambiguous name could mean."""
    return (
        table.bearers(name, species) or _dated(name, species) or table.bearers(stem(name), species)
    )


def _dated(name: str, species: str) -> list[int]:
    """The genes whose symbols a spreadsheet turns into this date."""
    date = _DATE.fullmatch(name) or _DATE.fullmatch(stem(name))
    if not date:
        return []
    stems = _STEMS.get((date["month"] or date["leading"] or date["number"]).lower(), ())
    day = date["before"] or date["after"] or date["day"]
    symbols = ["SEP15"] if (stems, day) == (("SEPT",), "15") else [stem + day for stem in stems]
    return sorted({gene for symbol in symbols for gene in table.bearers(symbol, species)})


def _borrow(names: Sequence[str], gene: np.ndarray, kind: np.ndarray, species: str) -> None:
    unknown, foreign = np.flatnonzero(gene == UNKNOWN), table.other(species)
    theirs, how = table.look_up(table.as_keys(names[at] for at in unknown.tolist()), foreign)
    old = (theirs >= 0) & (how > Kind.SYMBOL)
    ours, how = table.look_up(np.strings.upper(table.symbols(theirs[old], foreign)), species)
    shared = unknown[old][how == Kind.SYMBOL]
    gene[shared], kind[shared] = ours[how == Kind.SYMBOL], Kind.ALIAS
