"""Downloads from GEO."""
