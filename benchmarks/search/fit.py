"""Fits search's weights to what features.py stored, writes them into the package, and prints the figures.

The model is a softmax over a query's candidates, with weights that cannot be negative. A figure that is "left out"
comes from weights fitted without that case's repository.
"""

import argparse
import json
import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np

from librarian.features.evaluation import metrics
from librarian.features.search.query import Kind
from librarian.features.search.ranking import OF_FILE, WEIGHTS_FILE, log_odds, model_name
from librarian.features.search.signals import ENTITY_SIGNALS, FILE_SIGNALS, Signal

RIDGE = 0.6
QUESTION_RIDGE = 0.15  # More would shrink what only the few questions can teach: when to prefer a guide.
# A commit's body is written after the fix, so it is a poor stand-in for a report. Written cases are scarce.
IMPORTANCE = {"messages": 0.5}
# The importance of phrases to the other kinds. A report's title is a phrase, and there are few reports.
BORROWED = {Kind.REPORT: 0.7, Kind.QUESTION: 0.05, Kind.NAME: 0.1}
LEAST_GAIN = 0.0005  # In left-out log loss, for a group of signals to stay on.
# Each answers queries that nothing else can, and that the cases have too few of: a bare trace, or no shared word.
ALWAYS_ON = ("text", "chunks", "paths", "traces and paths", "semantic vectors")
SMALLEST_WEIGHT = 0.02
RIVALS = 60


def uses_vectors(signal: Signal) -> bool:
    return signal.group.endswith("vectors")


class Cases:
    """Their candidates' values in one matrix, without the cases whose answer no signal found."""

    def __init__(self, cases, importance, ridge=RIDGE):
        self.all, self.all_importance, self.ridge = cases, importance, ridge
        kept = [(case, weight) for case, weight in zip(cases, importance, strict=True) if case["right"].any()]
        self.repos = np.array([case["repo"] for case, _ in kept])
        self.importance = np.array([weight for _, weight in kept])
        self.sizes = np.array([len(case["right"]) for case, _ in kept])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.values = np.concatenate([case["values"] for case, _ in kept])
        self.answers = np.array([case["values"][case["right"]].mean(axis=0) for case, _ in kept])

    def pruned(self, weights):
        """Only the answers and their nearest rivals, which is many times quicker to fit."""
        cases = []
        for case in self.all:
            kept = case["right"].copy()
            kept[np.argsort(-case["values"] @ weights, kind="stable")[:RIVALS]] = True
            cases.append(case | {"values": case["values"][kept], "right": case["right"][kept]})
        return Cases(cases, self.all_importance, self.ridge)

    def fit(self, on, without=None, start=None):
        """Newton's method, on the weights that are not held at zero."""
        importance = self.importance * (self.repos != without)
        weights = on * (0.5 if start is None else start)
        loss, shares = self._loss(weights, importance)
        for _ in range(50):
            step = self._step(weights, on, *self._derivatives(shares, importance))
            for size in 0.5 ** np.arange(8):
                tried = np.clip(weights - size * step, 0, 30)
                if (found := self._loss(tried, importance))[0] < loss:
                    break
            gain = loss - found[0]
            if gain > 0:
                weights, (loss, shares) = tried, found
            if gain < 0.05:
                break
        return weights

    def left_out(self, on, start=None, exactly=True):
        """The weights for each repository. For choosing signals, one step from those of all cases is near enough."""
        whole, repos = self.fit(on, start=start), sorted({case["repo"] for case in self.all})
        if exactly:
            return {repo: self.fit(on, repo, whole) for repo in repos}
        shares = self._loss(whole, self.importance)[1]
        own = {repo: self._derivatives(shares, self.importance * (self.repos == repo)) for repo in repos}
        slope, curve = map(sum, zip(*own.values(), strict=True))
        steps = {repo: self._step(whole, whole > 0, slope - its[0], curve - its[1]) for repo, its in own.items()}
        return {repo: np.maximum(whole - step, 0) for repo, step in steps.items()}

    def _loss(self, weights, importance):
        odds = np.exp((self.values @ weights.astype(np.float32)).astype(float))
        totals = np.add.reduceat(odds, self.starts)
        loss = importance @ (np.log(totals) - self.answers @ weights) + self.ridge * weights @ weights
        return loss, (odds / np.repeat(totals, self.sizes)).astype(np.float32)

    def _derivatives(self, shares, importance):
        used = importance > 0
        rows, sizes = np.repeat(used, self.sizes), self.sizes[used]
        values, importance = self.values[rows], importance[used]
        weighted = values * shares[rows, None]
        expected = np.add.reduceat(weighted, np.cumsum(sizes) - sizes) if used.any() else weighted
        weighted *= np.repeat(importance, sizes).astype(np.float32)[:, None]
        return importance @ (expected - self.answers[used]), weighted.T @ values - (expected.T * importance) @ expected

    def _step(self, weights, on, slope, curve):
        slope = slope + 2 * self.ridge * weights
        free, step = on & ((weights > 1e-3) | (slope < 0)), weights.copy()
        step[free] = np.linalg.solve(curve[np.ix_(free, free)] + 2 * self.ridge * np.eye(free.sum()), slope[free])
        return step


