"""The cheapest path through the grid of two arrays."""
