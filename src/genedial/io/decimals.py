"""Parse plain decimals, such as ``-12.345``, with whole-array arithmetic.

Nearly every cell of an expression table is one. With at most 15 characters, its digits and its
power of ten are exact as floats, so their quotient is the correctly rounded value: the same one
that ``float`` and pandas give, in a third of pandas' time.
"""

import numpy as np

LONGEST = 15
_POWERS = 10.0 ** np.arange(17)
_WORD = np.dtype("<u8")  # eight characters, the first in its lowest byte


def parse_plain(text: bytes, mark: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tab-separated cells as floats, with NaN for blanks.

    Returns
    -------
    values
        One for each cell.
    others
        The positions of the cells that are not plain decimals, whose values mean nothing.
    edges
        Cell ``i`` is ``text[edges[i] : edges[i + 1] - 1]``.
    """
    padded = b"".join([b"\t" * 16, text, b"\t"])
    codes = np.frombuffer(padded, np.uint8)
    tabs = np.flatnonzero(codes == ord("\t"))[15:]
    starts, ends = tabs[:-1] + 1, tabs[1:]
    minus = codes[starts] == ord("-")
    lengths = ends - starts - minus
    words = np.ndarray(len(padded) - 7, _WORD, padded, strides=(1,))  # one starts at every byte

    number, places, marks, other = _eight(words[ends - 8], lengths, mark)
    if lengths.max() > 8:
        high, further, more, wrong = _eight(words[ends - 16], lengths - 8, mark)
        number += high * 1e8
        places = np.where(more, further + 8, places)
        marks += more
        other |= wrong | (lengths > LONGEST)
    if marks.any():
        # The mark was read as a 0, which made the digits before it ten times too large.
        power = _POWERS.take(places)
        number -= np.floor(number / (10 * power)) * power * (9 * marks)
        number /= power
    np.negative(number, out=number, where=minus)
    blank = starts == ends
    number[blank] = np.nan
    other |= (marks > 1) | ((lengths == marks) & ~blank)
    return number, np.flatnonzero(other), tabs - 15


def _eight(
    words: np.ndarray, lengths: np.ndarray, mark: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Read the last ``lengths`` characters of each word, in place.

    Gives their number, with the mark as a 0; the places after the mark; how many marks there
    are; and whether there is any other character.
    """
    digits = words.view(np.uint8)
    digits ^= ord("0")
    unused = (8 * (8 - np.clip(lengths, 0, 8))).astype(_WORD)
    words >>= unused
    words <<= unused
    marks = (digits == ord(mark) ^ ord("0")).view(_WORD)
    other = (digits > 9).view(_WORD) != marks
    words &= ~(marks * 0xFF)
    for width, keep in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0xFFFFFFFF)):
        words *= 1 + (10**width << 8 * width)  # join neighbours: digits, then pairs, then fours
        words >>= 8 * width
        words &= keep
    places = np.bitwise_count(-marks << 8) >> 3
    return words.view("<i8").astype(np.float64), places, np.bitwise_count(marks), other
