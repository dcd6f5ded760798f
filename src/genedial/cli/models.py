"""``genedial models``"""

import textwrap

from genedial.clocks import load_model
from genedial.clocks.model_file import BUILT_IN
from genedial.errors import listing

_MOST_GENES = 60


def models(*names: str) -> None:
    """
    Parameters
    ----------
    names
        Built-in models or model files; by default, all the built-in ones.
    """
    for name, model in [(name, load_model(name)) for name in names or BUILT_IN]:
        card = model.card
        sections = {
            "Model": model.describe()[:1],
            "Training data": card.credit or card.studies,
            "Genes": [listing(model.core.genes, _MOST_GENES)],
            "Time reference": [model.time_reference],
            "Held-out error": [f"{test}: {figure}" for test, figure in card.held_out.items()],
            "Limits": card.limits,
        }
        print(f"{name}: {card.title}" if card.title else name)
        for heading, lines in sections.items():
            for index, line in enumerate(lines):
                lead = f"  {'' if index else heading:16}"
                print(textwrap.fill(line, 100, initial_indent=lead, subsequent_indent=" " * 20))
        print()
