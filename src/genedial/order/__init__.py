"""Place the untimed samples of a cohort round the day.

``by_model`` or ``by_ring`` gives a first placement, ``own_genes`` sharpens it, and ``cycling``
tests each gene on phases that were inferred without it, allowing for ``hidden`` factors.
"""

import lazy_loader

from genedial.callable_package import make_callable

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
make_callable(__name__)
