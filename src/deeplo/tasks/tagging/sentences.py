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
    """Separate the fully tagged sentences from the others, whose tags are dropped and which a notice counts."""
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
    """Give the example the line, the document and the group of the sentence that it was read from."""
    document = None if sentence.document is None else f"{role}:document:{sentence.document}"
    return in_named_group(replace(example, document=document, line=sentence.lines[0]), sentence.group)


def require_sentence_breaks(sentences: Sequence[Sentence], path: Path) -> None:
    """Refuse one long run of tokens. It cannot be split for scoring, and is unlike the sentences to come."""
    if len(sentences) == 1 and len(sentences[0].words) >= _LONG_SENTENCE:
        message = f"Nothing shows where the sentences end among these {len(sentences[0].words):,} words."
        raise InputError(f"{message} Put an empty row after each, or number them in a column `sentence`.", path)


def as_written(sentences: Sequence[Sentence]) -> tuple[Segmented, ...]:
    """Prepare the sentences for a segmenter. Texts that are only tokens with spaces between them are dropped."""
    written = []
    for sentence in sentences:
        tokens = list(sentence.tokens())
        words = {n: tuple(sentence.words[start:end]) for n, (_, start, end) in enumerate(tokens) if end - start > 1}
        written.append(Segmented([form for form, _, _ in tokens], written_text(sentence), words))
    has_text = any(segmented.text not in (None, " ".join(segmented.forms)) for segmented in written)
    return tuple(segmented if has_text else segmented._replace(text=None) for segmented in written)


def joined_by_line(tagged: Iterable[TaggedSentence]) -> Iterator[TaggedSentence]:
    """Join the sentences of each line or cell, for an output that must line up with its input."""
    run: list[TaggedSentence] = []
    for item in tagged:
        if run and not item[0].continues:
            yield _joined(run)
            run = []
        run.append(item)
    if run:
        yield _joined(run)


def _joined(run: Sequence[TaggedSentence]) -> TaggedSentence:
    if len(run) == 1:
        return run[0]
    sentences, tags, predictions = zip(*run, strict=True)
    words, lines = ([item for sentence in sentences for item in getattr(sentence, name)] for name in ("words", "lines"))
    whole = Sentence(words, lines, text=" ".join(sentence.text for sentence in sentences), group=sentences[0].group)
    rows = [part.probabilities for part in predictions]
    prediction = Prediction(
        tuple(tag for part in predictions for tag in part.label),
        math.prod(part.confidence for part in predictions),
        predictions[0].classes,
        None if rows[0] is None else np.concatenate(rows),
    )
    return whole, [tag for part in tags for tag in part], prediction
