"""Is the clock working: a calibrated call for each sample, and comparisons between groups."""

from genedial.health.checking import Check, check

__all__ = ["Check", "check"]
