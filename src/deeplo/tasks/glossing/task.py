"""`task=glossing`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from deeplo.core import limits
from deeplo.core.errors import InputError, NoLabelsError, Notice, nothing_in, quoted
from deeplo.core.examples import MAIN, NAMED_GROUP, Corpus, Example, Label, Prediction, duplicate_group, nfc
from deeplo.core.labels.glosses import MORPHEMES, TRANSLATION, Gloss, Glosses, morphemes_of
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Annotated, Predict, Suspect, Task
from deeplo.core.text import leipzig
from deeplo.formats.glossing.files import open_interlinear, write_records
from deeplo.formats.glossing.record import InterlinearFile, Record, Tiers
from deeplo.formats.sentences.sentence import require_sentence_length
from deeplo.tasks.glossing.consistency import inconsistencies
from deeplo.tasks.glossing.writing import record_of, write_predictions


@dataclass(frozen=True)
class Glossing(Task):
    """An example is a sentence's words, with its translation and any given morphemes. Its label is a `Gloss` a word.

    Args:
        segmented: Whether scored sentences keep their morphemes as input. By default they do, unless they are held
            out from a collection whose unglossed words have no morphemes.
        morpheme_tier: The marker, header or writing system of the morphemes, if it is not a familiar one.
        translation_tier: Likewise for the free translation.
    """

    name = "glossing"
    kind = "glossing"
    label_type: ClassVar[Glosses] = Glosses()
    primary = "word_accuracy"
    unit = "tokens"

    segmented: bool | None = None
    morpheme_tier: int | str | None = None
    translation_tier: int | str | None = None

    def open(self, path: Path, options: ReadOptions, labelled: bool) -> InterlinearFile:
        """A file that is yet to be glossed may lack the tiers that are named."""
        named = {
            "words": options.text_column,
            "morphemes": self.morpheme_tier,
            "glosses": options.label_column,
            "translation": self.translation_tier,
        }
        file = open_interlinear(path, options, Tiers(named, tuple(named) if labelled else ("words",)))
        for record in file.records:
            require_sentence_length(len(record.words), path, record.line)
            if len(longest := max((*record.words, *record.morphemes, ""), key=len)) > 10 * limits.WORD_CHARACTERS:
                raise InputError(
                    f"{quoted(longest)} is too long for a word. Put spaces between words.", path, record.line
                )
        return file

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        """Sentences without any gloss are `unlabelled`. In the others, words without a gloss are not scored."""
        file = self.open(path, options, labelled=True)
        examples, unlabelled, notices = [], [], list(file.notices)
        for number, record in enumerate(file.records, 1):
            pairs = zip(record.words, record.glosses, strict=True)
            glosses = [gloss for word, gloss in pairs if not leipzig.is_punctuation(word)] or record.glosses
            if any(map(leipzig.is_known, glosses)):
                examples.append(self.glossed(record, name, number))
                notices += _unpaired(record, path)
            elif record.is_aligned:
                unlabelled.append(self.unglossed(record, name, number))
        if not examples:
            if file.notices and file.notices[0].line:
                raise InputError(f"No record can be learnt from. {file.notices[0].message}", path, file.notices[0].line)
            message = "No word of this file has a gloss. If it has, name their tier with dataset.label_column."
            raise NoLabelsError(message, path, key="dataset.label_column")
        return Corpus(tuple(examples), file.facts, tuple(notices), tuple(unlabelled))

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = self.open(path, options, labelled=False)
        if not (examples := [self.unglossed(each, name, n) for n, each in enumerate(file.records, 1) if each.words]):
            raise nothing_in(path, "sentence")
        return Corpus(tuple(examples), file.facts, tuple(file.notices))

    def glossed(self, record: Record, name: str, number: int) -> Example:
        label = tuple(map(Gloss, record.glosses, record.morphemes))
        example = replace(self.unglossed(record, name, number), labels={MAIN: label})
        return _without_morphemes(example) if self.segmented is False else example

    def unglossed(self, record: Record, name: str, number: int) -> Example:
        document = record.document
        if document is not None and not document.startswith(NAMED_GROUP):
            document = f"{name}:text {document}"
        # Toolbox writes the unknown mark for a word that it could not parse. Such a word is yet to be segmented.
        morphemes = tuple(
            own if any(map(leipzig.is_known, leipzig.split(own).items)) else "" for own in record.morphemes
        )
        features = {MORPHEMES: morphemes, TRANSLATION: record.translation}
        return Example(
            f"{name}:{number}", duplicate_group(record.words), record.words, {}, features, document, record.line
        )

    def example(self, name: str, text: str | Sequence[str], label: Label = None) -> Example:
        """A string is split at spaces. After a tab, it may have its translation."""
        sentence, _, translation = nfc(text).partition("\t") if isinstance(text, str) else ("", "", "")
        words = tuple(sentence.split() if isinstance(text, str) else map(nfc, text))
        example = Example(name, duplicate_group(words), words, features={TRANSLATION: translation})
        if label is None:
            return example
        given = label.split() if isinstance(label, str) else label
        if len(given) != len(words):
            raise InputError(f"There are {len(given)} glosses for {len(words)} words. Give each word one.")
        pairs = zip(given, morphemes_of(given), strict=True)
        glosses = tuple(Gloss(".".join(nfc(gloss).split()), "_".join(nfc(forms).split())) for gloss, forms in pairs)
        return replace(example, labels={MAIN: glosses})

    def harmonised(self, corpora: Mapping[str, Corpus]) -> Mapping[str, Corpus]:
        """Score held-out sentences as the work that is left is posed: from plain words, if it has no morphemes."""
        train = corpora["train"]
        has_morphemes = any(any(each.features.get(MORPHEMES, ())) for each in train.examples)
        if self.segmented is not None or "dev" in corpora or "test" in corpora or not has_morphemes:
            return corpora
        left = [own for each in corpora.get("unlabelled", Corpus(())).examples for own in each.features[MORPHEMES]]
        left += [gloss.morphemes for each in train.examples for gloss in each.label if not gloss]
        if 2 * sum(map(bool, left)) >= len(left):
            message = "Held-out sentences are scored with their morphemes given."
            notices = [] if left else [Notice(f"{message} For the score on plain words, set task.segmented=false.")]
            return {**corpora, "train": replace(train, notices=(*train.notices, *notices))}
        facts = {**train.facts, "scored": "from plain words, like the unglossed ones"}
        return {
            **corpora,
            "train": replace(train, examples=tuple(map(_without_morphemes, train.examples)), facts=facts),
        }

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        file = self.open(source, options, labelled=False)
        if not file.records:
            raise nothing_in(source, "sentence")
        examples = [self.unglossed(record, "input", number) for number, record in enumerate(file.records, 1)]
        notices = write_predictions(file, self.labelled_by(predict, examples), output)
        return Annotated(self.counts(examples), [*file.notices, *notices])

    def suspects(self, examples: Sequence[Example], predictions: Sequence[Prediction]) -> Iterable[Suspect]:
        return inconsistencies(examples, predictions)

    def without_model(self, example: Example) -> Prediction | None:
        return None if example.input else Prediction((), 1.0)

    def write(self, examples: Sequence[Example], path: Path) -> None:
        write_records(list(map(record_of, examples)), path)

    def cost(self, example: Example) -> int:
        return len(example.input)


def _without_morphemes(example: Example) -> Example:
    """Its label keeps them, so they are still learnt from."""
    return replace(example, features={**example.features, MORPHEMES: ("",) * len(example.input)})


def _unpaired(record: Record, path: Path) -> list[Notice]:
    pairs = zip(record.morphemes, record.glosses, strict=True)
    return [
        Notice(leipzig.unpaired(forms, gloss), path, record.line)
        for forms, gloss in pairs
        if forms and leipzig.is_known(gloss) and leipzig.paired(forms, gloss) is None
    ]
