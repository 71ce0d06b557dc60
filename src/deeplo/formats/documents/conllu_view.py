"""The sentences of a treebank, into which labels and the other fields of checked sentences are written."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from deeplo.core.examples import parts
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents import column_document
from deeplo.formats.documents.document import Edit, as_text
from deeplo.formats.documents.view import Entry, Extras, View
from deeplo.formats.output import one_line
from deeplo.formats.sentences.conllu import COLUMNS, Field, conllu_block, read_conllu
from deeplo.formats.sentences.conllu_lines import SENT_ID, is_word, merged, name_of, named, paired, text_of, word_count
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.text_file import TextFile


class ConlluView(View):
    """A treebank's examples: sentences or, with `of_words`, words. An added word gets a sentence of its own."""

    def __init__(self, file: TextFile, field: Field, of_words: bool = False) -> None:
        self.document = column_document(file.path, file.encoding, is_conllu=True)
        self.field, self._of_words = field, of_words
        self._text = {row.line: "\t".join(row.cells) for row in self.document.table.rows()}
        filled = (line for line, text in self._text.items() if text)
        self._blocks: dict[int, list[int]] = {}
        for sentence in read_conllu(file, None):
            lines = [line for _, line in zip(sentence.conllu or (), filled, strict=False)]
            if of_words and len(sentence.words) > 1:
                self._blocks |= {line: [line] for line in sentence.lines}
            elif sentence.words:
                self._blocks[sentence.lines[0]] = lines

    def can_write(self, output: Path) -> bool:
        return self.document.can_keep(output)

    def extras(self) -> dict[int, Extras]:
        return {first: Extras(conllu=[self._text[line] for line in lines]) for first, lines in self._blocks.items()}

    def edits(self, entries: Sequence[Entry], starts_documents: bool) -> list[Edit]:
        names = {found[1] for text in self._text.values() if (found := SENT_ID.match(text))}
        last = max(line for line, text in self._text.items() if text)
        edits, added = [], []
        for entry in entries:
            if (first := entry.example.line) is None:
                block = named(self._block(entry, []), names, key_of(entry.example.input))
                is_marked = any(line.startswith("# newdoc") for line in block)
                added += ["", *["# newdoc"] * (starts_documents and not is_marked), *block]
            elif len(lines := self._blocks[first]) == 1 and self._of_words:
                self.field.set(cells := self._text[first].split("\t"), str(entry.example.label))
                edits.append(Edit(first, dict(enumerate(cells))))
            else:
                old = [self._text[line] for line in lines]
                own = next((found[1] for text in old if (found := SENT_ID.match(text))), None)
                names.discard(own or "")
                edits += _changes(lines, old, named(self._block(entry, old), names, own or key_of(entry.example.input)))
        if added and last + 1 not in self._text:
            added.append("")
        edits += [Edit(last, dict(enumerate(text.split("\t"))), is_new=True) for text in added]
        return sorted(edits, key=lambda edit: edit.line)

    def _block(self, entry: Entry, old: Sequence[str]) -> list[str]:
        """Return the sentence's lines. A field that the annotator filled in wins over its value from elsewhere."""
        words, tags = parts(entry.example.input), parts(entry.example.label)
        sources = [block for block in (old, entry.extras.conllu, entry.typed.conllu) if word_count(block) == len(words)]
        lines: list[str] = []
        for block in sources or [conllu_block(Sentence(list(words)), tags, self.field).split("\n")[:-2]]:
            lines = merged(lines, [line for line in block if line in old or not line.startswith("# global.columns")])
        sentence = Sentence(list(words), conllu=lines)
        rows = [{name.lower(): value for name, value in cells.items()} for cells in entry.typed.rows]
        for name in (name for name in COLUMNS[2:] if any(name in cells for cells in rows)):
            field, had = Field(name), (line.split("\t") for line in lines if is_word(line))
            values = [
                one_line(as_text(new.get(name))) or field.get(cells) for new, cells in zip(rows, had, strict=True)
            ]
            sentence.conllu = lines = conllu_block(sentence, values, field).split("\n")[:-2]
        if not any(name_of(line) == "# text" for line in lines) and not old:
            lines.insert(next(n for n, line in enumerate(lines) if line[0] != "#"), f"# text = {text_of(lines)}")
        return conllu_block(sentence, tags, self.field).split("\n")[:-2]


def _changes(lines: Sequence[int], old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    after = lines[0] - 1
    for text, position in zip(new, paired(old, new), strict=True):
        after = after if position is None else lines[position]
        if position is None or text != old[position]:
            yield Edit(after, dict(enumerate(text.split("\t"))), is_new=position is None)
