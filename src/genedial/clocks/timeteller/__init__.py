"""TimeTeller: phase and the clock dysfunction Θ from one sample (Vlachou and colleagues)."""

from genedial.clocks.timeteller.curves import Curves
from genedial.clocks.timeteller.estimator import TimeTeller
from genedial.clocks.timeteller.model import TimeTellerModel

__all__ = ["Curves", "TimeTeller", "TimeTellerModel"]
