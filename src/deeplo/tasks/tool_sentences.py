"""Sentences from the texts and character spans that an annotation tool has saved."""

from collections.abc import Iterable, Iterator, Sequence

from deeplo.data.formats.annotation_tools import AnnotatedText, tagged_sentences
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.running_text import split_words
from deeplo.data.formats.sentence import Sentence
from deeplo.data.segmentation import Segmenter


def tool_sentences(
    texts: Iterable[AnnotatedText], options: ReadOptions, segmenter: Segmenter, has_spans: bool
) -> Iterator[Sentence]:
    """The sentences of each text, which counts as one document. `has_spans` says whether the task's tags are BIO."""

    def split(text: str) -> Sequence[Sequence[tuple[int, int]]]:
        if options.tokenize != "auto":
            return [_offsets(split_words(text, options.tokenize), text)]
        return [[(token.start, token.end) for token in tokens] for tokens in segmenter.sentences(text)]

    for number, text in enumerate(texts, 1):
        for position, sentence in enumerate(tagged_sentences(text, split, has_spans)):
            sentence.document, sentence.continues = number, position > 0
            sentence.tags = sentence.tags or [""] * len(sentence.words)
            yield sentence


def _offsets(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    offsets, end = [], 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        offsets.append((start, end))
    return offsets
