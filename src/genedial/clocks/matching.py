"""Find a model's genes in the data, and refuse data that it would read wrongly."""

import numpy as np

from genedial.clocks.model import Model
from genedial.cycle.draws import Draws
from genedial.cycle.grid import log_mean
from genedial.cycle.likelihood import log_likelihood
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import gene_share

_MOST_QPCR_GENES = 1000
_POLLED = 40  # samples
_UPSIDE_DOWN, _UNCONFIRMED = 2.0, -1.0  # log Bayes factors
_FEW_KNOWN = 0.3
_LEAST_GENES, _FOLLOWS = 8, 0.5  # a correlation


def panel_of(
    data: Dataset, model: Model, *, orthologues: bool = False
) -> tuple[np.ndarray, list[str]]:
    """The data's values for the model's genes, and what bears on how they were matched."""
    notes = _on_species(data.find_species(), model.species, orthologues)
    values, match = data.panel(model.genes, species=model.species, orthologues=orthologues)
    if len(match.missing) == len(model.genes):
        raise InputError(f"The data have none of the model's genes. {_on_names(data, model)}")
    if len(match.missing) > len(model.genes) / 2 and gene_share(data.names) < _FEW_KNOWN:
        notes.append(_on_names(data, model))
    if not _levels_follow(model, values) and _upside_down(data, model, values) > _UPSIDE_DOWN:
        warning = _on_sign(data, "The genes' levels run against the model's")
        if data.scale != "ct":
            raise InputError(warning)
        notes.append(warning)  # the scale was stated, and a few primers can do this by chance
    return values, [*notes, *filter(None, [model.describe_match(match)])]


def refuse_opposite(data: Dataset, model: Model, values: np.ndarray) -> None:
    """Stop at phases that are half a day from their times, unless the values' sign is sure."""
    if _upside_down(data, model, values) > (_UPSIDE_DOWN if data.scale == "ct" else _UNCONFIRMED):
        raise InputError(_on_sign(data, "The phases are half a day from the sheet's times"))


def _levels_follow(model: Model, values: np.ndarray) -> bool:
    """Whether the genes plainly rank as the model's do, which spares the slow test of the sign."""
    if not model.healthy:
        return False
    x = values[:: 1 + len(values) // _POLLED, model.core_columns()]
    seen = ~np.isnan(x).any(axis=0)
    if seen.sum() < _LEAST_GENES:
        return False
    own, usual = (v - v.mean() for v in (x[:, seen].mean(axis=0), model.healthy.cycle.level[seen]))
    return own @ usual > _FOLLOWS * np.linalg.norm(own) * np.linalg.norm(usual)


def _upside_down(data: Dataset, model: Model, values: np.ndarray) -> float:
    """The typical sample's log Bayes factor for its values having the wrong sign, as ΔCt has.

    It is 0 where the model cannot tell, and −∞ where the question does not arise.
    """
    if data.scale not in ("log2", "ct") or len(data.whole.genes) > _MOST_QPCR_GENES:
        return -np.inf
    if not model.healthy:
        return 0.0
    x = values[:: 1 + len(values) // _POLLED, model.core_columns()]
    both = Draws.alone(np.vstack([-x, x]), np.zeros(2 * len(x)))
    evidence = np.zeros(len(both))
    for rows, logs in log_likelihood(model.healthy.cycle, both):
        evidence[rows] = log_mean(logs)
    return float(np.median(evidence[: len(x)] - evidence[len(x) :]))


def _on_sign(data: Dataset, finding: str) -> str:
    if data.scale == "ct":
        return (
            f"{finding}, as if the values were −ΔCt or log2. If so, give "
            '`genedial.read(data, scale="log2")`.'
        )
    return (
        f"{finding}, as with ΔCt or ΔΔCt, where a higher number is less RNA. If so, give "
        '`genedial.read(data, scale="ct")`; if they are log2, `genedial.read(data, scale="none")` '
        "reads them as they are."
    )


def _on_species(found: str | None, wanted: str | None, orthologues: bool) -> list[str]:
    if not wanted or found == wanted:
        return []
    if not found:
        return [
            f"The genes do not show a species, so they were taken as {wanted}. Mice and people "
            "are about half a day apart; `genedial.read(data, species=)` states which these are."
        ]
    mapped = {found, wanted} == {"human", "mouse"}
    if not (orthologues and mapped):
        raise InputError(
            f"The data are {found} and the model is for {wanted}. Use a model of the same species"
            + (", or map genes across with `orthologues=True`." if mapped else ".")
        )
    return [f"Phases are on the {wanted} cycle, which is not {found} time of day."]


def _on_names(data: Dataset, model: Model) -> str:
    """The likeliest reason why the data's names do not match the model's."""
    names, samples = listing(data.names, 3), data.samples.index
    if gene_share(samples) > 0.5 or samples.isin(model.genes).any():
        return (
            f"The table seems the wrong way round, with genes ({listing(samples, 3)}) as its "
            "samples. Transpose a DataFrame; for a file, give "
            '`genedial.read(data, genes_in="rows")` or "columns".'
        )
    if gene_share(data.names) < _FEW_KNOWN:
        return (
            f"The names ({names}) look like probes or transcripts, not genes. Give "
            "`genedial.read(data, gene_map=)` a table of their genes, or their GEO platform, such "
            "as GPL570."
        )
    return f"They have {names}, and the model reads {listing(model.core.genes, 3)}."
