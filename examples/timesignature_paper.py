"""Repeat the training and validation of the TimeSignature paper (Braun et al. 2018) from GEO.

    python examples/timesignature_paper.py SHEET

SHEET has the authors' ``sample study subject series time train`` for each sample, which GEO does
not hold in one form. This script has not been run against live GEO.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import genedial
from genedial import circular
from genedial.io import load, read_table
from genedial.io.fetch import fetch

TRAINING = "GSE39445"
SUPPLEMENTS = {
    TRAINING: None,
    "GSE48113": None,
    "GSE56931": None,
    "GSE113883": "GSE113883_TPM_processed_data.txt.gz",
}


def study(series, folder, sheet):
    """The samples of a series that the paper used, with the authors' facts about them."""
    fetched = fetch(series, folder / series, file=SUPPLEMENTS[series])
    raw = load(fetched.folders[0])
    values = raw.values[raw.values.index.isin(sheet["sample"])]
    if values.empty:
        raise SystemExit(f"The sheet names no sample of {series}, such as {raw.values.index[0]}.")
    return genedial.as_dataset(values, samples=sheet, symbols=raw.symbols, species="human")


def pairs(data):
    """Each sample, then the one of its series nearest to 12 h from it, as a series of two."""
    series, rows = data.series_codes(), []
    for row, time in enumerate(data.time):
        gaps = np.where(series == series[row], circular.distance(data.time, time), -1)
        rows += [row, gaps.argmax()]
    number = np.arange(len(rows))
    sheet = pd.DataFrame({"time": data.time[rows], "series": number // 2})
    values = pd.DataFrame(data.values[rows], columns=data.genes)
    return genedial.as_dataset(values, samples=sheet, scale="none", species="human")


def accuracy(phase, time):
    error = circular.distance(phase, time)
    scored = np.nan_to_num(error, nan=6)  # no phase counts as a guess would
    return {
        "n": len(error),
        "no_phase": np.isnan(error).sum(),
        "median_error": np.median(scored),
        "nauc": 1 - scored.mean() / 12,
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("timesignature-paper"))
    options = parser.parse_args(arguments)
    sheet = read_table(options.sheet)
    data = genedial.combine([study(series, options.folder, sheet) for series in SUPPLEMENTS])
    # As in the paper, only the genes that every study measured are candidates.
    measured = data.to_frame().notna().groupby(data.column("study").to_numpy()).any().all()
    data = data.select(data.genes[measured])

    training = data.where(study=TRAINING, train=1)
    model = genedial.train(training, method="timesignature")
    # The paper split by visit. People who gave a training visit are listed apart.
    seen = data.column("subject").isin(training.column("subject")) & data.has("study", TRAINING)
    test_sets = data.column("study").where(~seen, f"{TRAINING}, people seen in training")
    rows = []
    for name in test_sets.unique():
        test = data.take((test_sets == name).to_numpy() & data.has("train", 0))
        if len(test):
            whole, paired = (genedial.predict(d, model).phase for d in (test, pairs(test)))
            rows.append({"test": name, "draws": "all", **accuracy(whole, test.time)})
            rows.append({"test": name, "draws": "two", **accuracy(paired[::2], test.time)})
    print(pd.DataFrame(rows).round(3).to_csv(sep="\t", index=False), end="")


if __name__ == "__main__":
    main()
