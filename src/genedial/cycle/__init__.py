"""The generative model of a clock, on which phase, health, ordering and planning build.

``curves`` and ``priors`` are the model, and ``fitting`` learns it. ``adaptation`` and ``cohort``
move it onto a new study, with times and without. ``likelihood`` and ``posterior`` read phase from
it, and ``agreement`` tests a series. In this package a phase is a fraction of the cycle, so that
nothing depends on the period.
"""
