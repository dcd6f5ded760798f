"""Self-contained HTML pages. Each analysis has a module here with a ``page`` function."""
