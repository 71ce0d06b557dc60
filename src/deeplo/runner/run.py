"""Doing one run: split, fit, score. The test set is seen here and nowhere below."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, Notice
from deeplo.core.events import ONE_OFF_SECONDS, Event, Listing, Matrix, Measure, Point, Progress, Round
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Export, Fit, Offers, Refusal
from deeplo.core.model import Model
from deeplo.core.needs import ANNOTATOR, RELATED
from deeplo.core.records import Records
from deeplo.core.sampling import split_groups
from deeplo.core.system.files import write_json
from deeplo.datasets.grouping import keeps_overlap
from deeplo.datasets.problems import problems
from deeplo.datasets.splits import Partition, SimulatedAnnotator, draw, folds_of, most_folds
from deeplo.models.saving import CALIBRATION, save_model
from deeplo.runner import fitting
from deeplo.runner.fingerprint import versions
from deeplo.runner.job import Components, Job
from deeplo.runner.pseudo_labels import describe, summary
from deeplo.stats.bootstrap import resample
from deeplo.store.runs import BOOTSTRAP, DIAGNOSTICS, EXPORTS, MODEL, SCORED, Result
from deeplo.store.scored import UNSEEN_LABELS, Scored


class Run:
    def __init__(self, job: Job, show: Callable[[Progress], None]) -> None:
        self.job = job
        self.show = show
        self.components = Components.of(job.setup.config)
        dataset = self.components.dataset
        self.task = dataset.task_for(self.components.task)
        offers = self.components.check()
        assert isinstance(offers, Offers)
        self.offers = offers
        without_annotator = self.components.have - {ANNOTATOR}
        self.asks_for_labels = isinstance(self.components.learner.check(self.task, without_annotator), Refusal)
        has_vectors = bool(self.components.embeddings)
        resources = [each.load_for(dataset, self.task, offers, has_vectors) for each in dataset.given()]
        self.corpora = dataset.load(self.task)
        for resource in resources:
            self.corpora = resource.extend(self.corpora)
        if not job.setup.files_are_unchanged():
            raise InputError("A file changed after the runs were planned. Repeat the command.")
        self.splits = draw(dataset, self.corpora, self.task, job.seed)
        self.resources = [each.regrouped(self.splits.grouping.apply) for each in resources]
        self.pool = [example.unlabelled() if example.labels else example for example in self.splits.pool]
        self.notices = [
            *problems(self.corpora, keeps_overlap(dataset, self.task)),
            *self.splits.notices,
            *(notice for each in self.resources for notice in each.notices),
        ]
        if dataset.dev and dataset.folds and not offers.stops_early:
            self.notices.append(
                Notice("With dataset.folds, dataset.dev serves only to stop on, which this learner does not.")
            )
        self.scored: dict[str, Scored] = {}
        self.dev_predictions: list[Prediction] = []
        self.asked: dict[str, Example] = {}
        self.diagnostics: list[dict[str, Any]] = []
        self.auxiliary_counts: dict[str, dict[str, int]] = {}
        self.one_off_seconds = 0.0
        self.rounds: list[dict[str, Any]] = []

    def execute(self, folder: Path, saves_model: bool) -> Result:
        """Write the run's records, diagnostics and model into `folder`, and return its result."""
        if self.splits.meaningless:
            raise self.splits.meaningless
        started, used = time.perf_counter(), time.process_time()
        self._cross_validate()
        if self.splits.whole.scored or saves_model or not self.splits.folds:
            fit = self._fit_and_score(self.splits.whole, None)
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - used
        if saves_model:
            self._keep(fit, folder)
        for split, scored in self.scored.items():
            scored.write(folder / SCORED.format(split=split))
        if self.diagnostics:
            write_json(folder / DIAGNOSTICS, self.diagnostics)
        records = {split: Records(scored.records) for split, scored in self.scored.items()}
        groups = {split: split_groups(scored.gold) for split, scored in self.scored.items()}
        write_json(folder / BOOTSTRAP, {split: resample(self.task, records[split], groups[split]) for split in records})
        return self._result(seconds, records) | {"cpu_seconds": round(cpu_seconds, 3)}

    def fit_on_all_labels(self) -> Fit:
        """A fit on the whole of train, with nothing held out to score on."""
        return self._fit_and_score(Partition(self.splits.grouping.apply(self.corpora["train"].examples), {}), None)

    def fit_on(self, examples: Sequence[Example], pool: Sequence[Example] = ()) -> Fit:
        """Fit on some of train. `pool` is further text to learn from, without its labels."""
        annotator, partition = SimulatedAnnotator(()), Partition(self.splits.grouping.apply(examples), {})
        data = replace(self._data(partition, annotator), annotator=None)
        data = replace(data, pool=[*data.pool, *(example.unlabelled() for example in pool)])
        return self._learn(data, Context(self.job.seed, self._pass_on))

    def out_of_fold(self, folds: int) -> list[Prediction]:
        """Predict each example of train with a model that learnt from neither its label nor those of its group."""
        examples, found = self.splits.grouping.apply(self.corpora["train"].examples), dict[str, Prediction]()
        for number, part in enumerate(folds_of(examples, self.task, min(folds, most_folds(examples)), self.job.seed)):
            self.show(Progress("fold", number + 1, folds))
            scored, learnt = part.scored["dev"], {example.id for example in part.labelled}
            model = self.fit_on(part.labelled, [example for example in examples if example.id not in learnt]).model
            found |= zip((example.id for example in scored), self._predict(model, scored), strict=True)
        return [found[example.id] for example in examples]

    def _pass_on(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.show(event)
        elif isinstance(event, Notice):
            self.notices.append(event)

    def _cross_validate(self) -> None:
        for number, partition in enumerate(self.splits.folds, 1):
            self._fit_and_score(partition, number)

    def _keep(self, fit: Fit, folder: Path) -> None:
        if self.dev_predictions and self.task.kind not in ("language_modelling", "regression"):
            gold = [example.label for example in self.scored["dev"].gold]
            (folder / MODEL).mkdir()
            write_json(folder / MODEL / CALIBRATION, self.task.label_type.fit_calibration(self.dev_predictions, gold))
        save_model(
            fit.model,
            folder / MODEL,
            task=self.task.name,
            text_column=self.components.dataset.text_column,
            label_column=self.components.dataset.label_column,
            train_format=self.corpora["train"].facts.get("format"),
            task_settings=self.task.trained_on(self.corpora["train"]).settings(),
            data=sorted(self.job.setup.data.values()),
            tokenize=self.corpora["train"].facts.get("tokenize", self.components.dataset.tokenize),
        )
        for name, artifact in fit.artifacts.items():
            if isinstance(artifact, Export):
                (folder / EXPORTS).mkdir(exist_ok=True)
                artifact.write(folder / EXPORTS / name)

    def _fit_and_score(self, partition: Partition, fold: int | None) -> Fit:
        annotator = SimulatedAnnotator(self.splits.pool)

        def spent() -> list[Example]:
            return [*partition.labelled, *annotator.asked.values()]

        def receive(event: Event) -> None:
            if isinstance(event, Progress):
                self.show(event if fold is None else replace(event, stage=f"fold {fold}, {event.stage}"))
            elif isinstance(event, Measure) and event.name == ONE_OFF_SECONDS:
                self.one_off_seconds += event.value
            elif isinstance(event, Point | Measure | Matrix | Listing):
                self.diagnostics.append({"type": type(event).__name__.lower(), "fold": fold} | asdict(event))
            elif isinstance(event, Round):
                self._score_round(event, partition, fold, spent())
            else:
                self.notices.append(event)

        data, earlier_rounds = self._data(partition, annotator), len(self.rounds)
        fit = self._learn(data, Context(self.job.seed, receive))
        for event in summary(self.rounds[earlier_rounds:], self.task.primary):
            receive(event)
        if self.offers.uses_auxiliary and partition.scored:
            # An annotator's answers bring a column's labels too.
            targets = self._with_resources(data.with_train([*data.main.train, *annotator.asked.values()])).targets
            self.auxiliary_counts = {name: t.task.counts(t.train) for name, t in targets.items() if name != MAIN}
        # Under folds, a last fit only for the sake of keeping the model must not change the result.
        if partition.scored:
            self.asked |= annotator.asked
        for split, gold in partition.scored.items():
            predicted = self._predict(fit.model, gold)
            records = self.task.records(gold, predicted, spent())
            self.scored.setdefault(split, Scored(self.task.label_type)).add(gold, predicted, records, fold)
            self.dev_predictions += predicted if split == "dev" else []
        for resource in self.resources:
            for finding in resource.findings(partition.labelled, fit.model, partition.scored):
                receive(finding)
        return fit

    def _data(self, partition: Partition, annotator: SimulatedAnnotator) -> Data:
        """All that the learner may see."""
        dataset, main = self.components.dataset, self.splits.target(partition, self.offers.stops_early)
        readable = (main.stop, *partition.scored.values()) if dataset.transductive else ()
        can_label_pool = ANNOTATOR in self.components.have and "unlabelled" not in self.corpora
        data = self._with_resources(Data({MAIN: main}, self.pool, self.splits.resources))
        return replace(
            data,
            pool=[*self.pool, *(example.unlabelled() for part in readable for example in part)],
            annotator=annotator if self.asks_for_labels or can_label_pool else None,
        )

    def _with_resources(self, data: Data) -> Data:
        for resource in self.resources:
            data = resource.add_to(data, self.splits.held_out)
        return data

    def _learn(self, data: Data, context: Context) -> Fit:
        source, pool = self.components.embeddings, data.pool
        if self.asks_for_labels:  # the simulated annotator knows only the labels that train has
            known = {example.id for example in self.splits.pool if example.labels}
            pool = [example for example in pool if example.id in known]
        return fitting.fit(
            self.task,
            self.components.learner,
            data.main,
            data.resources,
            pool=pool,
            vectors=None if source is None else source.vectors(data, context),
            auxiliary=data.targets,
            annotator=data.annotator,
            seed=context.seed,
            emit=context.emit,
        )

    def _score_round(self, event: Round, partition: Partition, fold: int | None, spent: Sequence[Example]) -> None:
        metrics = {
            split: self.task.score(Records(self.task.records(gold, self._predict(event.model, gold), spent)))
            for split, gold in partition.scored.items()
        }
        entry: dict[str, Any] = {"round": event.number, "fold": fold, "train": self.task.counts(spent)}
        entry["metrics"] = metrics
        if event.query is not None:
            entry["query"] = event.query
        if event.accepted is not None:
            entry["accepted"] = describe(event.accepted, self.splits.pool, spent, self.task) | dict(event.measures)
        if metrics:
            self.rounds.append(entry)

    def _predict(self, model: Model, gold: Sequence[Example]) -> list[Prediction]:
        return list(model.predict([example.unlabelled() for example in gold]))

    def _result(self, seconds: float, records: Mapping[str, Records]) -> Result:
        spent = [*self.splits.whole.labelled, *self.asked.values()]
        counted: dict[str, Sequence[Example]] = {"train": spent} | {s: each.gold for s, each in self.scored.items()}
        if "unlabelled" in self.corpora:
            counted["unlabelled"] = self.corpora["unlabelled"].examples
        stopped_on_file = self.offers.stops_early and bool(self.splits.dev_file)
        if stopped_on_file and self.splits.folds:
            counted["stop"] = self.splits.dev_file
        result = self.job.result(
            "done",
            seconds=round(seconds, 3),
            counts={split: self.task.counts(examples) for split, examples in counted.items()},
            dev_source=self.splits.dev_source,
            dev_used_for_selection=stopped_on_file and self.splits.dev_source == "file",
            primary=self.task.primary,
            higher_is_better=self.task.higher_is_better,
            metrics={split: self.task.score(each) for split, each in records.items()},
            labels={split: self.task.score_labels(each) for split, each in records.items()},
            warnings=[str(notice) for notice in dict.fromkeys([*self.notices, *self._unseen_labels(spent)])],
            sample=self.components.dataset.sample if self.components.dataset.size else None,
            data=self.job.setup.data,
            versions=versions(self.job.setup.libraries),
        )
        if self.splits.folds:
            result["folds"] = self.scored["dev"].fold_scores(self.task, len(self.splits.folds))
        if self.auxiliary_counts:
            result["auxiliary"] = self.auxiliary_counts
        if self.one_off_seconds:
            result["one_off_seconds"] = round(self.one_off_seconds, 3)
        if self.rounds:
            result["rounds"] = self.rounds
        if signatures := self.task.signatures():
            result["signatures"] = signatures
        return result

    def _unseen_labels(self, spent: Sequence[Example]) -> list[Notice]:
        """A label that related data has taught the model is no error."""
        scored = (example for each in self.scored.values() for example in each.gold)
        known = [*spent]
        for each in self.scored.values() if RELATED in self.offers.uses_resources else ():
            labels = (self.task.label_type.from_json(row["prediction"]) for row in each.predicted)
            known += (replace(gold, labels={MAIN: label}) for gold, label in zip(each.gold, labels, strict=True))
        unseen = sorted(self.task.label_counts(scored).keys() - self.task.label_counts(known).keys())
        return [Notice(f"{UNSEEN_LABELS}{', '.join(unseen)}.")] if unseen and spent else []
