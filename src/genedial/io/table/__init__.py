"""Stage 2: lines of text as a header, cells and numbers."""
