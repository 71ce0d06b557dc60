"""The network of `char_bilstm`."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.kernels.forest import runs_as_forest
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.layers.encoders import CharacterEncoder, SymbolEmbedding
from deeplo.models.nn.layers.padding import padded
from deeplo.models.nn.layers.recurrent import BiLSTM
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.spelling import Spelling
from deeplo.models.nn.stored import Spec
from deeplo.models.vocabulary import Vocabulary
from deeplo.training.network import Batch


class CharBilstmNetwork(Labeller):
    """h = BiLSTM([w_i; v_i + ε]), with w a word's embedding, v its `CharacterEncoder` vector and ε Gaussian noise.

    Kann et al. 2018, equations 1 and 2. Given word vectors are a third, fixed, input. Each word type of a batch is
    encoded once: `types` [B, T] points into `words` [W], `characters` [W, C] and `vectors` [W, dimension].
    """

    kind = "char_bilstm"

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        self.known_words = Vocabulary(spec["words"])
        self.spelling = Spelling(spec)
        chars = self.spelling.new_encoder()
        words = SymbolEmbedding(len(self.known_words), spec["word_size"], spec["word_dropout"])
        input_size = chars.output_size + words.embedding_dim + (vectors.dimension if vectors else 0)
        context = BiLSTM(input_size, spec["hidden_size"], Recurrence.of(spec))
        self.parts = nn.ModuleDict({"chars": chars, "words": words, "context": context})
        self.add_head(context.output_size)

    def drop_by_count(self, tokens: Sequence[str]) -> None:
        """Make the dropout of each word and character fall with its count in `tokens`."""
        words, characters = self._embeddings()
        for embedding, symbols, counts in (
            (words, self.spec["words"], Counter(tokens)),
            (characters, self.spec["characters"], Counter("".join(tokens))),
        ):
            embedding.drop_by_count([counts[symbol] for symbol in symbols])

    @torch.no_grad()
    def shorten_embeddings(self) -> None:
        """Scale the initial embeddings, which are standard normal, to a length near 1."""
        for embedding in self._embeddings():
            embedding.weight /= embedding.embedding_dim**0.5

    def _embeddings(self) -> tuple[SymbolEmbedding, SymbolEmbedding]:
        return cast(SymbolEmbedding, self.parts["words"]), cast(CharacterEncoder, self.parts["chars"]).embedding

    def inputs(self, examples: Sequence[Example]) -> Batch:
        types = sorted(dict.fromkeys(word for example in examples for word in example.input), key=len)
        numbers = {word: number for number, word in enumerate(types)}
        batch = {
            "types": padded([[numbers[word] for word in example.input] for example in examples]),
            "words": torch.tensor(self.known_words.encode(types)),
        } | self.spelling.inputs(types)
        if self.vectors is not None:
            batch["vectors"] = torch.from_numpy(self.vectors.lookup(types))
        return batch

    def encode(self, batch: Batch) -> Tensor:
        types, context = batch["types"], cast(BiLSTM, self.parts["context"])
        spelt = self.spelling.encode(self.parts["chars"], batch)
        vectors = [] if self.vectors is None else [batch["vectors"]]
        if not self.training and runs_as_forest(context.forwards):  # without noise, a type is projected only once
            by_type = torch.cat([self.parts["words"](batch["words"]), spelt, *vectors], dim=1)
            return context.over_symbols(by_type, types, batch["lengths"])
        spelt = nn.functional.embedding(types, spelt)
        if self.training:
            spelt = spelt + self.spec["noise"] * torch.randn_like(spelt)
        inputs = [self.parts["words"](batch["words"][types]), spelt, *(table[types] for table in vectors)]
        return context(torch.cat(inputs, dim=2), batch["lengths"])

    def measures(self) -> dict[str, float]:
        """Return cosine distances between the trained character embeddings, as in the paper's Tables 3 and 4."""
        _, embedding = self._embeddings()
        rows = nn.functional.normalize(embedding.weight.detach()[1:][embedding.is_trained[1:]])
        distances = torch.pdist(rows).square() / 2
        if not len(distances):
            return {}
        return {"mean character distance": distances.mean().item(), "least character distance": distances.min().item()}
