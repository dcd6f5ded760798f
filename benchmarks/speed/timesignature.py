"""TimeSignature's training beside glmnet and scikit-learn, and training and use of the rivals."""

from functools import partial
from timeit import timeit

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import SHARED, Case, Peer, best_time, r_seconds
from genedial import circular
from genedial.clocks.linear import z_scores
from genedial.cycle.draws import Draws, subject_codes
from genedial.simulate import cohort
from genedial.stats.holdout import grouped_folds

SAMPLES = 214  # the paper's training set was 214 × 7,768
GENES = {"small": 100, "usual": 7_768, "large": 77_680}
RIVALS = ("timemachine", "plsr", "differential-plsr", "timetable", "zeitzeiger")


def simulated(genes):
    """Like blood: weak rhythms, so that hundreds of genes enter the path."""
    made = cohort(subjects=27, times=np.arange(0, 24, 3), genes=genes, noise_sd=1.0).to_dataset()
    return made.take(np.arange(SAMPLES))


def atlas():
    data = genedial.read(SHARED / "data" / "mouse-atlas-wang")
    return data.select(data.genes[~np.isnan(data.values).any(axis=0)])


def written(data, folder):
    folder.mkdir()
    values = pd.DataFrame(data.values.T.round(3), data.genes, data.samples.index)
    values.to_csv(folder / "expression.tsv", sep="\t", index_label="gene")
    data.samples.to_csv(folder / "samples.tsv", sep="\t", index_label="sample")
    return [folder, "--scale", "log2"]


def regression(data):
    """What the peers are given, off the clock: centred genes, responses, and our folds."""
    fold = np.argmax(grouped_folds(subject_codes(data), 10, 0), axis=0)
    return Draws.of(data).centred(), circular.to_unit(data.time), fold


def glmnet_seconds(data, folder):
    x, y, fold = regression(data)
    np.column_stack([fold + 1, y, x]).T.tofile(folder / "matrix")
    return r_seconds(f"""
        library(glmnet)
        m <- matrix(readBin("{folder / "matrix"}", "double", {x.size + 3 * len(x)}), {len(x)})
        x <- m[, -(1:3)]
        fit <- function(x) cv.glmnet(
            x, m[, 2:3], family = "mgaussian", alpha = 0.5, foldid = m[, 1],
            lambda.min.ratio = 0.01)
        invisible(fit(x[, 1:20]))
        cat(system.time(fit(x))[["elapsed"]])
    """)


def sklearn_seconds(data):
    from sklearn.linear_model import MultiTaskElasticNetCV
    from sklearn.model_selection import PredefinedSplit
    from sklearn.preprocessing import scale

    x, y, fold = regression(data)
    model = MultiTaskElasticNetCV(l1_ratio=0.5, eps=0.01, cv=PredefinedSplit(fold))
    return timeit(partial(model.fit, scale(x), y), number=1)


def sklearn_pls_seconds(data):
    from sklearn.cross_decomposition import PLSRegression

    def fit():
        z, y = z_scores(data.values), circular.to_unit(data.time)
        weight = np.hypot(*PLSRegression(5, scale=False).fit(z, y).coef_)
        PLSRegression(5, scale=False).fit(z[:, np.argsort(-weight)[:100]], y)

    return best_time(fit, budget=0.5)


def shape(data):
    return f"{len(data):,} × {len(data.genes):,}, {data.values.nbytes / 2**20:,.1f} MiB"


def training(job, data, source, folder, peers=(), *, method="timesignature", jobs=-1, **settings):
    options = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    options += ["--method", method, "--out", folder / "trained.json"]
    call = partial(genedial.train, data, method=method, jobs=jobs, **settings)
    command = source and ["train", *source, *options, "--jobs", jobs]
    return Case(job, shape(data), call, command, peers)


def timesignature_cases(size, data, source, folder):
    job = "TimeSignature, 10 folds × 100 penalties, one core"
    glmnet = partial(glmnet_seconds, data, folder)
    sklearn = Peer("scikit-learn", partial(sklearn_seconds, data))
    peers = {
        "small": [Peer("cv.glmnet", glmnet), sklearn],
        "usual": [Peer("cv.glmnet", glmnet, 4, 10), sklearn],
        "large": [],  # the peers would take minutes
    }
    yield training(f"{job}, simulated", data, source, folder, peers[size], alpha=0.5, jobs=1)
    if size == "usual" and SHARED.is_dir():
        wang = atlas()
        peer = Peer("cv.glmnet", partial(glmnet_seconds, wang, folder), 3, 8)
        yield training(f"{job}, mouse-atlas-wang", wang, None, folder, [peer], alpha=0.5, jobs=1)
    yield training("TimeSignature on the defaults, three α", data, source, folder)
    model = genedial.train(data, method="timesignature", alpha=0.5, penalty=0.1)
    genedial.save_model(model, folder / "model.json")
    command = source and ["predict", *source, "--model", folder / "model.json"]
    yield Case(
        "TimeSignature, prediction", shape(data), lambda: genedial.predict(data, model), command
    )


def rival_cases(data, source, folder):
    for method in RIVALS:
        peers = [Peer("scikit-learn", partial(sklearn_pls_seconds, data))] * (method == "plsr")
        yield training(f"Training {method}", data, source, folder, peers, method=method)
    models = [genedial.train(data, method=method) for method in RIVALS]
    yield Case(
        "Prediction with those five in turn",
        shape(data),
        lambda: [genedial.predict(data, model) for model in models],
    )


def cases(size, folder):
    data = simulated(GENES[size])
    # Past these sizes a command mostly times the reader, which has cases of its own.
    source = written(data, folder / "study") if size != "large" else None
    yield from timesignature_cases(size, data, source, folder)
    yield from rival_cases(data, source if size == "small" else None, folder)
