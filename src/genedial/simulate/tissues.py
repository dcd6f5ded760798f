"""An atlas's tissues, as a study that the atlas has not seen would find them."""

import numpy as np

from genedial.clocks.atlas import AtlasModel
from genedial.clocks.atlas.tissues import Tissue
from genedial.clocks.model_file import AnyModel, load_model
from genedial.errors import InputError


def load_atlas(model: AnyModel) -> AtlasModel:
    if not isinstance(atlas := load_model(model), AtlasModel):
        raise InputError("Tissues are simulated from an atlas: mouse, human-tissue or arabidopsis.")
    return atlas


def in_new_study(tissue: Tissue, genes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """These genes' levels and curves, off the atlas's by three rows of standard ``scores``."""
    level = tissue.level[genes] + tissue.offset[genes] * scores[0]
    return level, tissue.curve[:, genes] + tissue.curve_sd[genes] * scores[1:]
