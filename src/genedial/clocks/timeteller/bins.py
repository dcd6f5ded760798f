"""Training times gathered into bins, each of which gets a Gaussian."""

import numpy as np

from genedial.clocks.timeteller.curves import STEPS


def bin_times(share: np.ndarray, *, most: int, least: int) -> np.ndarray:
    """A bin number for each time, given as a share of the cycle.

    Neighbouring times are merged, by Ward's rule round the circle, until there are at most
    ``most`` bins, of ``least`` samples or more, and none is within half an even spacing of the
    next. Times on a common grid that already meet this are left as they are.
    """
    steps, label = np.unique(np.rint(share * STEPS) % STEPS, return_inverse=True)
    centre, size = steps / STEPS, np.bincount(label)
    while len(size) > 1:
        gap, next_size = (np.roll(centre, -1) - centre) % 1, np.roll(size, -1)
        due = (len(size) > most) | (np.minimum(size, next_size) < least) | (gap < 0.51 / most)
        if not due.any():
            break
        kept = np.where(due, gap**2 * size * next_size / (size + next_size), np.inf).argmin()
        gone = (kept + 1) % len(size)
        size[kept] += size[gone]
        centre[kept] += gap[kept] * size[gone] / size[kept]
        label[label == gone] = kept
        label -= label > gone
        centre, size = np.delete(centre, gone), np.delete(size, gone)
    return label
