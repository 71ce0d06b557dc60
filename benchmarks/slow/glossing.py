"""Scores the glosser on the SIGMORPHON 2023 shared task, with its default settings.

python benchmarks/slow/glossing.py [--split dev] [--tracks open closed] [--languages git lez ntu nyb ddo]
"""

import argparse
import time
from statistics import mean

from deeplo.core.records import Records
from deeplo.corpora.glossing.sigmorphon_glossing import FOLDERS, SigmorphonGlossing
from deeplo.models.glossing.glosser import Glosser
from deeplo.models.glossing.word_glosses import WordGlosses
from deeplo.runner.fitting import fit
from deeplo.tasks.glossing.task import Glossing


def measure(language: str, track: str, split: str) -> dict[str, float]:
    task, figures = Glossing(), {}
    corpora = SigmorphonGlossing(language=language, track=track).load(task)
    gold = corpora[split].examples
    for name, learner in ("baseline", WordGlosses()), ("words", Glosser()):
        started = time.process_time()
        model = fit(task, learner, corpora["train"].examples).model
        predictions = list(model.predict(example.unlabelled() for example in gold))
        scores = task.score(Records(task.records(gold, predictions)))
        figures[name] = 100 * scores["word_accuracy"]
    confidence = mean(each for prediction in predictions for each in prediction.token_confidences)
    more = {"morphemes": 100 * scores["morpheme_accuracy"], "confidence": 100 * confidence}
    return figures | more | {"CPU seconds": time.process_time() - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--tracks", nargs="+", choices=["open", "closed"], default=["open", "closed"])
    parser.add_argument("--languages", nargs="+", choices=FOLDERS, default=list(FOLDERS))
    arguments = parser.parse_args()
    for track in arguments.tracks:
        rows = []
        for language in arguments.languages:
            rows.append(measure(language, track, arguments.split))
            print(track, language, *(f"{name} {value:.2f}" for name, value in rows[-1].items()), sep="  ", flush=True)
        print(track, "mean", *(f"{name} {mean(row[name] for row in rows):.2f}" for name in rows[0]), sep="  ")


if __name__ == "__main__":
    main()
