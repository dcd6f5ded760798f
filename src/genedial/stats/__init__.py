"""The statistics that the jobs share. Importing them loads nothing but NumPy and pandas."""
