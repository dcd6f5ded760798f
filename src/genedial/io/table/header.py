"""Find a table's header among its first rows."""

from collections import Counter

from genedial.data.cells import is_number, is_text
from genedial.data.titles import DESIGN, GENE, LABEL, SAMPLE, named


def trimmed(cells: list[str]) -> list[str]:
    """The cells up to the last that is filled."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def is_remark(cells: list[str]) -> bool:
    """Whether a row is a comment or a code fence, rather than one about mouse #1."""
    if not cells[0].startswith(("#", "```")) or any(map(is_number, cells[1:])):
        return False
    return cells[0][1:2] in " #`" or len(trimmed(cells)) == 1


def lacks_corner(header: list[str], body: list[list[str]], separator: str) -> bool:
    """Whether the header has no cell above the rows' names, as R writes it."""
    width, extents = len(trimmed(header)), [len(trimmed(row)) for row in body]
    if not header[0] or max(extents, default=0) != width + 1:
        return False
    first = body[extents.index(width + 1)]
    # If the corner seems to be there, a name is missing or a decimal comma has split a cell.
    faulty = is_text(first[0]) > is_text(first[1]) or (separator == "," and first[width].isdigit())
    if faulty and named(header[0], f"{LABEL}|{DESIGN}"):
        return False
    return all(len(row) == len(header) + 1 for row in body) or (
        all(len(row) > width for row in body) and 2 * extents.count(width + 1) > len(body)
    )


def ends_in_names(header: list[str], body: list[list[str]]) -> bool:
    """Whether the rows' names come last, below a blank."""
    width = len(trimmed(header))
    named_last = (len(row) > width > 1 and is_text(row[width]) for row in body)
    blank_above = bool(body) and len(header) > width and all(named_last)
    return blank_above and not any(map(is_text, body[0][:width])) and body[0][0] != "1"


def find_header(rows: list[list[str]], lines: list[int]) -> int:
    """The first row that names the body's columns: not a title, export details or group names.

    ``lines`` are the rows' line numbers, which show where empty lines were.
    """
    body = _Body([row[:50] for row in rows[len(rows) // 2 :][-30:]])
    start = 0
    for i, row in enumerate(rows[:-1]):  # lines of `key, value` end at an empty one
        if sum(map(bool, row)) > 2:
            break
        if lines[i + 1] > lines[i] + 1 and body.is_named_by(rows[i + 1]):
            start = i + 1
    for i, (row, after) in enumerate(
        zip(rows[start:], [*rows[start + 1 :], []], strict=True), start
    ):
        apart = i + 1 < len(rows) and lines[i + 1] > lines[i] + 1
        if not _is_above_header(row, after, body, apart):
            return i
    return start


class _Body:
    """Which columns the rows of data fill, and which of those hold numbers."""

    def __init__(self, rows: list[list[str]]) -> None:
        filled = Counter(i for row in rows for i, cell in enumerate(row) if cell)
        numbers = Counter(i for row in rows for i, cell in enumerate(row) if is_number(cell))
        self.columns = {i for i, count in filled.items() if 2 * count > len(rows)}
        self.numeric = {i for i in self.columns if 2 * numbers[i] > filled[i]}

    def gaps(self, row: list[str]) -> int:
        return sum(i >= len(row) or not row[i] for i in self.columns)

    def is_named_by(self, row: list[str]) -> bool:
        """Whether a row has distinct words above the numbers, or starts `gene` or `sample`."""
        cells = [row[i] for i in self.numeric if i < len(row) and row[i]]
        words = len(set(cells)) == len(cells) > 0 and all(map(is_text, cells))
        return self.gaps(row) <= 1 and (words or _is_titled(row))


def _is_titled(row: list[str]) -> bool:
    return named(next(filter(None, row), ""), f"{GENE}|{SAMPLE}")


def _is_above_header(row: list[str], after: list[str], body: _Body, apart: bool) -> bool:
    words = [cell for cell in row if cell]
    if body.gaps(row) > max(1, len(body.columns) // 4):
        return True
    if len(words) == 1 < len(body.columns) and (apart or is_remark(row) or not body.numeric):
        return True  # a title; R's header for one column of numbers looks the same but for these
    weak = body.gaps(row) > 0 or len(set(words)) < len(words) or row[0].startswith("#")
    return (weak or _is_titled(after) > _is_titled(row)) and body.is_named_by(after)
