"""Files in and out."""

from genedial.io.cells import pseudobulk
from genedial.io.chunks import read_chunks
from genedial.io.export import table_bytes
from genedial.io.folder import write_folder
from genedial.io.formats import FORMATS
from genedial.io.inspection import Inspection, inspect
from genedial.io.raw import Options, Raw
from genedial.io.reader import load, read
from genedial.io.tables import read_genes, read_table
from genedial.io.writer import write_files

__all__ = [
    "FORMATS",
    "Inspection",
    "Options",
    "Raw",
    "inspect",
    "load",
    "pseudobulk",
    "read",
    "read_chunks",
    "read_genes",
    "read_table",
    "table_bytes",
    "write_files",
    "write_folder",
]
