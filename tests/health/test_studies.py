"""The least that ``check`` must do on the public studies."""

import pytest

import genedial
from benchmarks import clock_health, studies


@pytest.fixture(scope="module")
def model(shared):
    return genedial.train(studies.atlases())


def test_healthy_samples_of_new_studies_pass_without_controls(model):
    calls = clock_health.healthy_calls(model)
    assert calls["disrupted"] <= 0.05 and calls["undetermined"] <= 0.1


@pytest.mark.parametrize("name", studies.KNOCK_OUTS)
def test_knock_outs(model, study, name):
    assert clock_health.separation(study(name), model)[0] >= 0.9
    auroc, called, false = clock_health.separation(study(name), model, clock_health.WILD_TYPE)
    assert auroc >= 0.95 and called >= 0.8 and false <= 0.1


def test_the_rev_erb_knock_out_shows_in_other_genes(study):
    model = clock_health.without_rev_erbs()
    assert not {"Nr1d1", "Nr1d2"} & set(model.genes)
    liver = study("mouse-liver-reverb-ko")
    assert clock_health.separation(liver, model, clock_health.WILD_TYPE)[0] >= 0.95


def test_lung_tumours_score_worse_than_normal_lung(study):
    found = genedial.check(
        study("human-lung-hou"), "human-tissue", controls={"condition": "normal"}
    )
    groups = found.groups.set_index("group")
    assert groups["auroc"]["tumour"] > 0.85 and groups["disrupted"]["normal"] <= 0.1
