"""The estimator that every method extends: ``fit`` checks the input, ``_fit`` computes."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import PositiveFloat, TypeAdapter, ValidationError

from genedial import circular
from genedial.clocks.draws import errors
from genedial.clocks.model import Model
from genedial.clocks.prediction import predict
from genedial.clocks.screening import well_measured
from genedial.clocks.training_set import (
    Training,
    known_phases,
    reference_of,
    timed_by,
    trusted_phases,
)
from genedial.data import Data, Dataset
from genedial.errors import InputError, listing
from genedial.io import as_dataset

_RUNNING = ("keep_suspects", "rng", "jobs")  # not settings of the method


@dataclass(kw_only=True)
class Clock:
    """A phase method with its settings, following scikit-learn's conventions for estimators.

    Parameters
    ----------
    period
        The length of the cycle, in hours.
    keep_suspects
        Train even on samples that ``genedial.quality.screen`` names.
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
    keep_suspects: bool = False
    rng: Any = 0
    jobs: int = -1

    def _usable(self, training: Training) -> Training:
        """The samples and genes that the method can learn from."""
        return well_measured(training)

    def _fit(self, training: Training) -> Model:
        raise NotImplementedError

    def fit(
        self,
        X: Data,
        y: str | ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        time_reference: str | None = None,
    ) -> Self:
        """Learn phase from expression.

        Parameters
        ----------
        X
            A Dataset, or samples × genes as a DataFrame, an AnnData or an array.
        y
            The phases in hours, or the sheet's column that holds them; by default, ``time``.
            Samples without one are left out.
        groups
            Each sample's subject, in place of the sheet's.
        time_reference
            What phase 0 means; by default the name of the column ``y``, ``ZT`` if the times are
            written so, or ``clock``.
        """
        data = _with_subjects(as_dataset(_named(X)), groups)
        clock = replace(self, **self._checked(self.get_params()))
        phase, notes = trusted_phases(data, y, clock.period, clock.keep_suspects)
        named = {"time_reference": time_reference or reference_of(data, y) or "clock"}
        self.model_ = clock.model_of(data, phase).model_copy(update=named).noting(*notes)
        self.feature_names_in_, self.n_features_in_ = data.genes.to_numpy(object), len(data.genes)
        return self

    def model_of(self, data: Dataset, phase: np.ndarray) -> Model:
        """The model of samples that have been screened. Those of unknown phase are left out."""
        training = Training.of(data, phase, self.period)
        model = self._fit(usable := self._usable(training))
        made = training.card(settings={name: getattr(self, name) for name in self.setting_names()})
        made["limits"] = usable.limits + model.card.limits
        about = {"species": data.find_species(), "period": self.period}
        return model.model_copy(update={**about, "card": model.card.model_copy(update=made)})

    def predict(self, X: Data) -> np.ndarray:
        """The phase of each sample in hours, or NaN; ``genedial.predict`` says more.

        A Dataset's series are pooled. The rows of anything else are read alone, as scikit-learn
        expects, unless the method needs several draws.
        """
        alone = self.model_.draws_needed == 1 and not isinstance(X, Dataset)
        X = _named(X, self.feature_names_in_)
        return predict(X, self.model_, draws=1 if alone else None).phase

    def score(
        self, X: Data, y: str | ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> float:
        """nAUC: 1 is perfect and 0.5 is chance. A sample without a phase scores as chance.

        A method that needs several draws pools them by ``groups``, and spaces them by ``y`` if
        the samples have no times.
        """
        data = _with_subjects(as_dataset(_named(X, self.feature_names_in_)), groups)
        truth = known_phases(data, y)
        phase = self.predict(X if self.model_.draws_needed == 1 else timed_by(data, truth))
        error = errors(phase, truth, self.period)[~np.isnan(truth)].mean()
        return float(1 - 2 * error / self.period)

    @classmethod
    def setting_names(cls) -> list[str]:
        """The names of the method's settings."""
        return [field.name for field in fields(cls) if field.name not in _RUNNING]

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
        cls.expect(settings, also=_RUNNING)
        checked = {}
        for name, value in settings.items():
            try:
                checked[name] = _adapter(cls.__dataclass_fields__[name]).validate_python(value)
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

    def get_metadata_routing(self) -> Any:
        """Ask scikit-learn, where it routes metadata, to pass ``groups`` on."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="groups", alias=True)
        request.score.add_request(param="groups", alias=True)
        return request

    _metadata_request = property(get_metadata_routing)  # where scikit-learn 1.6 looks for score's

    def __getattr__(self, name: str) -> Any:
        if name not in ("model_", "feature_names_in_"):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        # Whoever would catch scikit-learn's own error has imported it.
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", AttributeError)
        error = type("NotFittedError", (InputError, theirs), {})
        raise error(f"This {type(self).__name__} is not fitted yet: call its fit first.")


@cache
def _adapter(setting: Any) -> TypeAdapter:
    return TypeAdapter(setting.type, config={"allow_inf_nan": False})


def _named(X: Data, genes: np.ndarray | None = None) -> Data:
    """An array, such as a pipeline passes on, as a table whose genes are known by position."""
    if not isinstance(X, np.ndarray):
        return X
    if X.ndim != 2 or (genes is not None and X.shape[1] != len(genes)):
        raise InputError(f"An array must be samples × the genes of fit, not of shape {X.shape}.")
    return pd.DataFrame(X, columns=genes).add_prefix("column " if genes is None else "")


def _with_subjects(data: Dataset, groups: ArrayLike | None) -> Dataset:
    if groups is None:
        return data
    if np.shape(groups) != (len(data),):
        raise InputError(f"There are {len(data):,} samples but {np.size(groups):,} groups.")
    sheet = data.samples.drop(columns=list(data.defaulted - {"study"}))
    return as_dataset(data, samples=sheet.assign(subject=np.asarray(groups)))
