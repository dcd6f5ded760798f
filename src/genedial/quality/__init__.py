"""Sample quality: failed libraries, outliers, and samples that contradict their labels."""

from genedial.quality.inspection import Inspection, inspect
from genedial.quality.result import Quality
from genedial.quality.screening import screen, screen_libraries
from genedial.quality.screening import unlike_the_rest as unlike_the_rest

__all__ = ["Inspection", "Quality", "inspect", "screen", "screen_libraries"]
