"""A batch as CoNLL-U, for treebank editors. A sentence is confirmed as a whole, by a comment."""

import re
from collections.abc import Sequence
from pathlib import Path

from deeplo.data.formats.batch import Answer, Batch, Origin, RowId, Suggestion, no_origin
from deeplo.data.formats.conllu import EMPTY, Field, conllu_block, read_conllu
from deeplo.data.formats.output import one_line, text_output
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.text_file import TextFile

_ID, _DOUBTFUL = Field("misc:Id"), Field("misc:Doubtful")
_CHECKED = re.compile(r"\s*#\s*checked\s*=(.*)", re.IGNORECASE)
_HOW = "# how = Correct a sentence's labels, then change its line `checked = no` to `checked = yes`.\n"


def write_conllu_batch(path: Path, suggestions: Sequence[Suggestion], origin: Origin, field: Field) -> None:
    """Every sentence says where it came from, so that any may be deleted."""
    with text_output(path) as stream:
        for number, suggestion in enumerate(suggestions, 1):
            ids, words, guesses, doubtful = zip(*suggestion.rows(), strict=True)
            sentence = Sentence(list(words))
            marks = ["Yes" if each else EMPTY for each in doubtful]
            for place, values in ((field, guesses), (_DOUBTFUL, marks), (_ID, [*map(str, ids)])):
                block = conllu_block(sentence, values, place)
                sentence.conllu = block.removesuffix("\n\n").split("\n")
            context = f"# context = {one_line(suggestion.context)}\n" if suggestion.context else ""
            stream.write(f"# sent_id = {number}\n# {origin}\n{_HOW * (number == 1)}{context}# checked = no\n{block}")


def conllu_origin(file: TextFile) -> Origin:
    found = (Origin.find(line, file.path, number) for number, line in file.lines())
    if (origin := next(filter(None, found), None)) is None:
        raise no_origin(file.path)
    return origin


def read_conllu_batch(file: TextFile, origin: Origin, field: Field) -> Batch:
    answers = []
    for sentence, with_ids in zip(read_conllu(file, field), read_conllu(file, _ID), strict=True):
        checked = next((found[1] for line in sentence.conllu or () if (found := _CHECKED.match(line))), "no")
        for line, row_id, word, label in zip(sentence.lines, with_ids.tags, sentence.words, sentence.tags, strict=True):
            answers.append(Answer(line, RowId.parse(row_id), word, "" if label == EMPTY != word else label, checked))
    return Batch(file.path, origin, answers, ())
