"""Dial: one likelihood for phase, for any number of draws at any spacing."""

from genedial.clocks.dial.estimator import Dial
from genedial.clocks.dial.model import DialModel

__all__ = ["Dial", "DialModel"]
