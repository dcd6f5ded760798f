"""Real studies: the slips that must be found, and the differences that must not be."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial.quality import screen
from genedial.stats.fdr import q_values
from genedial.stats.harmonic import fit_waves

KIDNEY = "mouse-kidney-bmal1-ko"
KNOCK_OUTS = [KIDNEY, "mouse-liver-reverb-ko", "mouse-liver-cry-ko", "mouse-liver-ko-weger"]


def named(quality):
    return quality.table[quality.suspect].set_index("sample")["status"].to_dict()


def with_sheet(data, sheet):
    return replace(data, samples=sheet)


def test_a_shallow_liver_is_named(shared):
    data = genedial.read(shared / "cases/liver/failed_sample.tsv")
    assert named(screen(data)) == {"m06x": "shallow"}


def test_a_spoiled_heart_is_named_alone_and_among_other_tissues(study):
    atlas = study("mouse-atlas-wang")
    assert named(screen(atlas.where(series="right_heart_young"))) == {"RHY1ZT3": "outlier"}
    everything = screen(atlas)
    assert "RHY1ZT3" in named(everything) and everything.suspect.mean() < 0.02


@pytest.mark.parametrize(
    ("sheet", "pair", "status"),
    [
        ("genoswap", ["GSM6664718", "GSM6664748"], "wrong group"),
        ("timeswap_plain", ["GSM6664708", "GSM6664723"], "wrong time"),
    ],
)
def test_both_halves_of_a_swap_are_named(study, shared, sheet, pair, status):
    sheet = pd.read_csv(shared / f"cases/kidney/kidney_{sheet}.tsv", sep="\t")
    assert named(screen(study(KIDNEY), samples=sheet)) == dict.fromkeys(pair, status)


@pytest.mark.parametrize(
    ("name", "series", "times"),
    [("baboon-atlas-mure", "heart", (4, 16)), ("human-enteroid-rosselot", None, (26, 38))],
)
def test_a_swap_among_twelve_unreplicated_samples_is_named(study, name, series, times):
    data = study(name).where(series and {"series": series})
    assert not named(screen(data))
    sheet = data.samples.replace({"time": dict(zip(times, times[::-1], strict=True))})
    pair = sheet.index[sheet["time"].isin(times)]
    assert len(pair) == 2
    assert named(screen(with_sheet(data, sheet))) == dict.fromkeys(pair, "wrong time")


@pytest.mark.parametrize(
    ("name", "where", "pairs"),
    [
        ("mouse-liver-reverb-ko", {"condition": "WT"}, [(0, 4)]),
        ("human-blood-arnardottir", None, [(2, 10)]),
        ("mouse-liver-hughes", None, [(1, 13), (20, 30)]),
    ],
)
def test_neither_replicates_nor_another_swap_excuse_a_swap(study, name, where, pairs):
    data = study(name).where(where)
    time, (first, second) = data.time.copy(), np.transpose(pairs)
    time[first], time[second] = time[second], time[first]
    quality = screen(with_sheet(data, data.samples.assign(time=time)))
    assert set(np.flatnonzero(quality.suspect)) == {*first, *second}


def test_two_parts_of_the_gut_changed_places_in_a_published_atlas(study):
    pair = ["Duodenum_ZT4_2", "Ileum_ZT4_2"]
    assert named(screen(study("mouse-atlas-deota"))) == dict.fromkeys(pair, "wrong group")


@pytest.mark.parametrize("name", KNOCK_OUTS)
def test_knock_outs_are_not_suspects_whether_or_not_the_sheet_marks_them(study, name):
    data = study(name)
    plain = data.samples.assign(series=data.samples.index)
    assert not named(screen(data, groups="condition"))
    assert not named(screen(with_sheet(data, plain.rename(columns={"condition": "strain"}))))
    assert not named(screen(with_sheet(data, plain.drop(columns="condition"))))


@pytest.mark.parametrize("name", KNOCK_OUTS)
def test_a_few_knock_outs_among_wild_types_are_not_swaps(study, name):
    data = study(name)
    broken = data.column("condition").str.contains("KO").to_numpy(bool)
    few = np.isin(np.arange(len(data)), np.flatnonzero(broken)[:12:3])
    some = data.take(~broken | few)
    sheet = some.samples.assign(series=some.samples.index).rename(columns={"condition": "strain"})
    assert "wrong time" not in named(screen(with_sheet(some, sheet))).values()


@pytest.mark.parametrize("name", ["human-lung-hou", "human-bladder-dyrskjot"])
def test_tumours_are_not_suspects(study, name):
    assert not named(screen(study(name)))


@pytest.mark.parametrize("name", ["mouse-liver-hughes", "mouse-scn-wen", "mouse-skin-geyfman"])
def test_permuted_times_name_almost_nothing_and_still_give_no_rhythms(study, name):
    data, rng, suspects, hits = study(name), np.random.default_rng(0), [], []
    for _ in range(30):
        permuted = with_sheet(data, data.samples.assign(time=rng.permutation(data.time)))
        suspects.append(screen(permuted).suspect)
        kept = permuted.take(~suspects[-1])
        hits.append(q_values(fit_waves(kept.values, kept.time).p_value).min() < 0.05)
    assert np.mean(suspects) < 0.01 and np.mean(hits) <= 0.1
