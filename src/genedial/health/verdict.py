"""The call on one clock: is its amplitude shown to be lost, shown to be there, or neither."""

from dataclasses import dataclass, replace

import numpy as np

from genedial import circular
from genedial.clocks.draws import OK
from genedial.health.amplitude import Amplitude, coverage
from genedial.health.clock import GroupClock
from genedial.health.one_hour import at_one_hour

HEALTHY, DISRUPTED, UNDETERMINED = CALLS = ("healthy", "disrupted", "undetermined")

LEAST_HEALTHY = 0.4  # of the reference's amplitude; healthy tissues differ about twofold
_SURELY_TICKS = 0.2  # the lower limit of a healthy clock is above this
_SURELY_LOST = 0.7  # the upper limit of a disrupted one is below this, given controls and a fault
_OFFSETS = np.array([0, -3, -1.5, 1.5, 3]) / 24  # by which a healthy group may run ahead
_LEAST_COVERAGE = 0.1

NO_POWER = "the amplitude is too uncertain: more samples, taken round the day, would settle it"
BUNCHED = "the samples cover too little of the day: others, 8 to 12 h apart, would settle it"
ONE_HOUR = "looks like a working clock caught at one hour: sampling times would settle it"
WEAK = "ticks, but weakly: controls of the same tissue would settle it"
WEAK_TISSUE = (
    "may be a tissue whose healthy clock is weak, like brain: controls of the same tissue would "
    "settle it"
)
UNTIMED = "no ticking shows: sampling times, or controls that tick, would settle it"
DISORDERED = "the genes do not show the clock's order: sampling times or more genes would settle it"


@dataclass(frozen=True)
class Verdict:
    """A call. Arrays hold the estimate against the reference, and then resamples of it.

    Attributes
    ----------
    anchored
        Whether the reference is the controls, and not the model.
    out_of_step
        Whether the clocks tick, but not with their sampling times.
    strength
        The share of the model's amplitude that is the reference, where the tissue is a weak one.
    """

    call: str
    status: str
    amplitude: np.ndarray
    offset: np.ndarray
    anchored: bool
    out_of_step: bool = False
    strength: float = 1.0

    def withheld(self, why: str) -> "Verdict":
        return replace(self, call=UNDETERMINED, status=why)


def judge(clock: GroupClock, controls: GroupClock | None) -> Verdict:
    """Only controls of its own kind can show a clock of brain, blood or spleen to be disrupted."""
    verdict = _against(clock, controls, 1.0)
    if verdict.call == HEALTHY or clock.strength == 1:
        return verdict
    if controls and verdict.anchored:
        unlike = verdict.call == DISRUPTED and clock.strength < 1 == controls.strength
        return verdict.withheld(WEAK_TISSUE) if unlike else verdict
    if clock.strength < 1:
        verdict = _against(clock, None, clock.strength)
    return verdict.withheld(WEAK_TISSUE) if verdict.call == DISRUPTED else verdict


def _against(clock: GroupClock, controls: GroupClock | None, strength: float) -> Verdict:
    """The controls if they tick and can be compared with it; else the model, at this strength."""
    round_the_day = clock.usual.round_the_day
    if controls is not None and controls.usual.timed.mean() > 0.5:
        timed_within_hours = not round_the_day and clock.usual.timed.mean() > 0.5
        if not (controls.usual.round_the_day or timed_within_hours):
            controls = None  # theirs is the amplitude of a few hours, and the group's is not
    verdict = _judge(clock, controls, strength, round_the_day)
    if round_the_day and verdict.call != HEALTHY:
        untimed = _judge(clock, controls, strength, timed=False)
        if untimed.call == HEALTHY and untimed.amplitude[0] > 1.5 * verdict.amplitude[0]:
            return replace(untimed, out_of_step=True)
    return verdict


def _judge(clock: GroupClock, controls: GroupClock | None, strength: float, timed: bool) -> Verdict:
    own = clock.amplitude if timed else clock.covariance
    theirs = controls and (controls.amplitude if timed else controls.covariance)
    if not (theirs and theirs.ticks):
        controls = theirs = None
    power = own.power / np.maximum(theirs.power, 1e-9) if theirs else own.power / strength**2
    usual, least = (1.0, 1.0) if timed else _hours(clock, controls)
    amplitude = np.sqrt(np.maximum(power, 0) / max(usual, _LEAST_COVERAGE))
    offset = own.offset - (theirs.offset if theirs and np.isfinite(theirs.offset[0]) else 0)
    offset = offset[0] + circular.difference(offset, offset[0], 1.0)
    call, status = _call(own, amplitude, np.sqrt(max(usual, _LEAST_COVERAGE) / least), bool(theirs))
    if call != HEALTHY and not timed:
        if clock.usual.timed.mean() > 0.5:
            if least < _LEAST_COVERAGE or (call == UNDETERMINED and least < 0.5):
                call, status = UNDETERMINED, BUNCHED
        elif controls is None:
            call, status = UNDETERMINED, status if status in (WEAK, DISORDERED) else UNTIMED
        elif amplitude[0] < LEAST_HEALTHY and at_one_hour(clock, controls):
            call, status = UNDETERMINED, ONE_HOUR
    if usual < _LEAST_COVERAGE and call == UNDETERMINED:
        amplitude = amplitude * np.nan
    return Verdict(call, status, amplitude, offset, bool(theirs), strength=strength)


def _call(own: Amplitude, amplitude: np.ndarray, most: float, anchored: bool) -> tuple[str, str]:
    """``most`` is the factor by which the sampling times may hide amplitude."""
    lower, upper = np.quantile(amplitude, [0.025, 0.975])
    if amplitude[0] >= LEAST_HEALTHY and lower > _SURELY_TICKS:
        # Weak controls make any ratio large, so a weak clock must be whole as well.
        sound = own.ordered and (own.balanced or own.power[0] >= LEAST_HEALTHY**2)
        return (HEALTHY, OK) if sound else (UNDETERMINED, DISORDERED)
    if own.whole and not anchored:  # its tissue may have a weak clock
        return UNDETERMINED, WEAK if amplitude[0] < LEAST_HEALTHY else NO_POWER
    limit = _SURELY_LOST if anchored and not own.whole else LEAST_HEALTHY
    lost = most * amplitude[0] < LEAST_HEALTHY and most * upper < limit
    return (DISRUPTED, OK) if lost else (UNDETERMINED, NO_POWER)


def _hours(clock: GroupClock, controls: GroupClock | None) -> tuple[float, float]:
    """The share of the reference's covariance that the group's hours show: likely, and at least."""
    known = controls is not None and np.isfinite(controls.ring.offset)
    offsets = controls.ring.offset + _OFFSETS if controls and known else np.arange(12) / 24
    share = coverage(clock.usual, offsets) + 0.01
    if controls:
        share /= coverage(controls.usual, offsets) + 0.01
    return share[0], min(share.min(), 1.0)
