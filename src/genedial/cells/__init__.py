"""The phases of single cells, and the spread of their populations."""

from genedial.cells.dispatch import predict
from genedial.cells.result import CellPhases

__all__ = ["CellPhases", "predict"]
