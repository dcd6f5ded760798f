"""What a table of phases shows about its input: the notes that matter, or a reason to stop."""

from collections import Counter

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import OK, STOPPED
from genedial.clocks.model import ONE_STUDY, Model
from genedial.data import Dataset
from genedial.errors import listing

# Shares of the cycle.
FAR = 3.5 / 24  # healthy studies differ by up to about 2 h
OPPOSITE = 9 / 24
_WIDE = 0.5

_LEAST_TIMED = 4
_AGREED = 0.7  # the mean resultant length of offsets that share one cause

_CHECK = "Check the times and subjects."
_NO_CLOCK = (
    "The clock genes sit where no hour puts them, or do not move with the time of sampling, as in "
    "a knock-out, or a clock as weak as that of healthy brain or spleen. So there is no "
    "clock_phase, and any phase rests on genes that also follow food and light."
)
_WEAK = (
    "Most samples say little of the time. Two draws of a subject, 6 to 12 h apart, say more; so "
    "does a model adapted to a dozen timed samples of your own (`base=` in training)."
)
NO_RHYTHM = (
    "Most series show little of the model's rhythm. Their clock may have stopped, or be too weak "
    "for these genes, as in healthy brain; or the model may be for another tissue, and blood has "
    "its own."
)


def clock_time(hours: float) -> str:
    """A time of day, as in 21:40. No phase is surer than ten minutes."""
    minutes = round(hours * 6) * 10 % 1440
    return f"{minutes // 60:02}:{minutes % 60:02}"


def blanks(status: pd.Series, what: str = "phase") -> list[str]:
    """A sentence for each reason why some samples have no answer."""
    counts = Counter(why for why in status.tolist() if why != OK).most_common()
    return [f"No {what} for {n:,} of {len(status):,} samples: {why}." for why, n in counts]


def on_statuses(table: pd.DataFrame) -> list[str]:
    """The samples with no running clock, those read apart from their series, and the blanks."""
    if (table["status"].to_numpy() == OK).all():
        return []
    told = table["phase"].notna()
    odd = table[told & (table["status"] != OK)].groupby("status")["sample"]
    notes = [
        f"{listing(names)}: {why}. {_NO_CLOCK if why == STOPPED else _CHECK}" for why, names in odd
    ]
    return [*notes, *blanks(table["status"].mask(told, OK))]


def half_widths(table: pd.DataFrame, model: Model) -> np.ndarray:
    """Half of each row's arc, as a share of the cycle."""
    ends = table["lower"].to_numpy(), table["upper"].to_numpy()
    return circular.arc_length(*ends, model.period) / model.period / 2


def telling(table: pd.DataFrame, column: str, model: Model) -> np.ndarray:
    """A column, blank in the rows whose arc is too wide to place them."""
    return np.where(half_widths(table, model) > _WIDE / 2, np.nan, table[column].to_numpy())


def misses(table: pd.DataFrame, model: Model) -> np.ndarray:
    """How far each phase is from that of a training subject at its hour, as a share of a cycle."""
    if model.healthy:
        lead = model.healthy.lead
    else:  # the hour at which such a model's phase is 0 is not known
        lead = 0 if model.time_reference in ("clock", "ZT", "CT") else np.nan
    return circular.difference(telling(table, "offset", model) / model.period, lead, 1.0)


def common_miss(miss: np.ndarray) -> float:
    """The miss that the timed samples share; 0 if they are few or disagree."""
    miss = miss[~np.isnan(miss)]
    if len(miss) < _LEAST_TIMED or circular.resultant(miss, 1.0) < _AGREED:
        return 0.0
    return float(circular.difference(circular.mean(miss, 1.0), 0, 1.0))


def other_zero(data: Dataset, model: Model) -> bool:
    """Whether the times are written from another zero than the model's phases."""
    return {"ZT": data.on_clock, "clock": bool(data.zeitgeber)}.get(model.time_reference, False)


def on_times(table: pd.DataFrame, data: Dataset, model: Model) -> list[str]:
    """Where the phases and the sheet's times part ways."""
    common = common_miss(miss := misses(table, model))
    notes = _on_zero(common, data, model)
    far = circular.distance(miss, common * bool(notes), 1.0) > half_widths(table, model) + FAR
    if notes and not common:  # the times have another zero, and it is not known
        return notes
    if far.any() and (far := far & (table["draws"] == 1) & (table["status"] == OK)).any():
        notes.append(
            f"Far from the time of sampling: {listing(table['sample'][far])}. In a single sample, "
            "a wrong label, a shifted clock and a stopped one look alike."
        )
    return notes


def _on_zero(common: float, data: Dataset, model: Model) -> list[str]:
    period = model.period
    if data.on_clock and model.time_reference == "ZT":
        fit = f" They fit lights on at about {clock_time(-common * period)}." * bool(common)
        return [
            "The sheet has clock times, but the model's phases are in ZT, so each offset includes "
            f"the hour of lights on. Write the times as hours after lights on.{fit}"
        ]
    if model.from_melatonin_onset and np.isnan(data.time).all():
        return ["Melatonin onset (dlmo) needs the clock time of each draw, in the sheet's time."]
    if data.zeitgeber and model.time_reference == "clock":
        return [
            f"The sheet has {data.zeitgeber}, but the model's phases are clock times, so each "
            "offset includes the hour of lights on."
        ]
    if abs(common) > FAR:
        return [
            f"The samples all run about {abs(common) * period:.0f} h "
            f"{'ahead of' if common > 0 else 'behind'} their times. Unless the whole study is "
            f"shifted, its times are not on the model's reference ({model.time_reference})."
        ]
    return []


def on_limits(table: pd.DataFrame, sheet: pd.DataFrame, model: Model) -> list[str]:
    """What would help a weak reading; or else, for a new study, that the model knows only one."""
    running = table["status"].to_numpy() != STOPPED
    wide = running & (half_widths(table, model) > _WIDE / 2)
    if 2 * wide.sum() > running.sum():
        draws = np.median(table["draws"].to_numpy()[wide])
        if draws == 1 or draws >= _LEAST_TIMED:
            return [_WEAK if draws == 1 else NO_RHYTHM]
    studies = model.card.studies
    untried = len(studies) == 1 and list(sheet["study"].unique()) != [*studies]
    return [ONE_STUDY] if untried and table["lower"].notna().any() else []
