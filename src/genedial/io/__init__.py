"""Files in and out.

A file is read in one direction: ``source`` → ``table`` → ``layout`` → ``formats`` → ``assembly``,
and ``reader`` passes the result through the gate of ``data``.
"""

from genedial.data import Raw
from genedial.io.assembly.loading import load
from genedial.io.chunks import Chunks, read_chunks
from genedial.io.formats import FORMATS
from genedial.io.guard import protect
from genedial.io.inspection import Reading, inspect
from genedial.io.layout.options import Options
from genedial.io.reader import as_dataset, pseudobulk, read
from genedial.io.table.lists import read_genes, read_lines, read_table
from genedial.io.write.files import write_files
from genedial.io.write.folder import write_folder
from genedial.io.write.tables import table_bytes

__all__ = [
    "FORMATS",
    "Chunks",
    "Options",
    "Raw",
    "Reading",
    "as_dataset",
    "inspect",
    "load",
    "protect",
    "pseudobulk",
    "read",
    "read_chunks",
    "read_genes",
    "read_lines",
    "read_table",
    "table_bytes",
    "write_files",
    "write_folder",
]
