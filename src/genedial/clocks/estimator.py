"""The estimator that every method extends: ``fit`` checks the input, ``_fit`` computes."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveFloat, TypeAdapter, ValidationError

from genedial import __version__, circular
from genedial.clocks.model import Card, Model
from genedial.clocks.prediction import predict
from genedial.cycle.draws import subject_codes
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError, listing
from genedial.stats.holdout import held_out_units

_LEAST_SAMPLES = 8
_LEAST_TIMES = 3
_MOST_BUNCHED = 0.7  # the mean resultant length of times spread evenly over 11 hours


@dataclass(frozen=True)
class Training:
    """What a method learns from: samples of known phase, with one column per gene."""

    data: Dataset
    phase: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, data=self.data.take(rows), phase=self.phase[rows])

    def keep(self, columns: np.ndarray) -> Self:
        """Only these columns."""
        values, genes = self.data.values[:, columns], self.data.genes[columns]
        return replace(self, data=replace(self.data, values=values, genes=genes, symbols=None))

    def columns(self, genes: Iterable[str]) -> np.ndarray:
        """Where these genes are. ``Index.get_indexer`` would not be safe between threads."""
        place = {gene: column for column, gene in enumerate(self.data.genes.tolist())}
        return np.array([place[gene] for gene in genes], int)

    def units(self) -> np.ndarray:
        """What to hold out, as an integer per sample."""
        return held_out_units(subject_codes(self.data), self.data.values, self.phase)

    def complete(self) -> Self:
        """Only the genes that every sample has, and that vary."""
        usable = np.ptp(self.data.values, axis=0) > 0  # false for a column with NaN
        if usable.sum() < 2:
            raise InputError("Fewer than two genes vary and have a value in every training sample.")
        return self if usable.all() else self.keep(np.flatnonzero(usable))


@dataclass(kw_only=True)
class Clock:
    """A phase method with its settings, following scikit-learn's conventions for estimators.

    Parameters
    ----------
    period
        The length of the cycle, in hours.
    rng
        The seed of any folds or resamples.
    jobs
        How many threads; -1 is one per core.

    Attributes
    ----------
    model_
        The frozen model that ``fit`` leaves.
    """

    model_type: ClassVar[type[Model]]

    period: PositiveFloat = circular.DAY
    rng: Any = 0
    jobs: int = -1

    def _fit(self, training: Training) -> Model:
        raise NotImplementedError

    def fit(
        self, X: Data, y: str | ArrayLike | None = None, *, time_reference: str | None = None
    ) -> Self:
        """Learn phase from expression.

        Parameters
        ----------
        X
            A Dataset, a DataFrame (samples × genes) or an AnnData.
        y
            The phases in hours, or the sheet's column that holds them; by default, ``time``.
            Samples without one are left out.
        time_reference
            What phase 0 means; by default ``clock``, or the name of the column ``y``.
        """
        data = as_dataset(X)
        training = self._training(data, y)
        model = replace(self, **self._checked(self.get_params()))._fit(training)
        named = y if isinstance(y, str) and y.casefold() != "time" else "clock"
        card = Card(
            made_with=f"genedial {__version__}",
            settings={name: getattr(self, name) for name in self.setting_names()},
            studies=tuple(map(str, training.data.samples["study"].unique())),
            subjects=subject_codes(training.data).max() + 1,
            samples=len(training.phase),
            held_out=model.card.held_out,
            limits=model.card.limits,
        )
        about = {"species": data.find_species(), "time_reference": time_reference or named}
        self.model_ = model.model_copy(update={"period": self.period, "card": card, **about})
        return self

    def predict(self, X: Data) -> np.ndarray:
        """The phase of each sample in hours, or NaN; ``genedial.predict`` says more."""
        return predict(X, self.model_).phase

    def score(self, X: Data, y: str | ArrayLike | None = None) -> float:
        """nAUC: 1 is perfect and 0.5 is chance. A sample without a phase scores as chance."""
        data = as_dataset(X)
        truth = known_phases(data, y)
        error = circular.distance(self.predict(data), truth, self.period)[~np.isnan(truth)]
        return float(1 - np.nan_to_num(error / self.period, nan=0.25).mean() * 2)

    def _training(self, data: Dataset, y: str | ArrayLike | None) -> Training:
        phase = known_phases(data, y)
        known = ~np.isnan(phase)
        if known.sum() < _LEAST_SAMPLES:
            raise InputError(
                f"Training needs {_LEAST_SAMPLES} or more samples of known time, and there are "
                f"{known.sum()}. Times come from the sample sheet (`samples=`, `time_column=`)."
            )
        phase = circular.wrap(phase, self.period)
        distinct = len(np.unique(phase[known].round(6)))
        if distinct < _LEAST_TIMES or circular.resultant(phase[known], self.period) > _MOST_BUNCHED:
            raise InputError(
                f"The training times do not go round the {self.period:g} h cycle: it needs "
                f"{_LEAST_TIMES} or more different times, spread over half of it at least."
            )
        training = Training(data.merged(), phase)
        return training if known.all() else training.take(known)

    @classmethod
    def setting_names(cls) -> list[str]:
        """The names of the method's settings."""
        return [field.name for field in fields(cls) if field.name not in ("rng", "jobs")]

    @classmethod
    def expect(cls, names: Iterable[str], also: Iterable[str] = ()) -> None:
        """Refuse any name that is neither one of the method's settings nor in ``also``."""
        if unknown := [name for name in names if name not in (*cls.setting_names(), *also)]:
            raise InputError(
                f"{cls.model_type.method} has no setting {listing(unknown)}; "
                f"it has {listing(cls.setting_names(), 12)}."
            )

    @classmethod
    def _checked(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings, converted to their annotated types and held to their ranges."""
        cls.expect(settings, also=("rng", "jobs"))
        types: dict[str, Any] = {field.name: field.type for field in fields(cls)}
        checked = {}
        for name, value in settings.items():
            try:
                adapter: TypeAdapter = TypeAdapter(types[name], config={"allow_inf_nan": False})
                checked[name] = adapter.validate_python(value)
            except ValidationError as error:
                reason = error.errors()[0]["msg"].lower()
                raise InputError(f"{name} cannot be {value!r}: {reason}.") from None
        return checked

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        vars(self).update(self._checked(settings))
        return self

    def __sklearn_tags__(self) -> Any:
        # Duck typing, not BaseEstimator, spares every command the import of scikit-learn.
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="regressor", target_tags=TargetTags(required=False))


def known_phases(data: Dataset, target: str | ArrayLike | None) -> np.ndarray:
    """The phases to learn or be judged against: given, or a column of the sheet. NaN is unknown."""
    if target is None or isinstance(target, str):
        return data.hours(target) if target else data.time
    phase = np.asarray(target, float)
    if phase.shape != (len(data),):
        raise InputError(f"There are {len(data)} samples but {phase.size} phases.")
    return phase
