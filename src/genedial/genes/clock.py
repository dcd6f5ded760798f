"""The names of the core clock's genes, for jobs that have no model."""

ANIMAL_CLOCK = (
    *("BMAL1", "NPAS2", "CLOCK", "NR1D1", "NR1D2", "PER1", "PER2", "PER3", "CRY1", "CRY2"),
    *("DBP", "TEF", "HLF", "CIART", "NFIL3", "RORC"),
)
PLANT_CLOCK = ("CCA1", "LHY", "RVE8", "PRR9", "PRR7", "PRR5", "TOC1", "GI", "ELF4", "LUX")
