"""Adapt a model to a lab's own timed samples, and measure what that gains."""

from functools import partial
from math import tau
from typing import Any

import numpy as np

from genedial import parallel
from genedial.clocks.draws import POOR_ERROR, errors
from genedial.clocks.findings import FAR
from genedial.clocks.matching import panel_of
from genedial.clocks.model import Card, Model
from genedial.clocks.reading import estimate
from genedial.clocks.training_set import Training
from genedial.cycle.draws import Draws, subject_codes
from genedial.stats.holdout import grouped_folds

_FOLDS = 6
_ADAPTED = (
    "Adapted to one lab's platform and tissue. For other samples, use the model it came from."
)
_NO_GAIN = "Adapting did not help on held-out samples, so the model it came from will do as well."
_POOR = "Even so, it tells the time of held-out samples little better than chance."


def adapt_model(base: Model, training: Training, *, rng: parallel.Rng, jobs: int) -> Model:
    """``base`` on the platform of these samples. Its card has the error before and after."""
    data, subject, units = training.data, subject_codes(training.data), training.units()
    values, notes = panel_of(data, base)
    draws = Draws(values, data.time, subject)
    model = base.able_to("`base=`").adapted(draws, training.phase)

    task = partial(_errors, base, draws, training.phase)
    folds = parallel.run(task, grouped_folds(units, _FOLDS, rng), jobs=jobs, label="Validating")
    before, after = np.hstack(folds).mean(axis=1)
    unit = "subjects" if (units == subject).all() else "samples"
    held = f"Mean error of one sample, {unit} held out"
    made = training.card()
    own = ", ".join(made["studies"])
    made["studies"] = tuple(dict.fromkeys([*base.card.studies, *made["studies"]]))
    card = Card(
        **made,
        title=f"Adapted from: {base.card.title or f'a {base.method} model'}",
        credit=(*base.card.credit, f"Adapted on {own}") if base.card.credit else (),
        held_out={f"{held}, before": f"{before:.2f} h", f"{held}, after": f"{after:.2f} h"},
        limits=(*_on_zero(base, model), _ADAPTED),
    )
    verdict = [_NO_GAIN] * bool(after >= before) + [_POOR] * bool(after > POOR_ERROR * base.period)
    return model.model_copy(update={"card": card}).noting(*verdict, *notes)


def _on_zero(base: Model, adapted: Model) -> list[str]:
    """A warning if all the genes' peaks have moved, as when clock times adapt a model of ZT."""
    old, new = ([1, 1j] @ model.healthy.cycle.curve[:2] for model in (base, adapted))
    moved = abs(np.angle(np.vdot(old[np.isin(base.core.genes, adapted.core.genes)], new))) / tau
    note = (
        f"The genes peak {moved * base.period:.0f} h from where the first model has them. Phases "
        f"count from the zero of the lab's times, and that may not be {base.time_reference}."
    )
    return [note] if moved > FAR else []


def _errors(base: Any, draws: Draws, phase: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The errors of a fold's samples, each read alone: a row before adapting, and one after."""
    place = {gene: column for column, gene in enumerate(base.genes)}
    rows = []
    for model in (base, base.adapted(draws.take(~held), phase[~held])):
        values = draws.values[held][:, [place[gene] for gene in model.genes]]
        found = estimate(model, Draws.alone(values, draws.time[held]))
        rows.append(errors(found.phase, phase[held], base.period))
    return np.array(rows)
