"""A batch as CoNLL-U, for treebank editors. A sentence is confirmed as a whole, by a comment."""

import re
from collections.abc import Sequence
from pathlib import Path

from deeplo.formats.batches.batch import MARK, Answer, Batch, Origin, RowId, Suggestion, joined, no_origin
from deeplo.formats.output import one_line, text_output
from deeplo.formats.sentences.conllu import EMPTY, Field, conllu_block, read_conllu
from deeplo.formats.sentences.conllu_lines import SENT_ID
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.text_file import TextFile

_ID, _DOUBTFUL = Field("misc:Id"), Field("misc:Doubtful")
_CHECKED = re.compile(r"\s*#\s*checked\s*=(.*)", re.IGNORECASE)
_HOW = "# how = Correct a sentence's labels, then change its line `checked = no` to `checked = yes`."


def write_conllu_batch(path: Path, suggestions: Sequence[Suggestion], origin: Origin, field: Field) -> None:
    """Every sentence says where it came from, so that any may be deleted."""
    with text_output(path) as stream:
        for number, suggestion in enumerate(suggestions, 1):
            ids, words, guesses, doubtful = zip(*suggestion.rows(), strict=True)
            sentence = Sentence(list(words), conllu=list(suggestion.conllu) or None)
            marks = ["Yes" if each else EMPTY for each in doubtful]
            for place, values in ((field, [*map(joined, guesses)]), (_DOUBTFUL, marks), (_ID, [*map(str, ids)])):
                sentence.conllu = lines = conllu_block(sentence, values, place).removesuffix("\n\n").split("\n")
            first = next(n for n, line in enumerate(lines) if not line.startswith("#"))
            name = [] if any(map(SENT_ID.match, lines)) else [f"# sent_id = {ids[0].key}"]
            context = [f"# context = {one_line(suggestion.context)}"] if suggestion.context else []
            lines[first:first] = [*name, f"# {origin}", *[_HOW] * (number == 1), *context, "# checked = no"]
            stream.write("\n".join(lines) + "\n\n")


def conllu_origin(file: TextFile) -> Origin:
    found = (Origin.find(line, file.path, number) for number, line in file.lines())
    if (origin := next(filter(None, found), None)) is None:
        raise no_origin(file.path)
    return origin


def read_conllu_batch(file: TextFile, origin: Origin, field: Field) -> Batch:
    answers, blocks = [], {}
    for sentence, with_ids in zip(read_conllu(file, field), read_conllu(file, _ID), strict=True):
        marks = [found[1] for line in sentence.conllu or () if (found := _CHECKED.match(line))]
        row_ids = [RowId.parse(tag) for tag in with_ids.tags]
        for line, row_id, word, label in zip(sentence.lines, row_ids, sentence.words, sentence.tags, strict=True):
            cells = ("" if label == EMPTY != word else label,)
            answers.append(Answer(line, row_id, word, cells, ["no", *marks][-1], {}))
        if (first := next(filter(None, row_ids), None)) and marks:
            blocks[first.key] = _own_lines(sentence)
    return Batch(file.path, origin, answers, (), blocks)


def _own_lines(sentence: Sentence) -> list[str]:
    """The sentence without the comments and attributes that served the batch."""
    for place in (_ID, _DOUBTFUL):
        lines = conllu_block(sentence, [EMPTY] * len(sentence.words), place).removesuffix("\n\n").split("\n")
        sentence.conllu = lines
    del lines[max(number for number, line in enumerate(lines) if _CHECKED.match(line))]
    own = (f"# {MARK}", _HOW.partition(",")[0])  # "replace all" changes the rest of the instructions too
    return [line for line in lines if not line.startswith(own)]
