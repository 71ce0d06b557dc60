"""A methods paragraph for a paper, generated from the runs of a study."""

from collections.abc import Iterable, Iterator, Sequence

import deeplo
from deeplo.compare.answer import Answer
from deeplo.core.errors import amount
from deeplo.report.tables import number, size_of
from deeplo.report.writing.advice import Advice
from deeplo.report.writing.wording import listed, metric_name, techniques_of
from deeplo.stats.verdicts import Finding
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import Result


def comparison_methods(answer: Answer, advice: Advice, results: Sequence[Result], best: Result | None) -> str:
    done, metric = [result for result in results if result["status"] == "done"], metric_name(answer.metric)
    scored = [row for row in answer.rows if row.folds]
    fewest, most = min(row.folds for row in scored), max(row.folds for row in scored)
    counts = str(most) if fewest == most else f"{fewest} to {most}"
    why = ", with more for those that were still in doubt" * (fewest < most)
    sentences = [
        f"We compared {len(scored)} candidates with {_program(done)}, on {amount(answer.labels)} with labels.",
        *_techniques(done),
        f"All candidates were scored by {metric} on the same {answer.folds}-fold cross-validation splits. Each was "
        f"fitted on {counts} folds{why}.",
    ]
    if tested := sum(item.finding.p_value is not None for item in answer.verdicts):
        test = (
            "with a jackknife (Efron and Tibshirani 1993) over the examples, or the groups of them, that the folds "
            f"kept whole, with its variance multiplied by {answer.folds}/{answer.folds - 1} for the folds' overlap"
            if answer.test == "jackknife"
            else "with the corrected resampled t-test (Nadeau and Bengio 2003)"
        )
        weights = ", weighted towards techniques that add outside knowledge" * (answer.test == "jackknife")
        sentences.append(
            f"We tested {tested} paired difference{'s' * (tested > 1)} in out-of-fold results {test}, at a family-wise "
            f"level of 5% (Holm 1979){weights}."
        )
    if answer.default:
        sentences.append(
            f"A candidate could replace the default model, {advice.name(answer.default)}, only if it scored better "
            "with a one-sided p-value below 0.2."
        )
    sentences.append(f"The chosen model was {advice.name(answer.rows[0].name)}.")
    if (expected := answer.expected) and not answer.is_too_few:
        step = " and extrapolated to all labels" * (answer.curve is not None)
        sentences.append(
            f"Corrected for that choice (Tsamardinos et al. 2018){step}, its {metric} is {number(expected.value)} "
            f"(95% interval {number(expected.low)} to {number(expected.high)})."
        )
    if best is not None and "test" in best["metrics"]:
        sentences.append(
            f"Refitted on all labels, it scored {number(best['metrics']['test'][answer.metric])} on a test set of "
            f"{amount(best['counts']['test'])}, which played no part in the choice."
        )
    return " ".join(sentences)


def sweep_methods(runs: Sequence[FinishedRun], findings: Sequence[Finding]) -> str:
    results = [run.result for run in runs]
    sizes = sorted({size_of(result["counts"]["train"]) for result in results})
    budgets = listed(f"{count:,}" for _, count in sizes) if len(sizes) < 7 else f"{sizes[0][1]:,} to {sizes[-1][1]:,}"
    metrics = listed(metric_name(result["primary"]) for result in results)
    seeds = len({run.seed for run in runs})
    sentences = [
        f"Models were trained with {_program(results)}, on {budgets} labelled {listed(u for u, _ in sizes)}.",
        *_techniques(results),
        f"We report {metrics} {listed(map(_scored_on, runs), 'or')}"
        + (f", averaged over {seeds} seeds." if seeds > 1 else ", from one seed."),
    ]
    if any(result["sample"] == "random" for result in results):
        sentences.append("Each seed drew the training examples at random, and gave the same ones to every method.")
    if tested := sum(finding.p_value is not None for finding in findings):
        errors = (
            "the variance over folds, corrected for their overlap (Nadeau and Bengio 2003)"
            if run.fold_scores()
            else "the variance over seeds plus that of a bootstrap of the scored examples (Efron and Tibshirani 1993)"
            for run in runs
        )
        sentences.append(
            f"We tested {tested} paired difference{'s' * (tested > 1)} with t-tests that use {listed(errors, 'or')}, "
            "at a family-wise level of 5% (Holm 1979)."
        )
    return " ".join(sentences)


def encoders_of(results: Iterable[Result]) -> list[str]:
    """Name each encoder from the hub that the runs used, with its revision."""
    encoders = (encoder for result in results for encoder in result.get("encoders", ()))
    return list(dict.fromkeys(f"{encoder['name']} (revision {encoder['commit'][:7]})" for encoder in encoders))


def _program(results: Sequence[Result]) -> str:
    return f"deeplo {listed(result.get('versions', {}).get('deeplo', deeplo.__version__) for result in results)}"


def _techniques(results: Sequence[Result]) -> Iterator[str]:
    choices = (member for result in results for member in result.get("members", [result["choices"]]))
    used = dict.fromkeys(part for member in choices for part in techniques_of(member))
    names = listed(f"{part.name} ({part.source})" if part.source else part.name for part in used)
    yield f"The techniques were {names}." if len(used) > 1 else f"The model was {names}."
    for about, metric in ((result["distilled"], result["primary"]) for result in results if "distilled" in result):
        teachers = listed(part.name for member in about["teacher_choices"] for part in techniques_of(member))
        yield (
            f"It was distilled (Bucilua et al. 2006): it also learnt from {amount(about['raw'])} of raw text, "
            f"labelled by a model that used {teachers}."
        )
        if scores := about["teacher_metrics"]:
            yield f"On the same held-out labels, that teacher's {metric_name(metric)} was {number(scores[metric])}."
    if encoders := encoders_of(results):
        yield f"The pretrained encoder{'s were' if len(encoders) > 1 else ' was'} {listed(encoders)}."


def _scored_on(run: FinishedRun) -> str:
    if folds := run.fold_scores():
        return f"in {len(folds)}-fold cross-validation"
    if run.split == "test":
        return "on the test set"
    return "on the development set" if run.result["dev_source"] == "file" else "on held-out training data"
