"""Expression values with their sample sheet, and the gate that every input passes through."""

from genedial.data.dataset import Dataset
from genedial.data.gate import Data, Raw
from genedial.data.scale import Scale
from genedial.data.studies import combine

__all__ = ["Data", "Dataset", "Raw", "Scale", "combine"]
