"""What a wide table's columns are, and which way up it is, from its header and first rows."""

import re
from typing import NamedTuple

import pandas as pd

from genedial.data.cells import is_number, is_text
from genedial.data.titles import ANNOTATION, DESIGN, GENE, LABEL, MEASURES, SAMPLE, TIME, named
from genedial.errors import InputError, listing
from genedial.io.layout.names import has_time
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import known_share

_KINDS = r"(?:(?:raw|read|expected)[ _.]?)?counts?|tpm|[fr]pkm|cpm|(?:lfq[ _.])?intensity|ibaq"
_MEASURED = re.compile(
    rf"(?P<first>{_KINDS})[ _.:-]+(?P<after>.+)|(?P<before>.+?)[ _.:(-]+(?P<last>{_KINDS})\)?",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    """The position of the rows' names, those of all columns that are not values, and the way up."""

    header: list[str]
    label: int
    text: list[int]
    genes_in: str


def plan(header: list[str], top: list[list[str]], options: Options, name: object) -> Layout:
    """Work out a table's layout from its header and the cells of its first rows."""
    if not top:
        raise InputError(f"{name} has no rows below its header.")
    columns = list(zip(*top, strict=True))
    wordy = [i for i, cells in enumerate(columns) if _is_wordy(cells)]
    label = _label(header, columns, wordy, name)
    rest = [title for i, title in enumerate(header) if i != label and i not in wordy]
    genes_in = options.genes_in or _orientation(header[label], rest, columns[label], options, name)
    other = ANNOTATION if genes_in == "rows" else f"{DESIGN}|{SAMPLE}|total|sum|mean"
    text = {label, *wordy}
    for i, title in enumerate(header):
        known = named(title, f"{other}|ids?|index|unnamed0") or title == options.time_column
        numbering = i == 0 and (named(title, LABEL) or _counts_up(columns[0]))
        if known or numbering or not (title or any(columns[i])):
            text.add(i)
        elif not title and i not in text:
            raise InputError(f"{name}: column {i + 1} has values but no name in the header.")
    if not named(header[label], f"{LABEL}|{TIME}") and _is_data(rest):
        raise InputError(
            f"{name} seems to have no header: its first row is {listing(header, 4)}. "
            "Add a row of names that starts with `gene`."
        )
    if genes_in == "rows":
        header, others = _one_measure(header, text, options.layer)
        text |= others
    return Layout(header, label, sorted(text), genes_in)


def _one_measure(
    header: list[str], text: set[int], layer: str | None
) -> tuple[list[str], set[int]]:
    """Where samples have several measures, as ``a_count`` and ``a_FPKM``: the names of the samples
    in place of one measure's titles, and the positions of the other columns."""
    found: dict[str, dict[int, str]] = {}
    numeric = [i for i in range(len(header)) if i not in text]
    for i in numeric:
        if match := _MEASURED.fullmatch(header[i]):
            kind = match["first"] or match["last"]
            key = next((key for key, form in MEASURES.items() if named(kind, form)), kind.lower())
            found.setdefault(key, {})[i] = match["after"] or match["before"]
    best = next((key for key in [(layer or "").lower(), *MEASURES] if key in found), None)
    if len(found) < 2 or best is None or len({frozenset(f.values()) for f in found.values()}) > 1:
        return header, set()
    names = found[best]
    return [names.get(i, title) for i, title in enumerate(header)], {*numeric} - {*names}


def _is_wordy(cells: tuple[str, ...]) -> bool:
    """Whether a column is text. A few words among numbers are mistakes, to be named later."""
    if is_number(cells[0]) and is_number(cells[-1]):
        return False
    return sum(map(is_text, cells)) > 4 * sum(map(is_number, cells))


def _label(
    header: list[str], columns: list[tuple[str, ...]], wordy: list[int], name: object
) -> int:
    """The column that names the rows."""
    titled = [i for i, title in enumerate(header) if title and named(title, f"{GENE}|{SAMPLE}|id")]
    first = columns[0]
    if 0 in titled and (0 in wordy or not _has_fractions(first)):
        return 0
    if sum(map(is_text, first)) * 2 >= len(first):
        described = named(header[0], f"{ANNOTATION}|{DESIGN}")
        return titled[0] if titled and described and not named(header[0], TIME) else 0
    designed = [0] if named(header[0], DESIGN) and not named(header[0], TIME) else []
    for i in [*titled, *designed, *wordy]:
        if not _has_fractions(columns[i]):
            return i
    if named(header[0], TIME) or (named(header[0], LABEL) and not _has_fractions(first)):
        return 0
    raise InputError(
        f"{name} has no column of gene or sample names: the first, {header[0]!r}, holds numbers. "
        "If they are identifiers, call it `gene` or `sample`."
    )


def _counts_up(cells: tuple[str, ...]) -> bool:
    return len(cells) > 2 and cells == tuple(map(str, range(1, len(cells) + 1)))


def _has_fractions(cells: tuple[str, ...]) -> bool:
    return sum(bool(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell)) for cell in cells) * 2 > len(cells)


def _is_data(titles: list[str]) -> bool:
    """Whether what stands as the header is numbers that are not in order, as times would be."""
    if not all(is_number(title) or not is_text(title) for title in titles):
        return False
    plain = [float(title) for title in titles if re.fullmatch(r"\d+(\.(5|25|75))?", title)]
    return len(plain) < len(titles) or plain != sorted(plain) or len(set(plain)) < 4


def _orientation(
    corner: str, titles: list[str], labels: tuple[str, ...], options: Options, name: object
) -> str:
    """Where the genes are, by the firmest evidence that there is; rows if there is none."""
    if isinstance(options.samples, pd.DataFrame):
        listed = {*options.samples.index, *options.samples.to_numpy().ravel()}
        across, down = (
            sum(n in listed for n in side) / max(1, len(side)) for side in (titles, labels)
        )
        if abs(across - down) > 0.9:
            return "rows" if across > down else "columns"
    if named(corner, GENE) and len(titles) < 5:
        return "rows"  # a sample or two may be spelled as genes are, like Ctrl
    across, down = known_share(titles, probes=True), known_share(labels, probes=True)
    if max(across, down) >= 0.3 and min(across, down) < max(across, down) / 3:
        return "rows" if down > across else "columns"
    if named(corner, GENE) or all(map(has_time, titles)):
        return "rows"
    if all(map(has_time, labels)) or named(corner, SAMPLE):
        return "columns"
    if named(corner, TIME):
        return "rows" if all(map(is_number, titles)) else "columns"
    if any(named(title, DESIGN) for title in titles) or len(titles) > 2000:
        raise InputError(
            f"In {name}, the genes could be the rows ({listing(labels, 3)}) or the columns "
            f'({listing(titles, 3)}). Say which: `genes_in="rows"` or `genes_in="columns"`.'
        )
    return "rows"
