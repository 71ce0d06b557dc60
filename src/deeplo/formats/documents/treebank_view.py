"""The sentences of a treebank, into which labels with several layers are written."""

from collections.abc import Sequence
from dataclasses import replace

from deeplo.core.examples import MAIN
from deeplo.formats.documents.conllu_view import ConlluView
from deeplo.formats.documents.view import Entry, Extras
from deeplo.formats.sentences.conllu import EMPTY, Field
from deeplo.formats.sentences.conllu_layers import LAYER_COLUMNS, with_layers
from deeplo.formats.text_file import TextFile


class TreebankView(ConlluView):
    def __init__(self, file: TextFile) -> None:
        super().__init__(file, Field("upos"))

    def _block(self, entry: Entry, old: Sequence[str]) -> list[str]:
        """Lines that the annotator handed back replace those from the pool, since their tokens may differ."""
        blank = (EMPTY,) * len(entry.example.input)
        plain = Entry(replace(entry.example, labels={MAIN: blank}), Extras() if entry.typed.conllu else entry.extras)
        lines = super()._block(plain._replace(typed=entry.typed), old)
        return with_layers(lines, dict.fromkeys(LAYER_COLUMNS, blank) | entry.example.label)
