"""Sentences from the texts and character spans that an annotation tool has saved."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from deeplo.core.read_options import ReadOptions
from deeplo.core.segmentation import Segmenter, Token
from deeplo.core.segmentation.units import UNSPACED, characters
from deeplo.formats.annotation_tools import AnnotatedText, tagged_sentences
from deeplo.formats.sentences.running_text import sentence_of, token_offsets
from deeplo.formats.sentences.sentence import Sentence


def tool_sentences(
    texts: Sequence[AnnotatedText], options: ReadOptions, segmenter: Segmenter, has_spans: bool
) -> Iterator[Sentence]:
    """Yield the sentences of the texts. `has_spans` says whether the task's tags are BIO.

    In a folder each file is a document, and in a single file each text is.
    """
    files = {path: number for number, path in enumerate(dict.fromkeys(text.path for text in texts), 1)}
    for number, text in enumerate(texts, 1):
        split = tokens_of(text) or split_text(text.text, options, segmenter)
        if has_spans and not (text.tokens or segmenter.tokenizer.unspaced.lexicon) and options.tokenize == "auto":
            split = [[piece for token in tokens for piece in _by_character(token, text.text)] for tokens in split]
        sentences = tagged_sentences(
            text, [[(token.start, token.end) for token in tokens] for tokens in split], has_spans
        )
        if text.spans is None:  # no span needs a contraction to stay whole
            for sentence, tokens in zip(sentences, split, strict=True):
                parted = sentence_of(text.text, tokens)
                sentence.lines = [line for line, token in zip(sentence.lines, tokens, strict=True) for _ in token.words]
                sentence.words, sentence.contractions = parted.words, parted.contractions
        for position, sentence in enumerate(sentences):
            sentence.document, sentence.continues = files[text.path] if len(files) > 1 else number, position > 0
            sentence.tags = sentence.tags or [""] * len(sentence.words)
            yield sentence


def _by_character(token: Token, text: str) -> list[Token]:
    """Split a script without spaces into characters. Cut at the spans alone, its tokens would give them away."""
    if not UNSPACED.search(text, token.start, token.end):
        return [token]
    pieces = characters(text[token.start : token.end])
    offsets = pairwise(accumulate(map(len, pieces), initial=token.start))
    return [Token(*place, (piece,)) for place, piece in zip(offsets, pieces, strict=True) if piece.strip()]


def tokens_of(text: AnnotatedText) -> list[list[Token]] | None:
    """Return the tokens of each sentence, if the tool gave them."""
    return [[Token(*place, (text.text[slice(*place)],)) for place in text.tokens]] if text.tokens else None


def split_text(text: str, options: ReadOptions, segmenter: Segmenter) -> list[list[Token]]:
    """Split a text with the segmenter, unless `dataset.tokenize` says how. Then the text is one sentence."""
    return token_offsets(text, segmenter if options.tokenize == "auto" else options.tokenize)
