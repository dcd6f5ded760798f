"""Files in and out."""

from genedial.io.reader import read, read_table
from genedial.io.writer import table_bytes, write_files, write_folder

__all__ = ["read", "read_table", "table_bytes", "write_files", "write_folder"]
