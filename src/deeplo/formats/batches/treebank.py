"""A batch as CoNLL-U with every layer. Its words carry no ids, so the annotator may split or join them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from deeplo.core.examples import nfc
from deeplo.formats.batches.batch import MARK, Answer, Batch, Origin, RowId, Suggestion, checksum, joined, key_of
from deeplo.formats.output import text_output
from deeplo.formats.sentences.conllu import EMPTY, NO_SPACE, Field, conllu_block, read_conllu, written_text
from deeplo.formats.sentences.conllu_layers import LAYER_COLUMNS, layers_of, lines_of, with_layers
from deeplo.formats.sentences.conllu_lines import SENT_ID, name_of, text_of
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.text_file import TextFile

_DOUBTFUL = Field("misc:Doubtful")
_CHECKED = re.compile(r"\s*#\s*checked\s*=(.*)", re.IGNORECASE)
_HOW = "# how = Correct a sentence, splitting or joining words if need be. Then change `checked = no` to yes."


def write_treebank_batch(path: Path, suggestions: Sequence[Suggestion], origin: Origin) -> None:
    with text_output(path) as stream:
        for number, suggestion in enumerate(suggestions, 1):
            columns = zip(LAYER_COLUMNS, zip(*suggestion.guess, strict=True), strict=True)
            sentence = Sentence(list(suggestion.input), conllu=list(suggestion.conllu) or None)
            sentence.conllu = with_layers(lines_of(sentence), {name: cells for name, cells in columns if all(cells)})
            lines = _marked(sentence, ["Yes" if each else EMPTY for each in suggestion.doubtful])
            first = next(n for n, line in enumerate(lines) if not line.startswith("#"))
            name = [] if any(map(SENT_ID.match, lines)) else [f"# sent_id = {key_of(suggestion.input)}"]
            lines[first:first] = [*name, f"# {origin}", *[_HOW] * (number == 1), "# checked = no"]
            stream.write("\n".join(lines) + "\n\n")


def has_check_marks(file: TextFile) -> bool:
    return any(_CHECKED.match(line) for _, line in file.lines())


def read_treebank_batch(file: TextFile, origin: Origin, is_all_checked: bool = False) -> Batch:
    """Make each sentence's ids from the words that it has now. The layers of an unchecked one are not read."""
    answers, blocks = [], {}
    for sentence in (sentence for sentence in read_conllu(file, None) if sentence.words):
        marks = [found[1].strip() for line in sentence.conllu or () if (found := _CHECKED.match(line))]
        checked = "yes" if is_all_checked else ["no", *marks][-1]
        label = {} if checked.lower() in ("no", "") else layers_of(sentence, file.path)
        if is_all_checked and not label:
            continue
        key, size = key_of(tuple(sentence.words)), len(sentence.words)
        rows = zip(*(label.get(name, [""] * size) for name in LAYER_COLUMNS), strict=True)
        for position, (line, word, cells) in enumerate(zip(sentence.lines, sentence.words, rows, strict=True), 1):
            row_id = RowId(key, position, size, checksum(word), checksum(joined(cells)))
            answers.append(Answer(line, row_id, word, cells, checked, {}))
        if label:
            lines = _marked(sentence, [EMPTY] * size)
            own = [line for line in lines if not (_CHECKED.match(line) or line.startswith((f"# {MARK}", "# how =")))]
            blocks[key] = _agreeing_with_text(replace(sentence, conllu=own))
    return Batch(file.path, origin, answers, (), blocks)


def _marked(sentence: Sentence, doubtful: Sequence[str]) -> list[str]:
    return conllu_block(sentence, doubtful, _DOUBTFUL).split("\n")[:-2]


def _agreeing_with_text(sentence: Sentence) -> list[str]:
    """After words were split or joined, set `SpaceAfter` from the text. If words were respelt, rewrite the text."""
    lines, text = list(sentence.conllu or ()), written_text(sentence)
    if text is None or nfc(text).split() == nfc(text_of(lines)).split():
        return lines
    rows = {name_of(line): n for n, line in enumerate(lines)}
    for form, start, end in sentence.tokens():
        number = rows.get(f"{start + 1}-{end}" if end - start > 1 else str(end))
        if number is None or not text.startswith(form):
            break
        cells, text = lines[number].split("\t"), text[len(form) :]
        Field("misc:SpaceAfter").set(cells, NO_SPACE.partition("=")[2] if text[:1].strip() else EMPTY)
        lines[number], text = "\t".join(cells), text.lstrip()
    return [f"# text = {text_of(lines)}" if name_of(line) == "# text" else line for line in lines]
