import numpy as np
import pytest

from genedial import InputError
from genedial.rhythm import rank_genes, rhythms
from genedial.simulate import cohort

TIME, SUBJECT = np.tile(np.arange(0, 24, 4), 5), np.repeat(list("abcde"), 6)


def test_the_mucosa_clock_probes_come_first(study):
    data = study("human-mucosa-bjarnason")
    assert set(rank_genes(data, data.time).index[:9]) == set(data.genes[:9])


@pytest.mark.parametrize(
    "design", [{"jitter": 0.7}, {"subjects": 60, "draws": 1, "random_times": True}]
)
def test_rhythmic_genes_come_first_in_any_design(design):
    made = cohort(subject_sd=0.3, **design)
    ranked = rank_genes(made.to_dataset(), made.samples["phase"])
    assert (made.genes.kind[ranked.index[:35]] != "flat").all()


def test_untestable_genes_come_last(timed, rng, wave):
    values = np.hstack([np.ones((30, 1)), rng.normal(size=(30, 1)), wave(TIME)])
    assert rank_genes(timed(values, time=TIME, subject=SUBJECT)).index.tolist() == [
        "g2",
        "g1",
        "g0",
    ]


def test_refuses_times_that_show_no_rhythm(timed, rng):
    data = timed(rng.normal(size=(30, 3)), subject=SUBJECT)
    with pytest.raises(InputError, match="No gene can be tested"):
        rank_genes(data, TIME % 8)
    with pytest.raises(InputError, match="29 times"):
        rank_genes(data, TIME[1:])


@pytest.mark.parametrize("jitter", [0, 0.3])
def test_synchronicity_is_the_first_singular_share(timed, rng, wave, jitter):
    values = wave(TIME, 0, [0, 1, 5]) + rng.normal(size=(30, 3))
    data = timed(values, time=TIME + 2 + rng.normal(0, jitter, 30), subject=SUBJECT)
    for gene, found in enumerate(rhythms(data).table.synchronicity):
        matrix = values[:, gene].reshape(5, 6)
        squares = np.linalg.svd(matrix - matrix.mean(axis=1, keepdims=True))[1] ** 2
        assert found == pytest.approx(squares[0] / squares.sum())
