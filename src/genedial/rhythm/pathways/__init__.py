"""Gene sets: which cycle, when they peak, and which move between conditions."""
