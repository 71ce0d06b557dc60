"""Steps between a file's sentences and a tagger's examples."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deeplo.core.errors import InputError, NoLabelsError, Notice, quoted
from deeplo.core.examples import Example, Prediction, in_named_group
from deeplo.core.segmentation import Segmented
from deeplo.formats.sentences.conllu import written_text
from deeplo.formats.sentences.sentence import Sentence

TaggedSentence = tuple[Sentence, Sequence[str], Prediction]
_LONG_SENTENCE = 200


def split_off_unlabelled(
    sentences: Sequence[Sentence], path: Path
) -> tuple[list[Sentence], list[Sentence], list[Notice]]:
    """The sentences that have a tag for every word, the others without their tags, and how many those are."""
    labelled = [sentence for sentence in sentences if sentence.tags and all(sentence.tags)]
    unlabelled = [sentence for sentence in sentences if not (sentence.tags and all(sentence.tags))]
    partly = [sentence for sentence in unlabelled if any(sentence.tags)]
    first = (partly or unlabelled or sentences)[0]
    gap = first.tags.index("") if "" in first.tags else 0
    if not labelled:
        message = f"{quoted(first.words[gap])} has no tag, and no sentence is tagged in full. Tag some, or if the tags"
        advice = "are in another column, name that with dataset.label_column."
        raise NoLabelsError(f"{message} {advice}", path, first.lines[gap], key="dataset.label_column")
    message = f"Sentences without tags, which are read as unlabelled text: {len(unlabelled):,}."
    if partly:
        message += f" Of those, partly tagged: {len(partly):,}; here {quoted(first.words[gap])} has no tag."
    for sentence in unlabelled:
        sentence.tags = []
    return labelled, unlabelled, [Notice(message, path, first.lines[gap])] if unlabelled else []


def located(example: Example, sentence: Sentence, role: str) -> Example:
    """The example with the line, the document and the group of the sentence that it was read from."""
    document = None if sentence.document is None else f"{role}:document:{sentence.document}"
    return in_named_group(replace(example, document=document, line=sentence.lines[0]), sentence.group)


def require_sentence_breaks(sentences: Sequence[Sentence], path: Path) -> None:
    """One long run of tokens could be neither split for scoring nor tagged like the sentences to come."""
    if len(sentences) == 1 and len(sentences[0].words) >= _LONG_SENTENCE:
        message = f"Nothing shows where the sentences end among these {len(sentences[0].words):,} words."
        raise InputError(f"{message} Put an empty row after each, or number them in a column `sentence`.", path)


def as_written(sentences: Sequence[Sentence]) -> tuple[Segmented, ...]:
    """What a segmenter learns from. A text that only has spaces put between its tokens says nothing more."""
    written = []
    for sentence in sentences:
        tokens = list(sentence.tokens())
        words = {n: tuple(sentence.words[start:end]) for n, (_, start, end) in enumerate(tokens) if end - start > 1}
        written.append(Segmented([form for form, _, _ in tokens], written_text(sentence), words))
    has_text = any(each.text not in (None, " ".join(each.forms)) for each in written)
    return tuple(each if has_text else each._replace(text=None) for each in written)


def joined_by_line(tagged: Iterable[TaggedSentence]) -> Iterator[TaggedSentence]:
    """The sentences of each line or cell as one, for an output that must line up with its input."""
    run: list[TaggedSentence] = []
    for each in tagged:
        if run and not each[0].continues:
            yield _joined(run)
            run = []
        run.append(each)
    if run:
        yield _joined(run)


def _joined(run: Sequence[TaggedSentence]) -> TaggedSentence:
    if len(run) == 1:
        return run[0]
    sentences, tags, predictions = zip(*run, strict=True)
    words, lines = ([item for each in sentences for item in getattr(each, name)] for name in ("words", "lines"))
    whole = Sentence(words, lines, text=" ".join(each.text for each in sentences), group=sentences[0].group)
    rows = [each.probabilities for each in predictions]
    prediction = Prediction(
        tuple(tag for each in predictions for tag in each.label),
        math.prod(each.confidence for each in predictions),
        predictions[0].classes,
        None if rows[0] is None else np.concatenate(rows),
    )
    return whole, [tag for each in tags for tag in each], prediction
