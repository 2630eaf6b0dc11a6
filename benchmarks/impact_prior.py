"""Fits the prior of impact's probability on several repositories, and writes it into the package.

    python benchmarks/impact_prior.py CHECKOUT...

Each is first predicted by a fit on the others, which is what a young repository gets. Use none that is scored.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy

from librarian.analysis import checkouts
from librarian.analysis.impact import fitting
from librarian.analysis.impact.features import FEATURES
from librarian.pipeline.build import Build
from librarian.pipeline.steps.impact import names_at, read_history
from librarian.store.home import Home

PULL = 0.5  # Toward zero. Enough to steady features that nearly repeat each other.


def cases_of(checkout: str, home: Home) -> list[fitting.Case]:
    with Build(checkouts.register(home, checkout, vectors=False), lambda _: None) as build:
        build.run("file_history")
        history = read_history(build.context)
        return list(fitting.cases(history.paths, history.commits, lambda commit: names_at(build.context, commit)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+")
    with tempfile.TemporaryDirectory() as scratch:
        cases = {Path(each).name: cases_of(each, Home(Path(scratch))) for each in parser.parse_args().checkouts}
    thin = {name: [fitting.thinned(case) for case in own] for name, own in cases.items()}
    zero = numpy.zeros(len(FEATURES))
    everything = fitting.fit([case for own in thin.values() for case in own], zero, PULL)
    prior = {
        "dataset": f"a prior from {len(cases)} other repositories",
        "repositories": sorted(cases),
        "commits": sum(len({case.commit for case in own}) for own in cases.values()),
        "weights": dict(zip(FEATURES, everything.tolist(), strict=True)),
    }
    fitting.PRIOR_FILE.write_text(json.dumps(prior, indent=2) + "\n")
    for name, own in cases.items():
        weights = fitting.fit([case for other in thin if other != name for case in thin[other]], zero, PULL, everything)
        best = [(case, (-fitting.chances(case.features, weights)).argsort()[:10]) for case in own]
        recall = numpy.mean([case.changed[top].sum() / case.answers for case, top in best])
        said = numpy.concatenate([fitting.chances(case.features[top], weights) for case, top in best]).mean()
        was = numpy.concatenate([case.changed[top] for case, top in best]).mean()
        print(f"{name:24} left out: cases={len(own):<5} recall@10={recall:.3f} said={said:.3f} was={was:.3f}")


if __name__ == "__main__":
    main()
