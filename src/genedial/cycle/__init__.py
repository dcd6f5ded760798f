"""The generative model of a clock, on which phase, health, ordering and planning build.

``curves`` and ``priors`` are the model, and ``fitting`` and ``em`` learn it. ``likelihood`` and
``posterior`` read phase from it. In this package a phase is a fraction of the cycle, so that
nothing depends on the period.
"""
