"""How many samples to take, and when.

``transcriptome`` and ``pilot`` describe the genes to be studied, ``schedules`` proposes sampling
times, and ``power`` says what ``rhythms`` would find with them.
"""

import lazy_loader

from genedial.callable_package import make_callable

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
make_callable(__name__)
