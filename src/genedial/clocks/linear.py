"""What the methods that regress (cos, sin) of the phase on expression have in common."""

from typing import Annotated

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.model import Array, Model, Shape

LEAST_WEIGHT = 0.5


class LinearModel(Model):
    """Phase is the direction of ``intercept + features @ coefficients``."""

    coefficients: Annotated[Array, Shape("genes", 2)]
    intercept: Annotated[Array, Shape(2)]
    spread: Annotated[Array, Shape("genes")]

    @property
    def weights(self) -> np.ndarray:
        size = np.hypot(*self.coefficients.T) * self.spread
        return size / size.sum()

    def to_frame(self) -> pd.DataFrame:
        cos, sin = self.coefficients.T
        peak = circular.from_unit(self.coefficients, self.period)
        return super().to_frame().assign(weight=self.weights, peak=peak, cos=cos, sin=sin)
