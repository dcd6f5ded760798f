"""Time warping."""
