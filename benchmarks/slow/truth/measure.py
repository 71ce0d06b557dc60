"""Holds what `deeplo compare` says against the truth, which is each candidate's score on a large test set.

    python benchmarks/slow/truth/measure.py development|report OUT [BUDGET_IN_SECONDS]

The fits are made once and kept under OUT. After that, a change to the rules is measured in a minute or two.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

import pandas as pd
from recording import PARTS, TEXTS, Recording
from replay import replay

from deeplo.compare.search_space import Combination
from deeplo.core.examples import Prediction
from deeplo.core.learner import seeded
from deeplo.core.records import Records

TRIVIAL = ("majority", "guessing")


def study(name: str, seed: int, out: Path, budget: float) -> dict:
    """Return one comparison's answer beside the true scores."""
    recording = Recording(name, seed, out)
    answer = replay(recording, budget)
    task, test = recording.draw.task, recording.draw.whole.scored["test"]

    def predicted(members: list[Combination]) -> list[Prediction]:
        each = [recording.fit(member, None).predictions for member in members]
        return each[0] if len(each) == 1 else list(map(task.label_type.combine, zip(*each, strict=True)))

    def score(predictions: list[Prediction]) -> float:
        return task.primary_score(Records(task.records(test, predictions)), None)

    def guessing(predictions: list[Prediction]) -> float:
        labels, rng = [prediction.label for prediction in predictions], seeded(seed, "truth")
        return fmean(score([Prediction(label, 0) for label in task.label_type.shuffled(labels, rng)]) for _ in range(5))

    singles = [Combination(*words.split()) for words in recording.setting.candidates]
    members = {str(one): [one] for one in singles}
    members |= {row.name: [Combination(**choices) for choices in row.choices] for row in answer.rows}
    predictions = {candidate: predicted(own) for candidate, own in members.items()}
    truth = {candidate: score(own) for candidate, own in predictions.items()}
    recording.save()
    comparisons = []
    for row in answer.verdicts:
        against = guessing(predictions[row.name]) if row.against == "guessing" else truth[row.against]
        low, high = row.finding.estimate.interval() if row.finding.estimate else (None, None)
        found = {"name": row.name, "against": row.against, "verdict": row.finding.verdict, "measured": row.difference}
        comparisons.append(found | {"gain": truth[row.name] - against, "low": low, "high": high})
    winner, expected = truth[answer.rows[0].name], answer.expected
    return {
        "dataset": name,
        "seed": seed,
        "winner": answer.rows[0].name,
        "score": winner,
        "regret": max(truth[str(one)] for one in singles) - winner,
        "regret with ensembles": max(truth.values()) - winner,
        "behind the default": truth[recording.space.default_model] - winner,
        "expected": expected and [expected.low, expected.value, expected.high],
        "share of the budget": answer.seconds / budget,
        "comparisons": comparisons,
    }


def share(flags: pd.Series) -> str:
    return f"{flags.mean():.0%} ({flags.sum()} of {len(flags)})" if len(flags) else "none"


def figures(found: list[dict]) -> dict[str, str]:
    studies = pd.DataFrame(found)
    pairs = pd.DataFrame([{"study": n, **own, **pair} for n, own in enumerate(found) for pair in own["comparisons"]])
    side = pairs["verdict"].map({"helps": 1, "hurts": -1, "cannot tell": 0})
    is_right, is_false, size = side * pairs["gain"] > 0, (side != 0) & (side * pairs["gain"] <= 0), pairs["gain"].abs()
    is_text, is_real, gains = pairs["dataset"].isin(TEXTS), ~pairs["against"].isin(TRIVIAL), pairs["gain"] > 0
    rows = {"Studies, comparisons": f"{len(studies)}, {len(pairs)}"}
    for name, own, least in (("150 texts", is_text, 0.1), ("500 tokens", ~is_text, 0.05)):
        large = own & (size >= least)
        rows[f"{name}: a gain of {least} or more is called 'helps'"] = share(is_right[large & gains])
        rows["  leaving out gains over the trivial baseline" + " " * (least < 0.1)] = share(
            is_right[large & gains & is_real]
        )
        for low, high in ((0, 0.02), (0.02, 0.05), (0.05, 0.1), (0.1, 0.15), (0.15, 1)):
            rows[f"{name}: a gain or loss of {low} to {high} is found"] = share(
                is_right[own & (size >= low) & (size < high)]
            )
    has_interval = pairs["low"].notna()
    covers = (pairs["low"] <= pairs["gain"]) & (pairs["gain"] <= pairs["high"])
    excludes_zero = (pairs["low"] > 0) | (pairs["high"] < 0)
    expects = [(own["expected"], own["score"]) for own in found if own["expected"]]
    return rows | {
        "Studies with a false verdict": share(is_false.groupby(pairs["study"]).any()),
        "Verdicts at odds with their interval": share((excludes_zero != (side != 0))[has_interval]),
        "A gain's interval covers the true gain": share(covers[has_interval]),
        "'Expect' covers the true score": share(pd.Series([low <= true <= high for (low, _, high), true in expects])),
        "Mean width of 'Expect'": f"{fmean(high - low for (low, _, high), _ in expects):.3f}",
        "Mean distance behind the best single candidate": f"{studies['regret'].mean():.4f}",
        "Mean distance behind the best, with ensembles": f"{studies['regret with ensembles'].mean():.4f}",
        "Furthest behind the default model": f"{studies['behind the default'].max():.4f}",
        "Largest share of the budget used": f"{studies['share of the budget'].max():.2f}",
    }


def main(part: str, out: str, budget: str = "300") -> None:
    found = []
    for seed in range(1, max(PARTS[part].values()) + 1):
        for name in (name for name, draws in PARTS[part].items() if seed <= draws):
            found.append(study(name, seed, Path(out), float(budget)))
            print(json.dumps(found[-1]), file=sys.stderr, flush=True)
    for name, figure in figures(found).items():
        print(f"{name:<62} {figure}")


if __name__ == "__main__":
    main(*sys.argv[1:])
