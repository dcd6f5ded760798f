"""Figures of results, on the caller's axes or on new ones; pyplot is never used.

The first paragraph of a plot's docstring says how to read it, and is its caption in a report.
"""
