"""Stage 1: a path as bytes or as lines of text, whatever its compression or encoding."""
