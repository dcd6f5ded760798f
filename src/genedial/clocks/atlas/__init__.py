"""An atlas of tissues: a sample finds its own tissue, and is read against that tissue's rhythms."""

from genedial.clocks.atlas.model import AtlasModel
from genedial.clocks.atlas.tissues import Tissue

__all__ = ["AtlasModel", "Tissue"]
