"""Time warping: how one time course runs against another.

The public names are listed in ``__init__.pyi`` and load on first use, which spares ``--help``
the import of numba.
"""

import lazy_loader

from genedial.callable_package import make_callable

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
make_callable(__name__)
