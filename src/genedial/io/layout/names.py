"""Times and replicates from samples' names, such as ``ZT0_rep1``, ``CT18`` or ``3,3,3``."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

_TIME = r"\d{1,3}(?:[.,]\d+)?"
_APART = r"(?P<before>|.*?[ _.-]|X)"
# ZT may follow anything, and CT a word in lower case, as in liverCT4 but not in OCT4.
_MARK = r"(?:zt|(?<![a-z])ct|(?-i:(?<=[a-z])CT))[ _.-]?"
_LABELLED = rf"(?P<before>.*?){_MARK}(?P<time>{_TIME})(?!\d)(?:h(?:rs?)?(?![a-z]))?(?P<after>.*)"
_HOURS = rf"(?P<before>|.*?[ _-]|X)T?(?P<time>{_TIME})[ _]?"
_HOURS += r"(?:h|hrs?|hours?|(?P<minutes>min)s?)(?![a-z])(?P<after>.*)"
_CLOCK = (
    rf"{_APART}(?P<time>\d\d?(?::\d\d){{0,2}} ?[ap]m|\d\d?(?::\d\d){{1,2}})(?P<after>|[ _.-].*)"
)
_STEPS = rf"{_APART}(?:t|tp|time)[ _]?(?P<time>\d\d?)(?P<after>|[ _.-].*|[a-f])"
_BARE = r"(?P<before>X?)(?P<time>-?(?:0?\d|[1-9]\d{1,3})(?:[.,]\d+)?)(?P<after>(?:_rep\d+)?)"
_REPLICATE = re.compile(
    r"(?:(?:^|[ _.-]+)(?:[mfns#]|mouse|animal|rat)[ _.-]?(?=\d)|[ _.-]*(?:rep(?:licate)?|r)[ _.-]?"
    r"|[ _.-]+|^(?=[a-f]$))(?P<replicate>\d+|[a-f])$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[ _.-]*([^ _.-]+)")
_TAIL = re.compile(r"([_.](L00\d|R[12]_001|bam|counts?|tpm|fpkm|CEL))+$", re.IGNORECASE)


def has_time(name: str) -> bool:
    """Whether a name says ``ZT`` or ``CT`` and a number."""
    return re.fullmatch(_LABELLED, name, re.IGNORECASE) is not None


def design(names: Sequence[str]) -> pd.DataFrame | None:
    """The sheet that the names spell out, if every one has a time: a row for each, in order.

    It has ``time`` and ``replicate`` and, where the names differ in more, ``condition``.
    A name that is repeated gains ``_rep1``, ``_rep2``, … in the index.
    """
    for pattern in (_LABELLED, _HOURS, _CLOCK, _STEPS, _BARE):
        if not re.fullmatch(pattern, names[0], re.IGNORECASE):
            continue
        found = [match for name in names if (match := re.fullmatch(pattern, name, re.IGNORECASE))]
        times = [match["time"].replace(",", ".") for match in found]
        if len(found) < len(names) or not _are_times(times, pattern):
            continue
        if pattern == _HOURS and any(match["minutes"] for match in found):
            times = [
                f"{t} {'min' if m['minutes'] else 'h'}" for t, m in zip(times, found, strict=True)
            ]
        elif pattern != _CLOCK:
            times = _without_counters(times)
        return _sheet(names, times, found)
    return None


def _are_times(times: list[str], pattern: str) -> bool:
    """Bare numbers may only number the samples, and ``24h`` may be the length of a treatment."""
    if pattern == _LABELLED:
        return True
    if pattern == _STEPS:  # T1, T2, T3 count; T0, T4, T8, T12 tell hours
        steps = {later - hour for hour, later in pairwise(sorted(set(map(int, times))))}
        return len(set(times)) >= 4 and steps in ({2}, {3}, {4}, {6})
    if pattern == _BARE:
        numbers = sorted(map(float, times))
        counting = numbers[0] == 1 and numbers[-1] <= 1.25 * len(numbers)  # a few may be lost
        whole = len({number for number in numbers if number.is_integer()}) == len(numbers)
        if (counting and whole) or numbers[0] >= 100:
            return False
    return len(set(times)) >= 3


def _without_counters(times: list[str]) -> list[str]:
    """Undo ``3, 3.1, 3.2``, by which R, pandas and people tell replicates apart."""
    parts = [time.partition(".") for time in set(times)]
    endings, hours = {part[2] for part in parts} - {""}, Counter(int(part[0]) for part in parts)
    # Nine endings, .1 to .9, are tenths of an hour.
    counted = endings == {str(i) for i in range(1, len(endings) + 1)} and len(endings) != 9
    # With some replicates lost, the same few endings still recur at hours that lie apart.
    spaced = len(hours) > 2 and all(later - hour > 1 for hour, later in pairwise(sorted(hours)))
    recur = 3 * len(endings) <= len(parts) >= 1.5 * len(hours)
    gapped = spaced and recur and not endings <= {"0", "00", "25", "5", "50", "75"}
    return [time.partition(".")[0] for time in times] if counted or gapped else times


def _sheet(names: Sequence[str], times: list[str], found: list[re.Match[str]]) -> pd.DataFrame:
    # A word with a number that is met at one time only names an animal or a file, not a group.
    met = defaultdict(set)
    for time, match in zip(times, found, strict=True):
        for word in _WORD.findall(f"{match['before']} {match['after']}"):
            met[word].add(time)
    single = {word for word, at in met.items() if len(at) == 1 < len(set(times))}
    ids = {word for word in single if re.search(r"\d", word) and not _is_count(word)}

    def shared(text: str) -> str:
        return _WORD.sub(lambda word: "" if word[1] in ids else word[0], text)

    seen: Counter[tuple[str, str]] = Counter()
    repeats, rows, index = Counter(names), [], []
    for name, time, match in zip(names, times, found, strict=True):
        before, after = shared(match["before"]), shared(_TAIL.sub("", match["after"]))
        replicate = _REPLICATE.search(after)
        rest = after[: replicate.start()] if replicate else after
        if not replicate and (replicate := _numbered(before.rstrip(" _.-"))):
            before = before[: replicate.start()]
        condition = f"{before.rstrip(' _.-')}{rest}".strip(" _.-")
        seen[condition, time] += 1
        count = str(seen[condition, time])
        rows.append((time, replicate["replicate"] if replicate else count, condition))
        index.append(f"{name}_rep{count}" if repeats[name] > 1 else name)
    sheet = pd.DataFrame(rows, index=index, columns=["time", "replicate", "condition"])
    return sheet if sheet["condition"].nunique() > 1 else sheet.drop(columns="condition")


def _is_count(word: str) -> bool:
    return re.fullmatch(r"(rep(licate)?|r)?\d", word, re.IGNORECASE) is not None


def _numbered(before: str) -> re.Match[str] | None:
    """A replicate before the time must be called one: in ``Per_1_ZT4`` the 1 may be the group's."""
    form = r"(?:^|[ _.-]+)(?:rep(?:licate)?|r|mouse|animal)[ _.-]?(?P<replicate>\d+)$"
    return re.search(form, before, re.IGNORECASE)
