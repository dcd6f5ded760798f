"""The fits and tests of every gene at once: cosinor, JTK and the periodogram."""
