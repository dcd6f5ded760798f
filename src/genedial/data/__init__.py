"""Expression values with their sample sheet, and the gate that every input passes through."""

from genedial.data.dataset import Dataset
from genedial.data.gate import Data, Matrix, as_dataset
from genedial.data.scale import Scale
from genedial.data.studies import combine

__all__ = ["Data", "Dataset", "Matrix", "Scale", "as_dataset", "combine"]
