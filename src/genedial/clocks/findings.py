"""What a table of phases shows about its input: the notes that matter, or a reason to stop."""

from collections import Counter
from functools import cached_property
from math import tau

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


def other_zero(data: Dataset, model: Model) -> bool:
    """Whether the times are written from another zero than the model's phases."""
    return {"ZT": data.on_clock, "clock": bool(data.zeitgeber)}.get(model.time_reference, False)


class Findings:
    """Of a table of phases by a model. Hours are held as shares of its cycle."""

    def __init__(self, table: pd.DataFrame, model: Model) -> None:
        self.table, self.model, self.status = table, model, table["status"].to_numpy()
        ends = table["lower"].to_numpy(), table["upper"].to_numpy()
        self.width = circular.arc_length(*ends, model.period) / model.period
        self.wide = self.width > _WIDE

    def telling(self, column: str) -> np.ndarray:
        """A column, blank in the rows whose arc is too wide to place them."""
        return np.where(self.wide, np.nan, self.table[column].to_numpy())

    @cached_property
    def miss(self) -> np.ndarray:
        """How far each phase is ahead of that of a training subject at its hour."""
        if self.model.healthy:
            lead = self.model.healthy.lead
        else:  # the hour at which such a model's phase is 0 is not known
            lead = 0 if self.model.time_reference in ("clock", "ZT", "CT") else np.nan
        return self.telling("offset") / self.model.period - lead

    @cached_property
    def common_miss(self) -> float:
        """The miss that the timed samples share; 0 if they are few or disagree."""
        miss = self.miss[~np.isnan(self.miss)]
        mean = np.exp(1j * tau * miss).mean() if len(miss) >= _LEAST_TIMED else 0
        return float(np.angle(mean) / tau) if abs(mean) >= _AGREED else 0.0

    def on_times(self, data: Dataset) -> list[str]:
        """Where the phases and the sheet's times part ways."""
        notes = _on_zero(common := self.common_miss, data, self.model)
        if notes and not common:  # the times have another zero, and it is not known
            return notes
        far = circular.distance(self.miss, common * bool(notes), 1.0) > self.width / 2 + FAR
        if far.any() and (far := far & (self.table["draws"] == 1) & (self.status == OK)).any():
            notes.append(
                f"Far from the time of sampling: {listing(self.table['sample'][far])}. In a single "
                "sample, a wrong label, a shifted clock and a stopped one look alike."
            )
        return notes

    def on_statuses(self) -> list[str]:
        """The samples with no running clock, those read apart from their series, and the blanks."""
        if (self.status == OK).all():
            return []
        table, told = self.table, self.table["phase"].notna()
        notes = [
            f"{listing(names)}: {why}. {_NO_CLOCK if why == STOPPED else _CHECK}"
            for why, names in table[told & (self.status != OK)].groupby("status")["sample"]
        ]
        return [*notes, *blanks(table["status"].mask(told, OK))]

    def on_limits(self, sheet: pd.DataFrame) -> list[str]:
        """What a vague reading means; or else, for a new study, that the model knows only one."""
        running = self.status != STOPPED
        if 2 * (wide := running & self.wide).sum() > running.sum():
            draws = np.median(self.table["draws"].to_numpy()[wide])
            if draws == 1 or draws >= _LEAST_TIMED:
                return [_WEAK if draws == 1 else NO_RHYTHM]
        if len(studies := self.model.card.studies) != 1 or np.isnan(self.width).all():
            return []
        return [ONE_STUDY] if list(sheet["study"].unique()) != [*studies] else []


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
