import numpy as np

import genedial
from genedial.plot.chronotype import offset_against_genes
from genedial.simulate import cohort


def test_the_extremes_are_named_when_some_subjects_have_no_chronotype():
    data = cohort(subjects=8, genes=19, chronotype_sd=2).to_dataset()
    found = genedial.predict(data.take(np.arange(4, len(data))), "mouse").chronotypes()
    table = found.table.dropna(subset="gene_shift").set_index("subject")
    assert len(table) == 7
    named = {text.get_text() for text in offset_against_genes(found).texts}
    assert named == {table["offset"].idxmin(), table["offset"].idxmax()}
