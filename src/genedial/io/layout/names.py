"""Times and replicates from samples' names, such as ``ZT0_rep1``, ``CT18`` or ``3,3,3``."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

_TIME = r"(?P<time>\d{1,3}(?:[.,]\d+)?)"
_REPLICATE = r"(?:[ _.-]*(?:rep(?:licate)?|r)[ _.-]?|[ _.-]+|(?=[a-f]$))(?P<replicate>\d+|[a-f])"
_LABELLED = rf"(?P<before>.*?)(?<![a-z])[zc]t[ _.]?{_TIME}(?!\d)(?P<after>.*)"
_HOURS = rf"(?P<before>|.*?[ _-]){_TIME} ?(?:h|hrs?|hours?)(?![a-z])(?P<after>.*)"
_CLOCK = r"(?P<before>)(?P<time>\d{1,2}:\d\d(?::\d\d)?)(?P<after>)"
_BARE = r"(?P<before>)(?P<time>-?(?:0?\d|[1-9]\d{1,3})(?:[.,]\d+)?)(?P<after>(?:_rep\d+)?)"


def has_time(name: str) -> bool:
    """Whether a name says ``ZT`` or ``CT`` and a number."""
    return re.fullmatch(_LABELLED, name, re.IGNORECASE) is not None


def design(names: Sequence[str]) -> pd.DataFrame | None:
    """The sheet that the names spell out, if every one has a time: a row for each, in order.

    It has ``time`` and ``replicate`` and, where the names differ in more, ``condition``.
    A name that is repeated gains ``_rep1``, ``_rep2``, … in the index.
    """
    for pattern in (_LABELLED, _HOURS, _CLOCK, _BARE):
        if not re.fullmatch(pattern, names[0], re.IGNORECASE):
            continue
        found = [match for name in names if (match := re.fullmatch(pattern, name, re.IGNORECASE))]
        times = [match["time"].replace(",", ".") for match in found]
        if len(found) == len(names) and _are_times(times, pattern):
            return _sheet(names, _without_counters(times), found)
    return None


def _are_times(times: list[str], pattern: str) -> bool:
    """Bare numbers may only number the samples, and ``24h`` may be the length of a treatment."""
    if pattern == _LABELLED:
        return True
    if pattern == _BARE:
        numbers = sorted(map(float, times))
        counting = numbers[0] == 1 and numbers[-1] <= 1.25 * len(numbers)  # a few may be lost
        whole = len({number for number in numbers if number.is_integer()}) == len(numbers)
        if (counting and whole) or numbers[0] >= 100:
            return False
    return len(set(times)) >= 3


def _without_counters(times: list[str]) -> list[str]:
    """Undo ``3, 3.1, 3.2``, which is how R and pandas tell replicates apart."""
    endings = {time.partition(".")[2] for time in times} - {""}
    counters = endings == {str(i) for i in range(1, len(endings) + 1)} and len(endings) != 9
    # Nine endings, .1 to .9, are tenths of an hour.
    return [time.partition(".")[0] for time in times] if counters else times


def _sheet(names: Sequence[str], times: list[str], found: list[re.Match[str]]) -> pd.DataFrame:
    seen: Counter[tuple[str, str]] = Counter()
    repeats, rows, index = Counter(names), [], []
    for name, time, match in zip(names, times, found, strict=True):
        before, after = match["before"].rstrip(" _.-"), match["after"]
        replicate = re.search(f"{_REPLICATE}$", after, re.IGNORECASE)
        rest = after[: replicate.start()] if replicate else after
        condition = f"{before}{rest}".strip(" _.-")
        seen[condition, time] += 1
        count = str(seen[condition, time])
        rows.append((time, replicate["replicate"] if replicate else count, condition))
        index.append(f"{name}_rep{count}" if repeats[name] > 1 else name)
    sheet = pd.DataFrame(rows, index=index, columns=["time", "replicate", "condition"])
    return sheet if sheet["condition"].nunique() > 1 else sheet.drop(columns="condition")
