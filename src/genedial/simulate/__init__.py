"""Simulated clocks and cohorts."""