def shares(case, weights, finds):
    """Of the odds, among the candidates that a signal which is on has found."""
    weights = weights.astype(np.float32)
    odds = np.exp((case["values"] @ weights).astype(float)) * (case["values"] @ (weights * finds) > 0)
    return odds / (odds.sum() or 1)


def judged(cases, weights_of, finds):
    """For each case its figures, with its log loss."""
    rows = []
    for case in cases:
        chance = shares(case, weights_of[case["repo"]], finds)
        first = [case["paths"][at] for at in np.argsort(-chance, kind="stable")[: metrics.DEPTH] if chance[at]]
        loss = -np.log(chance[case["right"]] + 1e-4).mean() if case["right"].any() else 0.0
        rows.append(metrics.ranking_figures(first, case["files"]) | {"loss": loss})
    return rows


class KindOfQuery:
    def __init__(self, kind, cases):
        self.kind, self.cases = kind, [case for case in cases if case["kind"] == kind]
        borrowed = [case for case in cases if case["kind"] == Kind.PHRASE] if kind in BORROWED else []
        self.importance = [IMPORTANCE.get(case["task"], 1.0) for case in self.cases]
        importance = [*self.importance, *(BORROWED[kind] for _ in borrowed)]
        whole = Cases([*self.cases, *borrowed], importance, QUESTION_RIDGE if kind == Kind.QUESTION else RIDGE)
        self.groups = np.array([signal.group for signal in FILE_SIGNALS.values()])
        self.finds = np.array([signal.finds for signal in FILE_SIGNALS.values()])
        self.vectors = np.array([uses_vectors(signal) for signal in FILE_SIGNALS.values()])
        # Only a report has a title apart from its text.
        self.possible = np.array([kind == Kind.REPORT or not name.startswith("title_") for name in FILE_SIGNALS])
        if kind == Kind.REPORT:  # It would learn to favour guides from the phrases that it borrows.
            self.possible &= self.groups != "guides"
        rough = whole.pruned(self.possible.astype(np.float32)).fit(self.possible)
        self.training = whole.pruned(rough.astype(np.float32))
        self.start, self._tried = self.training.fit(self.possible, start=rough), {}

    def tried(self, on, exactly=False):
        """The left-out weights, figures and mean loss with these signals."""
        if (key := (on.tobytes(), exactly)) not in self._tried:
            weights = self.training.left_out(on, self.start, exactly)
            rows = judged(self.cases, weights, self.finds)
            self._tried[key] = weights, rows, np.average([row["loss"] for row in rows], weights=self.importance)
        return self._tried[key]

    def choose(self):
        """Turns off, in turn, each group that does not lower the left-out loss."""
        on = self.possible & (self.start > 0) | (self.groups == "text")
        for group in reversed(list(dict.fromkeys(self.groups))):
            fewer = on & (self.groups != group)
            # A question may share no word with the paragraph that answers it.
            is_kept = group in ALWAYS_ON or (self.kind, group) == (Kind.QUESTION, "passage vectors")
            if not is_kept and self.tried(fewer)[2] - self.tried(on)[2] < LEAST_GAIN:
                on = fewer
        return on

    def model(self, on):
        weights = self.training.fit(on, start=self.start)
        # Whatever holds the query's words must be found, however little that adds to its rank.
        weights[self.groups == "text"] = np.maximum(weights[self.groups == "text"], 10 * SMALLEST_WEIGHT)
        fields = {"weights": named(FILE_SIGNALS, weights), "cases": len(self.cases)}
        if self.kind in (Kind.PHRASE, Kind.REPORT):
            fields["calibration"] = calibration(*self.claims(on))
        return fields

    def claims(self, on):
        """The left-out log odds of each case's first results, whether each was right, and its importance."""
        weights, claims = self.tried(on)[0], []
        for case, importance in zip(self.cases, self.importance, strict=True):
            chance = shares(case, weights[case["repo"]], self.finds)
            claims += [
                (log_odds(chance[at]), case["right"][at], importance) for at in np.argsort(-chance)[: metrics.DEPTH]
            ]
        return np.array(claims).T


def calibration(odds, right, importance):
    inputs, fitted = np.column_stack([odds, np.ones_like(odds)]), np.zeros(2)
    for _ in range(25):
        said = 1 / (1 + np.exp(-inputs @ fitted))
        curve = (inputs.T * importance * said * (1 - said)) @ inputs
        fitted -= np.linalg.solve(curve, inputs.T @ (importance * (said - right)))
    return [round(float(value), 3) for value in fitted]


def named(names, weights):
    return {
        name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True) if weight >= SMALLEST_WEIGHT
    }


