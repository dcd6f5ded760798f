"""Is the clock working?"""
