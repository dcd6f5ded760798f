"""Donors that were taken round the day lie on a ring, whose centre is their cell type's level.

That matters most for a type of cell that is unlike any tissue of the atlas. A pool that is out of
step lies inside: its squared radius and its cells' variance add up to its squared amplitude.
"""

import numpy as np

from genedial.cells.place import Place
from genedial.cells.scatter import CellScatter
from genedial.cycle.grid import tempered

_LEAST_POOLS, _MOST_EVIDENCE = 4, 8
_LEAST_SD, _LEAST_ROUNDNESS = 0.5, 0.1  # of the places, so that one hour's scatter is never a ring
_STEPS = np.linspace(-3, 3, 25)
_SHIFTS = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)
_RADII = np.geomspace(0.3, 2.5, 16)[:, None, None]
_THICKNESS = 0.2  # of the radius
_ELSEWHERE = 0.15 / (4 * np.pi)  # the density of donors off the ring, such as knock-outs
_MOST_FITTED = 60


def centred(places: list[Place], scatters: list[CellScatter | None]) -> list[Place]:
    """The places of one kind's pools, less the error that they share, if they lie on a ring."""
    pools = zip(places, scatters, strict=True)
    clear = [(*p, *s) for p, s in pools if s and np.trace(p.own) < _LEAST_SD**2]
    if len(clear) < _LEAST_POOLS:
        return places
    clear = clear[:: 1 + len(clear) // _MOST_FITTED]
    points, own, shared, seen, cells, counting, excess = map(np.array, zip(*clear, strict=True))
    minor, major = np.linalg.eigvalsh(np.cov(points.T) - own.mean(axis=0))
    if minor + major < _LEAST_SD**2 or minor < _LEAST_ROUNDNESS * major:
        return places

    shifts = _SHIFTS @ np.linalg.cholesky(shared.mean(axis=0)).T
    seen, noise, error = (np.trace(x, axis1=1, axis2=2) for x in (seen, counting + excess, own))
    apart = (seen * (1 - cells**-0.5) - noise).clip(0)  # less its standard error
    distance = np.sqrt(((points - shifts[:, None]) ** 2).sum(axis=2) + apart)
    variance = (_THICKNESS * _RADII) ** 2 + 0.01 + error / 2
    ring = np.exp(-((distance - _RADII) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    logs = np.log(0.85 * ring / (2 * np.pi * _RADII) + _ELSEWHERE).sum(axis=2)
    logs *= min(1, _MOST_EVIDENCE / len(points))
    logs -= (_SHIFTS**2).sum(axis=1) / 2 + np.log(_RADII[:, 0]) ** 2 / 0.7
    weights = tempered(logs.reshape(1, -1)).reshape(logs.shape).sum(axis=0)
    shift, shared = weights @ shifts, np.cov(shifts.T, aweights=weights, ddof=0)
    return [Place(place.centre - shift, place.own, shared) for place in places]
