"""The phases of single cells, and the spread of their populations."""

from genedial.cells.result import CellPhases

__all__ = ["CellPhases"]
