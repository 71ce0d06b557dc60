"""`embeddings=svd` without the training inputs, so that all folds of a draw can share one table."""

from dataclasses import dataclass

from deeplo.vectors.learnt.svd import Svd

_TABLES = {}


@dataclass(frozen=True, kw_only=True)
class RawSvd(Svd):
    def vectors(self, data, context):
        if (key := hash(tuple(example.group for example in data.pool))) not in _TABLES:
            _TABLES.clear()
            _TABLES[key] = super().vectors(data.with_train([]), context)
        return _TABLES[key]
