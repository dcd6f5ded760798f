"""Units of time."""

DAY_IN = {"hours": 24.0, "minutes": 1440.0, "seconds": 86400.0, "days": 1.0}
_ABBREVIATIONS = {"h": "hours", "hr": "hours", "min": "minutes", "s": "seconds", "d": "days"}


def unit_name(unit: str) -> str:
    """The usual spelling of a unit of time; any other unit as it was given."""
    word = unit.strip().lower()
    word = _ABBREVIATIONS.get(word) or _ABBREVIATIONS.get(word.removesuffix("s"), word)
    return next((name for name in DAY_IN if name in (word, word + "s")), unit.strip())
