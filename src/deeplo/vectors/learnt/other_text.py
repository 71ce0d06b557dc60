"""Word vectors that are learnt once, from a text other than the run's own."""

from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.core.learner import Context, Data
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.dataset import Dataset
from deeplo.tasks.language_modelling.task import LanguageModelling
from deeplo.vectors.learnt.word2vec import Word2Vec
from deeplo.vectors.source import VectorSource


@dataclass(frozen=True, kw_only=True)
class OtherText(VectorSource):
    """Trains on `text`, which is a file or a dataset's train split. All seeds share the one table."""

    text: Path | Dataset
    method: Word2Vec

    def vectors(self, data: Data, context: Context) -> Vectors:
        dataset = Dataset(train=self.text) if isinstance(self.text, Path) else self.text
        examples = dataset.load(LanguageModelling())["train"].examples
        return self.method.learn([[word.lower() for word in each.input] for each in examples], replace(context, seed=0))