def entity_model(cases, models, with_vectors):
    """An entity's signals are its own, and its file's score under the weights just fitted."""
    ranked = []
    for case in (case for case in cases if case.get("entities")):
        weights = models[model_name(case["kind"], with_vectors)]["weights"]
        vector = np.array([weights.get(name, 0) for name in FILE_SIGNALS])
        of_file = dict(zip(case["paths"], case["values"] @ vector / vector.sum(), strict=True))
        column = [of_file.get(entity.partition("::")[0], 0) for entity in case["ids"]]
        values = np.column_stack([case["entity_values"], column]).astype(np.float32)
        right = np.array([entity in case["entities"] for entity in case["ids"]], bool)
        ranked.append(case | {"paths": case["ids"], "files": case["entities"], "values": values, "right": right})
    training = Cases(ranked, [IMPORTANCE.get(case["task"], 1.0) for case in ranked])
    on = np.array([*(with_vectors or not uses_vectors(signal) for signal in ENTITY_SIGNALS.values()), True])
    print(
        f"Entities, left out, {len(ranked)} cases, vectors {with_vectors}:",
        recall(judged(ranked, training.left_out(on, exactly=False), on)),
    )
    return {"weights": named([*ENTITY_SIGNALS, OF_FILE], training.fit(on)), "cases": len(ranked)}


def recall(rows):
    return " / ".join(f"{metrics.means(rows)[f'recall@{k}']:.3f}" for k in (1, 5, 10))


def print_table(header, rows):
    print(
        "",
        *(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows]),
        "",
        sep="\n",
        flush=True,
    )


def print_recall(kinds, chosen):
    by_task = defaultdict(lambda: ([], [], []))
    for each, on in zip(kinds, chosen, strict=True):
        whole = each.training.fit(on, start=each.start)
        inside = judged(each.cases, defaultdict(whole.copy), each.finds)
        for case, *rows in zip(
            each.cases, inside, each.tried(on, True)[1], each.tried(on & ~each.vectors, True)[1], strict=True
        ):
            for column, row in zip(by_task[case["task"]], rows, strict=True):
                column.append(row)
    rows = [[task, len(columns[0]), *map(recall, columns)] for task, columns in sorted(by_task.items())]
    print_table(["Recall@1 / 5 / 10", "Cases", "In sample", "Left out", "Left out, no vectors"], rows)


def print_ablation(kinds, chosen):
    def cell(each, on, group):
        if not (on & (each.groups == group)).any():
            return "off"
        (_, rows, loss), (_, all_rows, all_loss) = each.tried(on & (each.groups != group)), each.tried(on)
        points = 100 * (metrics.means(all_rows)["recall@5"] - metrics.means(rows)["recall@5"])
        return f"{points:+.1f} ({loss - all_loss:.3f})"

    groups = dict.fromkeys(signal.group for signal in FILE_SIGNALS.values())
    rows = [[group, *(cell(each, on, group) for each, on in zip(kinds, chosen, strict=True))] for group in groups]
    print_table(["Signals", *(f"{each.kind} ({len(each.cases)})" for each in kinds)], rows)


def print_bands(kinds, chosen, models):
    outcomes = []
    for each, on in zip(kinds, chosen, strict=True):
        if fitted := models[each.kind].get("calibration"):
            odds, right, _ = each.claims(on)
            outcomes += zip(1 / (1 + np.exp(-fitted[0] * odds - fitted[1])), right, strict=True)
    rows = [[f"{b['low']} to {b['high']}", b["claims"], b["stated"], b["observed"]] for b in metrics.bands(outcomes)]
    print_table(["Confidence", "Claims", "Stated", "Observed"], rows)


def load(work):
    cases = []
    for file in sorted(work.glob("*.features")):
        stored = pickle.loads(file.read_bytes())
        if (stored["signals"], stored["entity_signals"]) != (list(FILE_SIGNALS), list(ENTITY_SIGNALS)):
            raise SystemExit(f"{file} has other signals. Run features.py again")
        cases += stored["cases"]
    return [case | {"right": np.array([path in case["files"] for path in case["paths"]], bool)} for case in cases]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where features.py wrote")
    cases = load(parser.parse_args().work)
    kinds = [KindOfQuery(kind, cases) for kind in Kind]
    chosen, models = [each.choose() for each in kinds], {}
    for each, on in zip(kinds, chosen, strict=True):
        models[model_name(each.kind, True)] = each.model(on)
        models[model_name(each.kind, False)] = each.model(on & ~each.vectors)
    for with_vectors in (True, False):
        models[model_name("entity", with_vectors)] = entity_model(cases, models, with_vectors)
    WEIGHTS_FILE.write_text(json.dumps(models, indent=2) + "\n")
    print_recall(kinds, chosen)
    print_ablation(kinds, chosen)
    print_bands(kinds, chosen, models)


if __name__ == "__main__":
    main()
