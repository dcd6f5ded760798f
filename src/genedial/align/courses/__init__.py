"""From samples to a pair of series on the same genes."""
