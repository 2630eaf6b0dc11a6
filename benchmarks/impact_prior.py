"""Fits the prior of impact's probability on several repositories, and writes it into the package.

    python benchmarks/impact_prior.py CHECKOUT...

Each is also predicted by a fit that leaves it out, which is what a young repository gets. Use none that is scored.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy

from librarian.engine.build import Build
from librarian.features.impact import fitting
from librarian.features.impact.cases import Case, Stretch, spreading, stretches
from librarian.features.impact.features import pairs
from librarian.features.impact.names import vocabulary_of
from librarian.features.impact.steps import cases_of, read_history
from librarian.features.impact.tree import Tree
from librarian.repositories import checkouts
from librarian.store.home import Home

STRETCHES, FOLDS = 5, 3
YOUNG, SHALLOW = 15, 20  # Commits asked of a repository at its start, and of one that is shown no history.
UNITS, DECAY = 16, 0.05  # Decays of 0.005 and 0.015 predicted unseen repositories a little worse.
EPOCHS, BATCH, RATE = 8, 4096, 0.01
BANDS = ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1))


@dataclass(frozen=True)
class Sample:
    cases: list[Case]
    commits: int


def sample(checkout: str, home: Home) -> Sample:
    with Build(checkouts.register(home, checkout, vectors=False), lambda _: None) as build:
        build.run("file_history")
        history = read_history(build.context)
        chosen = stretches(history, STRETCHES)
        early = spreading(history)[YOUNG : 2 * YOUNG]
        # The prior answers alone where history is short, so it has to have seen that.
        chosen += [Stretch(history[: early[0]], [history[at] for at in early]), Stretch([], chosen[-1].asked[:SHALLOW])]
        found = cases_of(build.context, chosen)
    cases = [replace(case, features=case.features.astype("float32")) for cases, _ in found for case in cases]
    return Sample(cases, sum(commits for _, commits in found[:-1]))


def feature_names() -> tuple[str, ...]:
    """In the order of their numbers."""
    tree = Tree({name: vocabulary_of(name, b"") for name in ("one", "other")})
    return next(pairs(tree, [], numpy.arange(1))).names


def fit(samples: list[Sample]) -> fitting.Prior:
    """Adam, on the log loss."""
    cases = [case for each in samples for case in each.cases]
    features = numpy.concatenate([case.features for case in cases])
    changed = numpy.concatenate([case.changed for case in cases]).astype("float32")
    counts = numpy.concatenate([numpy.full(len(case.changed), case.weight, "float32") for case in cases])
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    features = ((features - mean.astype("float32")) / deviation.astype("float32")).clip(
        -fitting.FURTHEST, fitting.FURTHEST
    )

    random, width = numpy.random.default_rng(0), features.shape[1]
    start = numpy.zeros(width), random.normal(0, 0.5 / width**0.5, (width, UNITS)), numpy.zeros(UNITS)
    weights = [each.astype("float32") for each in (*start, random.normal(0, 0.1, UNITS), numpy.array([-4]))]
    direct, inner, offsets, outer, constant = weights
    speeds, sizes = [0 * each for each in weights], [0 * each for each in weights]
    count = len(features) // BATCH + 1
    scale = count / sum(case.weight for case in cases)
    batches = (rows for _ in range(EPOCHS) for rows in numpy.array_split(random.permutation(len(features)), count))
    for done, rows in enumerate(batches):
        batch = features[rows]
        units = numpy.maximum(batch @ inner + offsets, 0)
        error = scale * (counts[rows] * fitting.logistic(units @ outer + batch @ direct + constant) - changed[rows])
        back = error[:, None] * outer * (units > 0)
        slopes = error @ batch + DECAY * direct, batch.T @ back + DECAY * inner, back.sum(axis=0)
        slopes += error @ units + DECAY * outer, error.sum()
        for weight, slope, speed, size in zip(weights, slopes, speeds, sizes, strict=True):
            speed += 0.1 * (slope - speed)
            size += 0.01 * (slope**2 - size)
            weight -= (
                RATE * (1 - done / (EPOCHS * count)) * speed / (numpy.sqrt(size / (1 - 0.99 ** (done + 1))) + 1e-8)
            )
    described = sum(each.commits for each in samples), f"a prior from {len(samples)} other repositories"
    numbers = (each.astype(float).round(4) for each in (mean, deviation, direct, inner, offsets, outer))
    return fitting.Prior(*described, feature_names(), *numbers, round(float(constant[0]), 4))


def write(prior: fitting.Prior, repositories: list[str]) -> None:
    about = {"dataset": prior.dataset, "repositories": repositories, "commits": prior.commits}
    about |= {"constant": prior.constant, "offsets": prior.offsets.tolist(), "outer": prior.outer.tolist()}
    rows = numpy.column_stack([prior.mean, prior.deviation, prior.direct, prior.inner]).tolist()
    head = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in about.items())
    body = ",\n".join(f'    "{name}": {json.dumps(row)}' for name, row in zip(prior.names, rows, strict=True))
    fitting.PRIOR_FILE.write_text(f'{{\n{head}  "features": {{\n{body}\n  }}\n}}\n')


def report(samples: dict[str, Sample]) -> None:
    """The ten likeliest of each case, beside what changed."""
    names, claims = sorted(samples), []
    for fold in range(FOLDS):
        prior = fit([samples[name] for name in names if name not in names[fold::FOLDS]])
        for name in names[fold::FOLDS]:
            own = []
            for case in samples[name].cases:
                said = prior.chances(case.features, prior.uncorrected)
                own += [(said[at], case.weight, case.changed[at]) for at in (-said).argsort()[:10]]
            print(f"{name:24} left out: {calibration(numpy.array(own))}")
            claims += own
    table = numpy.array(claims)
    for low, high in BANDS:
        print(f"{low} to {high}: {calibration(table[(table[:, 0] >= low) & (table[:, 0] < high)])}")


def calibration(claims: numpy.ndarray) -> str:
    said, weight, changed = claims.T
    return f"claims={weight.sum():.0f} said={said @ weight / weight.sum():.3f} was={changed.sum() / weight.sum():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+")
    with tempfile.TemporaryDirectory() as scratch:
        samples = {Path(each).name: sample(each, Home(Path(scratch))) for each in sorted(parser.parse_args().checkouts)}
    write(fit(list(samples.values())), sorted(samples))
    report(samples)


if __name__ == "__main__":
    main()
