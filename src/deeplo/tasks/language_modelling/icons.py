"""Language modelling over an icon set: the next icon of a message."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, tee
from pathlib import Path
from typing import Any, Literal, Self

from deeplo.core.errors import InputError, Notice, quoted, require
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, Text, as_string, duplicate_group, nfc
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.resources.icons import Icon, IconIndex, is_icon, some_of, words_of
from deeplo.tasks.language_modelling.forecast import (
    CANDIDATES,
    END,
    MOST_CANDIDATES,
    IconCandidate,
    IconForecast,
    as_forecast,
)
from deeplo.tasks.language_modelling.task import ACCURACY_AT, LanguageModelling, text_of
from deeplo.tasks.language_modelling.writing import write_forecasts
from deeplo.tasks.tagging.reading import open_sentences

PLAIN_WORDS = "plain words"
"""The feature that has an example's words without an icon, even where its input drops them."""
_BETWEEN_ICONS = re.compile(r"[|,;\t]")
_TABLES = (".csv", ".json", ".jsonl", ".xlsx")
_MARKS = re.compile(r"</?s>|<unk>")


@dataclass(frozen=True)
class IconModelling(LanguageModelling):
    """This is `language_modelling` with `dataset.icons`. An item is an icon or, in mixed sequences, a word.

    Only icons are scored, and only icons compete with them. Texts with the same icons are one group. So pure and mixed
    sequences share their folds and their targets, and differ only in what a model may read.
    """

    primary = "mean_reciprocal_rank"
    higher_is_better = True
    score_range = (0.0, 1.0)

    icons: tuple[Icon, ...] = ()
    sequences: Literal["mixed", "pure"] = "mixed"
    k: int = CANDIDATES

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.by == "word", "Icons stand for words. Drop task.by=character, or dataset.icons.")
        require(1 <= self.k <= MOST_CANDIDATES, f"k must be from 1 to {MOST_CANDIDATES}, not {self.k}.", key="k")

    @classmethod
    def of(cls, task: Task, icons: tuple[Icon, ...], sequences: Literal["mixed", "pure"]) -> Self:
        assert isinstance(task, LanguageModelling)
        return cls(task.by, task.min_count, task.vocabulary_size, icons, sequences)

    @classmethod
    def restored(cls, settings: Mapping[str, Any]) -> Self:
        """Restore the task from its fields, as JSON gives them back."""
        icons = tuple(Icon(key, name, tuple(synonyms)) for key, name, synonyms in settings["icons"])
        return cls(**{**settings, "icons": icons})

    def with_more(self, icons: Sequence[Icon], source: Path) -> Self:
        """Return the task with further icons. They may include icons that it has already."""
        known = self.index.by_id
        for icon in icons:
            if known.get(icon.id, icon) != icon:
                message = f"The model has the id {quoted(icon.id)} for {quoted(known[icon.id].name)}, with other terms."
                raise InputError(f"{message} Give a new icon a new id, or train again.", source)
        return replace(self, icons=(*self.icons, *(icon for icon in icons if icon.id not in known)))

    @functools.cached_property
    def index(self) -> IconIndex:
        return IconIndex(self.icons)

    def vocabulary(self, train: Iterable[Example]) -> list[str]:
        """List `END`, every icon of the training texts, and their commonest words, in order of frequency."""
        counts = Counter(item for example in train for item in example.input)
        items = sorted(counts, key=lambda item: (-counts[item], item))
        icons = list(filter(is_icon, items))
        require(icons, "No word of the training text has an icon. Check that they are in one language.")
        words = [item for item in items if not is_icon(item) and counts[item] >= self.min_count]
        return [END, *icons, *words[: self.vocabulary_size]]

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        """Make an example from a text or, if there is no label, from the ids or names of the icons so far."""
        if label is not None:
            example = self._of_items(name, [*self.index.items(words_of(_MARKS.sub(" ", as_string(text))))])
            return replace(example, labels={MAIN: example.input})
        parts = _BETWEEN_ICONS.split(text) if isinstance(text, str) and text not in self.index.by_id else text
        parts = [parts] if isinstance(parts, str) else parts
        items = [item for part in parts for item in self.index.chosen(nfc(str(part)).strip())]
        return self._of_items(name, items)

    def _of_items(self, name: str, items: Sequence[str]) -> Example:
        icons = tuple(filter(is_icon, items))
        kept = icons if self.sequences == "pure" else tuple(items)
        return Example(name, duplicate_group(icons), kept, features={PLAIN_WORDS: tuple(filterfalse(is_icon, items))})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        """Read a text. Lines without any icon are left out, since they have nothing to predict."""
        corpus = LanguageModelling().read_unlabelled(path, options, name)
        made = (replace(self.example(e.id, e.input, ""), document=e.document, line=e.line) for e in corpus.examples)
        examples = tuple(example for example in made if any(map(is_icon, example.input)))
        if not examples:
            raise InputError("No word of this text has an icon. Check that they are in one language.", path)
        facts = {key: value for key, value in corpus.facts.items() if key != "tokenize"}
        left_out = len(corpus.examples) - len(examples)
        notices = [Notice(f"Left out texts that have no icon: {left_out:,}.", path)] if left_out else []
        return Corpus(examples, facts, (*corpus.notices, *notices))

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        corpus = self.read(path, options, name)
        return replace(corpus, examples=tuple(example.unlabelled() for example in corpus.examples))

    def labelled_by(self, predict: Predict, examples: Iterable[Example]) -> Iterator[IconForecast]:
        in_order, to_continue = tee(examples)
        for example, made in zip(in_order, predict(to_continue), strict=True):
            best = ((self.index.by_item[item], chance) for item, chance in as_forecast(made).top(self.k))
            icons = tuple(IconCandidate(icon.id, icon.name, chance) for icon, chance in best)
            yield IconForecast(icons[0].name, made.confidence, candidates=icons, unknown=example.features[PLAIN_WORDS])

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        """Suggest the next icon for each line, which lists the icons so far."""
        if options.format is None and source.suffix.lower() not in _TABLES:
            options = replace(options, format="text")  # commas and tabs part icons here, not columns
        file = open_sentences(source, options, None)
        unknown: dict[str, int | None] = {}

        def rows() -> Iterator[tuple[str, IconForecast]]:
            to_write, to_read = tee(file.sentences)
            prefixes = (
                self.example("", sentence.words if sentence.text is None else sentence.text) for sentence in to_read
            )
            for sentence, made in zip(to_write, self.labelled_by(predict, prefixes), strict=True):
                if len(set(sentence.lines)) > 1:
                    message = "Put the icons so far into one cell, in a column headed input. Or save this as .txt."
                    raise InputError(message, source, sentence.lines[0])
                for word in made.unknown:
                    unknown.setdefault(word, next(iter(sentence.lines), None))
                yield text_of(sentence), made

        written = write_forecasts(rows(), output, CsvStyle.of(source, file.facts))
        return Annotated({"examples": written}, [*file.notices, *self._about_unknown(unknown, source)])

    def _about_unknown(self, lines: Mapping[str, int | None], source: Path) -> Iterator[Notice]:
        if lines:
            done = "skipped" if self.sequences == "pure" else "read as plain words"
            message = f"Not in the icon set, and so {done}, from this line on: {some_of([*lines])}."
            yield Notice(f"{message} Give an id, name or synonym.", source, next(iter(lines.values())))

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        seen = {item for example in train for item in example.input}
        records: list[Record] = []
        for example, made in zip(gold, predicted, strict=True):
            icons = [
                pair for pair in zip(example.input, as_forecast(made).ranks.tolist(), strict=True) if is_icon(pair[0])
            ]
            ranks, unseen = [rank for _, rank in icons], [rank for item, rank in icons if item not in seen]
            records.append(
                {"icons": len(ranks), "reciprocal_ranks": sum(1 / rank for rank in ranks)}
                | {f"within:{k}": sum(rank <= k for rank in ranks) for k in ACCURACY_AT}
                | {"unseen": len(unseen), "unseen_within:10": sum(rank <= 10 for rank in unseen)}
            )
        return records

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """Neither a text's end, a plain word nor the unknown item is counted. An icon that a model lacks is a miss."""
        icons, unseen = records.total("icons", weights), records.total("unseen", weights)
        return {
            "mean_reciprocal_rank": ratio(records.total("reciprocal_ranks", weights), icons),
            **{f"accuracy_at_{k}": ratio(records.total(f"within:{k}", weights), icons) for k in ACCURACY_AT},
            "unseen_rate": ratio(unseen, icons),
            "unseen_accuracy_at_10": ratio(records.total("unseen_within:10", weights), unseen),
        }
