import random

import numpy as np
import pytest

from deeplo import InputError
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Target
from deeplo.tasks import task_named
from deeplo.vectors.learnt import word2vec
from deeplo.vectors.learnt.word2vec import Word2Vec

TOPICS = [[f"{topic}{number}" for number in range(20)] for topic in ("Cat", "ship")]


def topical_data(labelled=10):
    rng = random.Random(0)
    texts = [Example(str(n), str(n), " ".join(rng.choices(TOPICS[n % 2], k=8))) for n in range(300)]
    return Data({MAIN: Target(task_named("classification"), texts[:labelled])}, texts[labelled:])


def test_words_of_one_topic_are_nearest(tmp_path):
    table = Word2Vec(dimension=8, epochs=20).vectors(topical_data(), Context(cache=tmp_path))
    rows = table.lookup([*TOPICS[0], *TOPICS[1]])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    cosines = rows @ rows.T
    assert min(cosines[:20, :20].min(), cosines[20:, 20:].min()) > cosines[:20, 20:].max()


def test_the_seed_gives_the_table_whichever_texts_are_labelled(tmp_path):
    first, again, other = (
        Word2Vec(dimension=8, epochs=2).vectors(topical_data(labelled), Context(seed, cache=tmp_path)).lookup(TOPICS[0])
        for seed, labelled in ((1, 10), (1, 200), (2, 10))
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
    assert not list(tmp_path.iterdir())


def test_a_slow_table_is_trained_once_for_each_seed_and_setting(tmp_path, monkeypatch):
    monkeypatch.setattr(word2vec, "_TOKENS_WORTH_CACHING", 1)

    def is_trained(seed, window):
        events = []
        Word2Vec(dimension=4, epochs=1, window=window).vectors(topical_data(), Context(seed, events.append, tmp_path))
        return bool(events)

    assert [is_trained(*each) for each in ((1, 5), (1, 5), (2, 5), (1, 4))] == [True, False, True, True]


def test_too_high_a_count_is_explained(tmp_path):
    with pytest.raises(InputError, match="Lower min_count"):
        Word2Vec(min_count=10_000).vectors(topical_data(), Context(cache=tmp_path))
