"""Which groups are set against which."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from genedial.data import Dataset
from genedial.errors import InputError, listing

_MOST_GROUPS = 24
_CONTROL = re.compile(
    r"(?<![a-z])(wt|wild.?type|control|ctr?l|normal|healthy|baseline|vehicle|untreated|sham|chow"
    r"|young|nc)(?![a-z])",
    re.IGNORECASE,
)
ADDITIVE = "the sum of the two effects"

Mixture = Mapping[str, float]


@dataclass(frozen=True)
class Contrast:
    """A condition and its reference, each a weighted sum of the waves of groups."""

    factor: str
    condition: str
    reference: str
    after: Mixture
    before: Mixture

    @property
    def difference(self) -> Mixture:
        return {**self.after, **{name: -weight for name, weight in self.before.items()}}


def contrasts_of(
    data: Dataset, factors: Sequence[str], references: Sequence[str]
) -> tuple[np.ndarray, list[Contrast]]:
    """Each sample's group, and the contrasts of one factor or of two."""
    labels = [data.column(factor).astype(str).to_numpy(object) for factor in factors]
    levels = [list(dict.fromkeys(column)) for column in labels]
    for factor, names in zip(factors, levels, strict=True):
        if not 2 <= len(names) <= _MOST_GROUPS:
            raise InputError(
                f"A comparison takes 2 to {_MOST_GROUPS} groups, "
                f"but {factor} has {len(names):,}: {listing(names)}."
            )
    asked = _asked(data, factors, labels, references)
    pairs = [_pairs(*about) for about in zip(factors, levels, asked, strict=True)]
    if len(factors) == 1:
        single = [Contrast(factors[0], new, old, {new: 1}, {old: 1}) for new, old in pairs[0]]
        return labels[0], single
    group = labels[0] + " " + labels[1]
    if empty := [f"{a} {b}" for a, b in product(*levels) if f"{a} {b}" not in group]:
        raise InputError(
            f"Two factors need samples of every combination, but there are none of "
            f"{listing(empty)}. Give `by={factors[0]!r}` and `compare={factors[1]!r}` instead."
        )
    return group, _factorial(factors, levels, pairs)


def _asked(
    data: Dataset, factors: Sequence[str], labels: list[np.ndarray], references: Sequence[str]
) -> list[str | None]:
    """The reference that was named for each factor, as the sheet spells it."""
    if len(references) > len(factors):
        raise InputError(f"`reference=` names one group of each factor, not {listing(references)}.")
    asked: list[str | None] = [None] * len(factors)
    for name in references:
        free = [at for at, found in enumerate(asked) if found is None]
        at = next((at for at in free if name.lower() in map(str.lower, labels[at])), free[0])
        asked[at] = labels[at][data.has(factors[at], name)][0]
    return asked


def controls_among(names: list[str]) -> list[str]:
    """Those that are named most like controls; all, if none is."""
    words = [len(_CONTROL.findall(_spaced(name))) for name in names]
    return [name for name, count in zip(names, words, strict=True) if count == max(words)]


def _pairs(factor: str, names: list[str], asked: str | None) -> list[tuple[str, str]]:
    """Each group with its reference: as asked, else its own control, else the first."""
    controls = controls_among(names)
    if asked is not None or len(controls) in (1, len(names)):
        reference = controls[0] if asked is None else asked
        return [(name, reference) for name in names if name != reference]
    own = {
        name: [control for control in controls if set() < _stem(control) <= _stem(name)]
        for name in names
        if name not in controls
    }
    pairs = [(name, found[0]) for name, found in own.items() if len(found) == 1]
    if len(pairs) < len(own) or {control for _, control in pairs} != set(controls):
        raise InputError(
            f"Several groups of {factor} are named like controls ({listing(controls)}), and the "
            "names do not show whose each is. Name one with `reference=`, or put the backgrounds "
            "in a column of their own and give `by=COLUMN`."
        )
    return pairs


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z]{2})", " ", name)


def _stem(name: str) -> set[str]:
    """The words of a name, less those that mark a control: Cry1WT and Cry1_KO share cry1."""
    return set(re.findall(r"[^\W_]+", _CONTROL.sub(" ", _spaced(name)).lower()))


def _factorial(
    factors: Sequence[str], levels: list[list[str]], pairs: list[list[tuple[str, str]]]
) -> list[Contrast]:
    """Each factor averaged over the other, then each cell against what the two would add up to."""

    def label(at: int, level: str) -> str:
        return f"{factors[at]} {level}" if set(levels[0]) & set(levels[1]) else level

    def mean(at: int, level: str) -> Mixture:
        others = levels[1 - at]
        return {f"{o} {level}" if at else f"{level} {o}": 1 / len(others) for o in others}

    found = [
        Contrast(factors[at], label(at, new), label(at, old), mean(at, new), mean(at, old))
        for at in (0, 1)
        for new, old in pairs[at]
    ]
    for (a, old_a), (b, old_b) in product(*pairs):
        added = {f"{a} {old_b}": 1, f"{old_a} {b}": 1, f"{old_a} {old_b}": -1}
        name = f"{label(0, a)} × {label(1, b)}"
        found.append(Contrast(" × ".join(factors), name, ADDITIVE, {f"{a} {b}": 1}, added))
    return found
