"""Each set's mean course, and whether it cycles more than a set of other genes would."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from genedial.rhythm.compare.contrasts import Mixture
from genedial.rhythm.compare.mixtures import mixed
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.inference import f_tail, mahalanobis
from genedial.rhythm.fit.waves import WaveFit
from genedial.stats.groups import centred_by


class SetScores:
    """The waves of the mean standardised value of each set, in each group.

    A score is fitted like a gene, so its error takes in how its genes move together.
    """

    def __init__(
        self,
        courses: Mapping[str, GroupCurves],
        members: sparse.csr_array,
        tested: np.ndarray,
        period: float,
    ) -> None:
        centred = {
            name: np.nan_to_num(centred_by(course.design.values[:, tested], course.design.series))
            for name, course in courses.items()
        }
        self._genes = {name: course.fit for name, course in courses.items() if course.fit}
        self._tested, self._sizes = tested, members.sum(axis=1)
        self._scale = np.vstack(list(centred.values())).std(axis=0) + 1e-12
        self._own, self._relative = {}, {}
        for name, course in courses.items():
            values = centred[name] / self._scale
            own = (members[:, tested] @ values.T).T / self._sizes
            self._own[name], self._relative[name] = (
                cosinor(course.design.with_values(scores), period, moderate=False)
                for scores in (own, own - values.mean(axis=1, keepdims=True))
            )

    def test(self, mixture: Mixture) -> tuple[WaveFit, np.ndarray]:
        """Each set's wave, and the p-value that it both cycles and stands out from all genes."""
        own, relative, genes = (mixed(w, mixture) for w in (self._own, self._relative, self._genes))
        scale, count = self._scale[:, None], len(self._scale)
        waves = np.nan_to_num(genes.coefficients[self._tested, :2]) / scale
        noise = np.nan_to_num(genes.covariance[self._tested, :2, :2]) / scale[..., None] ** 2
        # Sets drawn at random differ by the true rhythms of their genes, as well as by noise.
        variances, axes = np.linalg.eigh(np.cov(waves.T) - noise.mean(axis=0))
        spread = axes * variances.clip(0) @ axes.T
        drawn = (1 / self._sizes - 1 / count)[:, None, None] * spread
        squares = mahalanobis(relative.coefficients, relative.full_rank_covariance + drawn)
        return own, np.maximum(own.p_value, f_tail(squares, 2, relative.df))
