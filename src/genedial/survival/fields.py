"""The columns of a clinical table, as numbers, yes-or-no facts and categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genedial.data import cells
from genedial.data.columns import as_text, loose
from genedial.errors import InputError, listing

MOST_LEVELS = 30


class Vocabulary(NamedTuple):
    """The words for yes and for no in a kind of column, and the option that overrides them."""

    option: str
    yes: str
    no: str
    reversed_names: str


EVENT = Vocabulary(
    "`event_value=`",
    "dead|deceased|died|death|event|relapsed?|recurrence|recurred|progression|progressed",
    "alive|living|censored|no event|(disease|event|relapse|progression)[- ]?free",
    "cens|alive|living|survived|survivor",
)
RESPONSE = Vocabulary(
    "`response_value=`",
    r"pcr\+?|response|responder|responded|sensitive",
    r"rd|pcr-|non?[- ]?(pcr|response|responder)|resistant",
    "resist|^non",
)


class Variable(NamedTuple):
    """A number per patient, NaN if missing. With ``levels``, it is a place among them."""

    name: str
    values: np.ndarray
    levels: Sequence[str] = ()


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[str | None]]:
    """Each row's place among the distinct cells. Those are None where they mean missing."""
    codes, distinct = pd.factorize(column)
    texts = [text or "" for text in as_text(distinct)]
    # As a treatment or a side effect, "none" is a category.
    return codes, [
        *(None if cells.is_missing(t) and t.lower() != "none" else t for t in texts),
        None,
    ]


def is_numeric(column: pd.Series) -> bool:
    """Whether a column is meant as numbers, though a cell such as ``>89`` may not be one."""
    if column.dtype.kind in "fiu" or isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.kind in "fiu"
    texts = list(filter(None, _distinct(column)[1]))
    return sum(map(cells.is_number, texts)) >= 0.8 * len(texts)


def numbers(column: pd.Series, mark: cells.Mark | None) -> np.ndarray:
    """Finite numbers, as an expression table's are read; NaN where missing."""
    values = cells.numbers(column, mark, points_group=True)
    if (infinite := np.isinf(values)).any():
        raise InputError(f"The {column.name} of {column.index[infinite][0]} is not finite.")
    return values


def flags(column: pd.Series, words: Vocabulary, chosen: Sequence[object]) -> np.ndarray:
    """1 for yes, 0 for no and NaN where missing. ``chosen`` are the values that mean yes."""
    codes, texts = _distinct(column)
    keys = [text and _key(text) for text in texts]
    present = listing(sorted(set(filter(None, texts))), 10)
    if chosen:
        yes = {_key(str(value).strip()) for value in chosen}
        if absent := yes.difference(keys):
            raise InputError(f"No {column.name} is {listing(sorted(absent))}; it has {present}.")
        return np.array([key in yes if key else np.nan for key in keys], float)[codes]
    # In a column named "censored" or "alive", 1 and yes do not mean the event.
    doubtful = re.search(words.reversed_names, str(column.name), re.I)
    plain = ("", "") if doubtful else ("|1|true|t|yes|y", "|0|false|f|no|n")
    meanings = [(f"(1:)?({words.yes}){plain[0]}", 1), (f"(0:)?({words.no}){plain[1]}", 0)]
    known = {key: yes for form, yes in meanings for key in keys if key and re.fullmatch(form, key)}
    if any(key and key not in known for key in keys):
        raise InputError(
            f"{column.name} holds {present}. Say which of these count as yes with "
            f"{words.option}; the rest then count as no."
        )
    return np.array([known.get(key or "", np.nan) for key in keys], float)[codes]


def _key(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", loose(text))


def factor(column: pd.Series) -> Variable:
    """Levels in natural order, or in a pandas Categorical's own. Letter case is ignored."""
    codes, texts = _distinct(column)
    spellings = {_key(text): text for text in reversed(texts) if text}
    if len(spellings) > MOST_LEVELS:
        raise InputError(
            f"{column.name} has {len(spellings):,} different values ({listing(texts, 3)}), and a "
            f"category may have {MOST_LEVELS}. Group them first."
        )
    keys = sorted(spellings, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(12), key))
    if isinstance(column.dtype, pd.CategoricalDtype):
        given = [_key(text or "") for text in as_text(column.cat.categories)]
        keys.sort(key=given.index)
    places = np.array([keys.index(_key(text)) if text else np.nan for text in texts], float)
    return Variable(str(column.name), places[codes], [spellings[key] for key in keys])


def labels(column: pd.Series) -> np.ndarray:
    """Names without stray spaces; None where missing."""
    codes, texts = _distinct(column)
    return np.array(texts, object)[codes]
