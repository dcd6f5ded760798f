"""A stochastic model of the mammalian clock's feedback loops.

Nineteen mRNAs are transcribed from three promoter elements. Their proteins follow them after a
delay, and act back on the elements:

- the E-box is activated by BMAL1 with CLOCK or NPAS2, and repressed by PER with CRY;
- the RRE is activated by ROR, and repressed by REV-ERB;
- the D-box is activated by DBP, TEF and HLF, and repressed by NFIL3.

The loops oscillate on their own, and a weak daily signal on Per1 and Per2 entrains them. Levels
are relative to the loops' steady state. The constants were tuned to give the usual peak order
and fold changes of mouse tissue; they are not measured rates.
"""

from functools import cache

import numpy as np

from genedial.circular import DAY

STEP = 0.5  # hours
STEPS_PER_DAY = round(DAY / STEP)

# Mean log2 CPM, half-life in hours, and the weights of E-box, RRE, D-box and the daily signal.
_TABLE = {
    "Arntl": (4.3, 1.15, 0, 1.02, 0, 0),
    "Npas2": (2.1, 2.08, 0, 1.31, 0, 0),
    "Clock": (6.6, 1.70, 0, 0.38, 0, 0),
    "Nr1d1": (4.9, 0.55, 1.43, 0, 0, 0),
    "Nr1d2": (6.2, 2.32, 1.24, 0, 0.24, 0),
    "Per1": (4.6, 0.40, 0.35, 0, 0.69, 0.20),
    "Per2": (5.0, 1.06, 0.09, 0, 0.88, 0.20),
    "Per3": (4.5, 1.58, 1.30, 0, 1.31, 0),
    "Cry1": (4.6, 0.86, 0.08, 0.74, 0.82, 0),
    "Cry2": (5.4, 1.55, 0.33, 0, 0.36, 0),
    "Dbp": (4.3, 2.34, 2.65, 0, 0, 0),
    "Tef": (7.2, 1.69, 0.76, 0, 0.86, 0),
    "Hlf": (5.0, 2.55, 0.49, 0, 0.65, 0),
    "Ciart": (2.5, 0.89, 1.43, 0, 1.32, 0),
    "Nfil3": (4.1, 0.33, 0, 0.66, 0, 0),
    "Rorc": (5.8, 0.54, 0.07, 0.60, 0.78, 0),
    "Wee1": (4.0, 1.92, 0.49, 0, 0.96, 0),
    "Bhlhe40": (6.6, 1.36, 0.49, 0, 0.32, 0),
    "Bhlhe41": (3.3, 2.47, 1.11, 0, 0, 0),
}
GENES = tuple(_TABLE)
_COLUMNS = np.array(list(_TABLE.values()), np.float32)
BASELINE, _HALF_LIFE, _WIRING, _SIGNAL = np.hsplit(_COLUMNS, [1, 2, 5])
_DECAYED = 1 - 0.5 ** (STEP / _HALF_LIFE)

# Each protein's transcripts, and the hours from them to its action in the nucleus.
_PROTEINS = (
    (("Arntl",), 6),
    (("Clock", "Npas2"), 6),
    (("Per1", "Per2"), 5),
    (("Cry1", "Cry2"), 2),
    (("Rorc",), 2),
    (("Nr1d1", "Nr1d2"), 1.5),
    (("Dbp", "Tef", "Hlf"), 3),
    (("Nfil3",), 3),
)
_TRANSLATION = np.array([np.isin(GENES, made) / len(made) for made, _ in _PROTEINS], np.float32)
_DELAY = np.array([round(hours / STEP) for _, hours in _PROTEINS])

# For E-box, RRE and D-box: the affinities of activator and repressor, and the leak.
_ACTIVATION = np.array([[0.29], [2.62], [0.21]], np.float32)
_REPRESSION = np.array([[0.84], [1.31], [3.68]], np.float32)
_LEAK = np.array([[0.07], [0.02], [0.03]], np.float32)

_SIGNAL_PEAK = 11.0  # hours after lights on
_MOLECULES = 1000  # copies of an mRNA at level 1, which sets the intrinsic noise
_BACKGROUND = 0.02  # what an assay reads of an mRNA that is absent
ELEMENTS = ("E-box", "RRE", "D-box")


def run(days: int, dosage: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Follow clocks that are healthy until hour 0 and then transcribe at ``dosage``.

    ``dosage`` is genes × clocks, 1 for a normal gene. The result is steps × channels × clocks,
    in log2: the mRNAs in the order of ``GENES``, then the activities of ``ELEMENTS``.
    """
    return _to_log2(_integrate(_healthy_day()[:, : len(GENES)], days, dosage, rng))


def healthy_cycle() -> np.ndarray:
    """One day of the healthy clock without noise: steps × channels, as in ``run``."""
    return _to_log2(_healthy_day().copy())[..., 0]


@cache
def _healthy_day() -> np.ndarray:
    return _integrate(np.ones(1), 30, np.ones((len(GENES), 1)), None)[-STEPS_PER_DAY:]


def _to_log2(path: np.ndarray) -> np.ndarray:
    """In place, from levels of mRNA and natural logs of activity."""
    mrna, activity = np.split(path, [len(GENES)], axis=1)
    np.log2(np.add(mrna, _BACKGROUND, out=mrna), out=mrna)
    activity *= np.float32(np.log2(np.e))
    return path


def _integrate(
    past: np.ndarray, days: int, dosage: np.ndarray, rng: np.random.Generator | None
) -> np.ndarray:
    """The chemical Langevin equation with delays, stepped on from one day of mRNA levels."""
    steps, most = (days + 1) * STEPS_PER_DAY, _DECAYED * dosage.astype(np.float32)
    path = np.zeros((steps, len(GENES) + len(ELEMENTS), dosage.shape[1]), np.float32)
    mrna, activity = np.split(path, [len(GENES)], axis=1)
    protein = np.empty((steps, len(_PROTEINS), dosage.shape[1]), np.float32)
    mrna[:STEPS_PER_DAY] = past
    protein[:STEPS_PER_DAY] = _TRANSLATION @ mrna[:STEPS_PER_DAY]
    signal = np.cos(2 * np.pi / DAY * (np.arange(steps) * STEP - _SIGNAL_PEAK), dtype=np.float32)
    every = np.arange(len(_PROTEINS))
    for now in range(STEPS_PER_DAY, steps):
        activity[now] = np.log(_occupancy(protein[now - 1 - _DELAY, every]) / _STEADY)
        made = most * np.exp(_WIRING @ activity[now] + _SIGNAL * signal[now - 1])
        lost = _DECAYED * mrna[now - 1]
        level = mrna[now - 1] + made - lost
        if rng is not None:
            kicks = rng.standard_normal(level.shape, np.float32)
            level = np.maximum(level + np.sqrt((made + lost) / _MOLECULES) * kicks, 0)
        mrna[now] = level
        protein[now] = _TRANSLATION @ level
    return path[STEPS_PER_DAY:]


def _occupancy(protein: np.ndarray) -> np.ndarray:
    """How active each element is, given the proteins in the nucleus."""
    bmal, clock, per, cry, ror, reverb, par, nfil3 = protein
    activator = _ACTIVATION * np.array([bmal * np.sqrt(clock), ror, par])
    repressor = _REPRESSION * np.array([per * np.sqrt(cry), reverb, nfil3])
    return _LEAK + activator / (1 + activator) / (1 + repressor**2)


_STEADY = _occupancy(np.ones((len(_PROTEINS), 1), np.float32))
