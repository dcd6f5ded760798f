"""Samples that fit another label far better than their own, where the rest fit theirs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from genedial.quality.expressed import median
from genedial.quality.labels import sizes
from genedial.quality.outliers import neighbours
from genedial.quality.projection import Projection, apart, exchanged, moved

# Log odds, after allowing for the number of changes tried:
_SWAP = 1  # of two labels exchanged, against those given
_ALONE = 4  # of one label moved, which biology mimics more often
_CLEAR = 3  # of the mended labels, against labels that mean nothing
_HIDDEN = -3  # of a slip that a second one may be hiding
_NEAR = 0.6  # a squared distance: 3 hours of 24, by which healthy animals differ
_MOST_TOGETHER = 128  # samples


@dataclass(frozen=True)
class Witnesses:
    """Every sample's expressed genes, its clock genes, and its cells of the sheet as codes."""

    values: np.ndarray
    clock: np.ndarray
    sheet: dict[str, np.ndarray]


def mislabelled(
    witnesses: Witnesses, rows: np.ndarray, labels: np.ndarray, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The place among the ``labels`` of each sample at ``rows``, and whether its own is wrong.

    Each ``block`` has its own levels of the genes.
    """
    place, wrong = np.full(labels.shape, np.nan), np.zeros(len(rows), bool)
    for part in _parts(labels, block):
        some, given = rows[part], labels[part]
        fit = Projection(witnesses.values[some], witnesses.clock[some], block[part])
        if fit.freedom < 5 or (np.abs(fit.centring @ given).max(axis=1) > 1e-6).sum() < 5:
            continue
        slips, mended = _slips(fit, given)
        aside = [row for slip in slips for row in slip]
        place[part] = fit.place(mended, aside)
        error = _squared(place[part] - given)
        # Each must lie at its new label, and further from its own than chance puts the worst.
        by_chance = 2 * np.log(len(part)) / labels.shape[1] * np.delete(error, aside).mean()
        far = (error > by_chance) & (error > 2 * _squared(place[part] - mended))
        if slips and labels.shape[1] == 2:  # a time left with one replicate is read poorly
            error = np.minimum(error, _squared(fit.place(mended) - given))
        for slip in slips:
            # A block with many wrong labels is no guide to which.
            peers = block[part] == block[part[slip[0]]]
            wrong[part[slip]] = (
                peers[aside].sum() <= max(2, peers.sum() / 3)
                and far[slip].all()
                and not any(_shared(row, slip, error, given, witnesses, some) for row in slip)
            )
    return place, wrong


def _parts(labels: np.ndarray, block: np.ndarray) -> Iterator[np.ndarray]:
    """A large study in parts, so that the work grows only as it does. Small blocks stay whole."""
    count = -(-len(block) // _MOST_TOGETHER)
    turn = np.argsort(np.lexsort((*labels.T, block)))
    part = np.where(sizes(block) > _MOST_TOGETHER / 2, turn, block) % count
    for code in range(count):
        rows = np.flatnonzero(part == code)
        if len(rows) and len(rows := rows[sizes(block[rows]) > 1]):
            yield rows


def _slips(fit: Projection, labels: np.ndarray) -> tuple[list, np.ndarray]:
    """The likeliest few slips behind these labels: each is one sample, or two exchanged.

    The labels are returned too, mended.
    """
    slips, count = list[list[int]](), len(labels)
    sure = slips.copy(), labels
    # Samples of one block, which are handled together, make half of all swaps.
    together = fit.centring < 0
    within, across = together.sum(), count * (count - 1) - together.sum()
    pair_choices = np.where(together, np.log(within if across else within / 2), np.log(across or 1))
    odds = tried = 0.0
    for _ in range(max(1, count // 8)):
        to, pairs = _best_label(fit.place(labels), labels), fit.evidence(labels, exchanged)
        alone, as_given = fit.evidence(labels, partial(moved, to=to)), pairs[0, 0]
        pairs = np.where(apart(labels, labels) > _NEAR, pairs - pair_choices, -np.inf)
        if pairs.max() > alone.max() - np.log(count):
            slip = list(divmod(int(pairs.argmax()), count))
            choices, cost, new = pair_choices[slip[0], slip[1]], _SWAP, labels[slip[::-1]]
            evidence = pairs.max()
        else:
            slip = [int(alone.argmax())]
            choices, cost, new = np.log(count), _ALONE, to[slip]
            evidence = alone.max() - choices
        odds += evidence - as_given - cost
        if odds < _HIDDEN or any(row in earlier for earlier in slips for row in slip):
            break
        slips.append(slip)
        labels = labels.copy()
        labels[slip] = new
        if odds > 0 and evidence - tried > _CLEAR:
            sure, odds = (slips.copy(), labels), 0
        tried += choices
    return sure


def _best_label(place: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The other group or time at which a sample lies, if any, and otherwise its own."""
    if labels.shape[1] == 1:
        return np.where(np.abs(place - (1 - labels)) < 0.25, 1 - labels, labels)
    # Biology alone often makes up to 6 h of 24. Near the centre is a stopped clock, and far
    # outside is no clock's doing.
    radius = np.hypot(*place.T)[:, None]
    elsewhere = ((place * labels).sum(axis=1, keepdims=True) < 0) & (radius > 0.5) & (radius < 2)
    return np.where(elsewhere, place / np.maximum(radius, 0.5), labels)


def _shared(
    row: int,
    slip: list[int],
    error: np.ndarray,
    labels: np.ndarray,
    witnesses: Witnesses,
    rows: np.ndarray,
) -> bool:
    """Whether most of some set of samples like this one, outside its slip, are off too.

    That is biology: a night worker, a knock-out, the hour before a treatment.
    """
    values, others = witnesses.values[rows], ~np.isin(np.arange(len(rows)), slip)
    nearest = neighbours(values[[row]], values, ~others[None])[:, 0]
    likes, same_label = [nearest], _squared(labels - labels[row]) < 1e-9
    if labels.shape[1] == 2 and same_label[nearest[0]]:
        likes.append(nearest[:1])  # a twin from the same hour
    for name, codes in witnesses.sheet.items():
        level = (codes[rows] == codes[rows[row]]) & (codes[rows] >= 0) & others
        fewest = 1 if name == "time" else 2
        likes += [alike for alike in (level, level & same_label) if alike.sum() >= fewest]
    off = error > max(error[row] / 4, 3 * median(error))
    return any(off[alike].mean() > 0.5 for alike in likes)


def _squared(differences: np.ndarray) -> np.ndarray:
    return (differences**2).sum(axis=-1)
