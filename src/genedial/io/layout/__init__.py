"""Stage 3: which of a table's cells are samples, genes and values."""
