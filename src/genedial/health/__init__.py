"""Is the clock working: evidence of ticking, in each group on its own levels.

``panel`` holds a group's clock genes. ``amplitude`` and ``ring`` measure them, which makes a
``clock``. ``verdict`` calls it (``one_hour`` and ``tissue`` may object), ``mixture`` may cut it
into ``parts``, and ``samples`` calls each sample that is not ``still``: a ``finding``.
``study`` sets groups against their controls, ``comparison`` and ``tables`` report them, and
``checking`` is the job.
"""

from genedial.health.checking import check
from genedial.health.result import Check

__all__ = ["Check", "check"]
