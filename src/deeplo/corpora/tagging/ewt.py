"""The English Web Treebank's dev and test text, with PropBank's roles and Universal NER's entities (CC BY-SA 4.0)."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from deeplo.core.errors import nearest_choices, require, require_at_least
from deeplo.core.examples import Corpus
from deeplo.core.learner import seeded
from deeplo.core.needs import AUXILIARY
from deeplo.core.sampling import assign_folds
from deeplo.core.spans import OUTSIDE, spans_of
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, catalogue
from deeplo.datasets.resources.auxiliary import Auxiliary
from deeplo.formats.tables.row import Row
from deeplo.formats.text_file import TextFile
from deeplo.tasks.srl.cells import Block, column_spans, marked
from deeplo.tasks.srl.columns import Frames
from deeplo.tasks.srl.task import frame_examples

_ENTITIES = "entities"
_SENTENCE_ID = "# sent_id = "
_PART_OF_SPEECH = 4
_ROLESET = 7
_FIRST_ROLES = 8
_TEST_FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class Ewt(Dataset):
    """Split by document, 80/10/10. With `test_fold`, dev stays and that fifth of the rest is the test set.

    Fold 6 is fold 1 again, and so on, so that any seed can name a fold. `roles` keeps only the roles that it names,
    under new names. `longest` leaves out sentences of more tokens. With `pronouns`, the entities include personal
    pronouns and the adverbs "here" and "there", as those of Ikhwantri et al. 2018 do.
    """

    roles: Mapping[str, str] | None = field(default=None, hash=False)
    longest: int | None = None
    test_fold: int | None = None
    pronouns: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(3, longest=self.longest)
        require_at_least(1, test_fold=self.test_fold)

    def tasks(self) -> Sequence[str]:
        return ("srl",)

    def pins(self) -> Sequence[Pin]:
        return catalogue("ewt")

    def built_in_resources(self) -> Mapping[str, Any]:
        return {} if self.train else {AUXILIARY: {_ENTITIES: Auxiliary(task="ner", column=_ENTITIES)}}

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        sentences = _joined(tuple(pin.fetch() for pin in self.pins()), self.pronouns)
        known = {span.type for sentence in sentences for spans in sentence.roles for span in spans}
        for role in self.roles or ():
            require(role in known, f"dataset.roles has {role}, which is no role here. {nearest_choices(role, known)}")
        kept = (
            self._renamed(sentence)
            for sentence in sentences
            if len(sentence.words) <= (self.longest or len(sentence.words))
        )
        examples = list(frame_examples(kept, "ewt"))
        tenths = list(zip(examples, assign_folds(examples, task, 10, seeded(0, "ewt")), strict=True))
        split_of = {example.id: {0: "dev", 1: "test"}.get(tenth, "train") for example, tenth in tenths}
        if self.test_fold is not None:
            rest = [example for example, tenth in tenths if tenth]
            for example, fold in zip(rest, assign_folds(rest, task, _TEST_FOLDS, seeded(0, "ewt folds")), strict=True):
                split_of[example.id] = "test" if fold == (self.test_fold - 1) % _TEST_FOLDS else "train"
        return {
            split: Corpus(tuple(example for example in examples if split_of[example.id] == split)) for split in SPLITS
        }

    def _renamed(self, sentence: Frames) -> Frames:
        if (names := self.roles) is None:
            return sentence
        roles = [[span._replace(type=names[span.type]) for span in own if span.type in names] for own in sentence.roles]
        return replace(sentence, roles=roles)


@functools.lru_cache(maxsize=1)
def _joined(paths: tuple[Path, ...], pronouns: bool) -> list[Frames]:
    """Join each sentence, whose id is GENRE-DOCUMENT-N, with sentence N of PropBank's wordless skeleton.

    A sentence is left out if it has no skeleton, or one of another length.
    """
    skeletons = {
        (f"{path.parent.parent.name}-{path.name.removesuffix('.xml.gold_skel')}", number): (block, path)
        for path in paths
        if path.suffix == ".gold_skel"
        for number, block in _skeleton(path)
    }
    sentences = []
    for name, tokens in (sentence for path in paths if path.suffix == ".iob2" for sentence in _with_entities(path)):
        document, _, number = name.rpartition("-")
        block, path = skeletons.get((document, int(number)), (Block(()), Path()))
        if len(block.rows) == len(tokens.rows):
            # The roleset says where the predicate is; the V span does not always start there.
            predicates = marked(block.column(_ROLESET))
            roles = [column_spans(block, _FIRST_ROLES + index, path) for index in range(len(predicates))]
            tags = tokens.column(2)
            if pronouns:
                tags = list(map(_with_pronoun, tags, tokens.column(1), block.column(_PART_OF_SPEECH)))
            lines, layers = [row.line for row in tokens.rows], {_ENTITIES: spans_of(tags)}
            sentences.append(Frames(tokens.column(1), lines, predicates, roles, layers, document))
    return sentences


def _with_pronoun(tag: str, word: str, part_of_speech: str) -> str:
    """Return a word's entity tag, where a pronoun outside any name is a person, and "here" and "there" are places."""
    if tag != OUTSIDE:
        return tag
    if part_of_speech in ("PRP", "PRP$") and word.lower() not in ("it", "its", "itself"):
        return "B-PER"
    return "B-LOC" if part_of_speech == "RB" and word.lower() in ("here", "there") else tag


def _skeleton(path: Path) -> Iterator[tuple[int, Block]]:
    rows = (Row(number, line.split()) for number, line in TextFile(path).lines() if line.strip())
    return ((int(index) + 1, Block(list(own))) for index, own in groupby(rows, lambda row: row.cells[1]))


def _with_entities(path: Path) -> Iterator[tuple[str, Block]]:
    for is_sentence, group in groupby(TextFile(path).lines(), lambda numbered: bool(numbered[1])):
        if is_sentence:
            lines = list(group)
            name = next(line.removeprefix(_SENTENCE_ID) for _, line in lines if line.startswith(_SENTENCE_ID))
            yield name, Block([Row(number, line.split("\t")) for number, line in lines if not line.startswith("#")])
