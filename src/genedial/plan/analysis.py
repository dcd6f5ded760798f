"""The one entry to planning a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.circular import DAY
from genedial.clocks.model_file import AnyModel, load_model
from genedial.data import Data
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.parallel import Rng
from genedial.plan import schedules
from genedial.plan.pilot import of_pilot
from genedial.plan.power import Forecast
from genedial.plan.result import Plan
from genedial.plan.transcriptome import of_model

_FEWEST_SAMPLES, _MOST_SAMPLES, _MOST_TOTALS = 4, 5000, 50
_SHORTEST_HOURS = 6


def plan(
    data: Data | None = None,
    *,
    samples_total: int | Sequence[int],
    samples: pd.DataFrame | None = None,
    model: AnyModel | None = None,
    tissue: str | None = None,
    genes: Sequence[str] | None = None,
    hours: tuple[float, float] | None = None,
    shift: float = 0,
    amplitude_ratio: float = 1,
    amplitude: float = 0.5,
    covariates: str | Sequence[str] = (),
    keep_suspects: bool = False,
    fdr: float = 0.05,
    rng: Rng = 0,
    jobs: int = -1,
) -> Plan:
    """Say what ``rhythms`` should find in a new study of 24-hour rhythms, by its size and times.

    Parameters
    ----------
    data, samples
        A pilot time course, and its sample sheet where it does not have one.
    samples_total
        The sizes of study to weigh, each over all groups.
    model
        Without a pilot: mouse (the default), human-tissue or arabidopsis.
    tissue
        Without a pilot: a tissue of the model, such as liver.
    genes
        The genes to be measured, if not all.
    hours
        The first and last hour at which samples can be taken, on the pilot's or model's time axis.
    shift
        Plan for two equal groups, the second of which peaks this many hours later.
    amplitude_ratio
        Plan for two equal groups, the second with rhythms this many times as large; 0 if lost.
    amplitude
        The amplitude (half the range, in log2) for which power is stated.
    covariates
        Columns of the pilot's sheet to adjust for.
    keep_suspects
        Keep the pilot's samples that the quality screen names.
    fdr
        The false discovery rate at which genes will be counted.
    rng, jobs
        As in every job. Nothing here is random, so neither changes the result.

    Returns
    -------
    Plan
        Its table has ``samples``, ``design``, ``genes_found``, ``power``, ``power_worst_peak``
        and each group's ``times``.

    Examples
    --------
    >>> pilot = genedial.simulate(subjects=12, draws=1).to_dataset()
    >>> table = genedial.plan(pilot, samples_total=[12, 48]).table
    >>> few, many = table.query("design == 'even'")["genes_found"]
    >>> few < many
    True
    """
    change, aim = _change(shift, amplitude_ratio)
    groups, window = 1 if change is None else 2, _window(hours)
    totals = _totals(samples_total, groups)
    if not (0 < amplitude < np.inf and 0 < fdr < 1):
        raise InputError("`amplitude=` must be above 0, and `fdr=` between 0 and 1.")
    wanted = [genes] if isinstance(genes, str) else [] if genes is None else list(genes)
    if data is None:
        known = of_model(load_model("mouse" if model is None else model), tissue, wanted)
    elif model is not None or tissue is not None:
        raise InputError("Give a pilot or else `model=` and `tissue=`, not both.")
    else:
        pilot = as_dataset(data, samples=samples)
        pilot = pilot.select(wanted) if wanted else pilot
        fitted = None if shift else window  # a shift moves a gene's shape through the window
        known = of_pilot(pilot, covariates, fitted, keep_suspects=keep_suspects)
    if known.draws and totals[0] < (least := groups * np.ceil(2 * known.draws)):
        raise InputError(
            f"The pilot's subjects give {known.draws:.2g} samples each and a group needs two "
            f"subjects, so `samples_total=` must be {least:g} or more."
        )

    forecasts = {}
    for total in totals:
        for design in (schedules.even, schedules.replicated, schedules.best):
            times = design(total // groups, window)
            forecasts[total, design.__name__] = best = Forecast(known, times, change, fdr)
        aimed = Forecast(known, schedules.targeted(times, window, best.gain), change, fdr)
        forecasts[total, "targeted"] = max(best, aimed, key=_found)

    powers = {key: forecast.power(amplitude) for key, forecast in forecasts.items()}
    rows = [
        (*key, _found(f), power.mean(), power.min(), schedules.in_words(f.times))
        for (key, f), power in zip(forecasts.items(), powers.values(), strict=True)
    ]
    columns = ["samples", "design", "genes_found", "power", "power_worst_peak", "times"]
    notes = list(known.notes)
    if window and window[1] - window[0] < DAY / 2:
        notes.append(
            "In under half a day, a trend can pass for a rhythm. A second room on a reversed light "
            "cycle brings the other half into working hours."
        )
    return Plan(
        pd.DataFrame(rows, columns=columns).round(3),
        {key: forecast.times % DAY for key, forecast in forecasts.items()},
        powers,
        known.source,
        aim,
        round(known.genes.sum()),
        amplitude,
        fdr,
        window is None,
        tuple(notes),
    )


def _found(forecast: Forecast) -> float:
    """To a tenth of a gene; less than that is only the odd false discovery."""
    found = forecast.found(forecast.scatter).sum()
    return round(found, 1) if found >= 0.1 else 0.0


def _change(shift: float, ratio: float) -> tuple[complex | None, str]:
    if not (abs(shift) <= DAY / 2 and 0 <= ratio <= 100):
        raise InputError("`shift=` is from -12 to 12 hours, and `amplitude_ratio=` from 0 to 100.")
    if shift == 0 and ratio == 1:
        return None, "rhythms"
    ways = [f"{abs(shift):g} h {'later' if shift > 0 else 'earlier'}"] * (shift != 0)
    ways += [f"{ratio:g} times as large"] * (ratio != 1)
    aim = f"changes between two equal groups (every rhythm {' and '.join(ways)} in the second)"
    return ratio * np.exp(2j * np.pi * shift / DAY), aim


def _window(hours: tuple[float, float] | None) -> schedules.Hours:
    if hours is None:
        return None
    if np.shape(hours) != (2,) or not all(0 <= hour <= DAY for hour in hours):
        raise InputError(f"`hours=` takes a first and a last hour from 0 to 24, not {hours}.")
    if (span := (hours[1] - hours[0]) % DAY) == 0:
        return None
    if span < _SHORTEST_HOURS:
        raise InputError(f"`hours=` must span {_SHORTEST_HOURS} h or more to show a rhythm.")
    return hours[0], hours[0] + span


def _totals(given: int | Sequence[int], groups: int) -> list[int]:
    totals = np.unique(given).tolist()
    allowed = range(_FEWEST_SAMPLES * groups, _MOST_SAMPLES + 1, groups)
    if not (0 < len(totals) <= _MOST_TOTALS and all(total in allowed for total in totals)):
        raise InputError(
            f"`samples_total=` takes up to {_MOST_TOTALS} {'even' if groups > 1 else 'whole'} "
            f"numbers from {allowed[0]} to {allowed[-1]:,}."
        )
    return [int(total) for total in totals]
