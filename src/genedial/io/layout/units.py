"""What a table's headings say about its scale. ΔCt looks like log2, but runs the other way."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import e, log2

from genedial.data import Raw, Scale
from genedial.data.direction import DELTA_CT

_DELTA = r"(?:(?:[δΔ∆△]|delta[ _.-]?){1,2} ?|d{1,2})c[tтqp]"
_HEADING = rf"(?:{_DELTA}|(?:d[ _.]?){{1,2}}(?-i:[Cc][tqp]))"  # DD_CT is darkness and time
_MEAN = r"[ _.]?(?:mean|avg|average)[ _.]?"
_SCALES: dict[Scale, str] = {
    "linear": rf"2\W*(e|pow)?\W*({_HEADING}|c[tq])\W*|rq|fold\W?change|rel(ative)?\W*quantity",
    "log2": rf"([-−–]|neg(ative)?|minus|\d\d ?[-−–])[ _(]*({_HEADING}|c[tq])\W*|log[ _]?2\D.*|log2",
    # CT alone may be circadian time.
    "ct": rf"({_MEAN})?({_HEADING}|cq)({_MEAN}|[ _.]?values?| ?\(.*\))?|{_MEAN}ct|ct{_MEAN}",
}
_WORKED_OUT = r"norm(ali[sz]ed)?[ _.]*c[tq]|c[tq](\W[^-−–]*)?[-−–] ?c[tq]"  # Ct(target) - Ct(Actb)
_MENTION = re.compile(rf"(?<![a-z])({_DELTA}|{_WORKED_OUT})(?![a-z\d])", re.IGNORECASE)
_OTHER_LOG = re.compile(r"(?:(ln)|[Ll]og[ _]?10)[ _(].*")
_AFFIX = re.compile(rf"^-?{_DELTA}[ _.(]+|\)$|[ _.(]+-?{_DELTA}({_MEAN})?\)?$", re.IGNORECASE)
_PANEL = 1000  # more genes than qPCR measures


def scale_named(title: str) -> Scale:
    """The scale that a heading such as ``ΔΔCq``, ``-dCt`` or ``2^-ddCt`` names, else ``auto``."""
    fits = (s for s, form in _SCALES.items() if re.fullmatch(form, title.strip(), re.IGNORECASE))
    return next(fits, "auto")


def with_units(raw: Raw, headings: Iterable[str]) -> Raw:
    """``raw`` on the scale that a heading of its values names."""
    for heading in headings:
        if (scale := scale_named(heading)) != "auto":
            return replace(raw, scale=scale)
        if log := _OTHER_LOG.fullmatch(heading.strip()):
            raw = replace(raw, matrix=raw.matrix * log2(e if log[1] else 10), scale="log2")
            return raw.noting(f"The values of {heading!r} were rescaled to base 2.")
        raw = with_ambiguity(raw, [heading])
    if len(raw.genes) > 1 and all(map(_AFFIX.search, raw.genes)):  # as in Per1_dCt
        raw = with_ambiguity(raw, raw.genes)
        return replace(raw, genes=[_AFFIX.sub("", gene) for gene in raw.genes])
    return raw


def with_ambiguity(raw: Raw, texts: Iterable[str]) -> Raw:
    """``raw``, to ask for its scale if a title or a name mentions ΔCt, which may have any sign."""
    text = next(filter(_MENTION.search, texts), None) if len(raw.genes) < _PANEL else None
    return replace(raw, ambiguity=f"{text[:60]!r} suggests ΔCt. {DELTA_CT}") if text else raw
