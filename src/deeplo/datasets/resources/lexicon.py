"""The user's lexicon, for glossing."""

from dataclasses import dataclass
from pathlib import Path

from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Loaded, Resource
from deeplo.formats.glossing.lexicon import read_lexicon


@dataclass(frozen=True, kw_only=True)
class Lexicon(Resource):
    """Its value is pairs of a morpheme and a gloss. A LIFT file's are in the language that `label_column` names."""

    name = "lexicon"
    advice = "a lexicon: give dataset.lexicon"
    kinds = ("glossing",)

    lexicon: Path | None = None

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        assert self.lexicon is not None
        language = dataset.label_column if isinstance(dataset.label_column, str) else None
        entries = read_lexicon(self.lexicon, dataset.encoding, language)
        return Loaded({self.name: entries}, [f"Entries in the lexicon: {len(entries):,}."])
