"""Whether two series correspond, the map between their times, and that map in words."""
