import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.generated.toy import Toy
from deeplo.models.tagging.crf.learner import Crf
from deeplo.tasks import task_named
from deeplo.vectors.learnt.cooccurrence import Texts
from deeplo.vectors.learnt.factorization import ppmi
from deeplo.vectors.learnt.svd import Svd

TEXTS = st.lists(st.lists(st.sampled_from(["a", "B", "b", "cat", "bat"]), max_size=6), min_size=1, max_size=5)


def pool_of(task, inputs):
    return Data({MAIN: Target(task_named(task), ())}, [Example("", "", each) for each in inputs])


def nearest(vectors, word, candidates):
    return candidates[np.argmax(vectors.lookup(candidates) @ vectors.lookup([word])[0])]


@given(TEXTS, st.integers(1, 8))
def test_window_counts_match_plain_loops(sentences, window):
    texts = Texts(sentences)
    expected = np.zeros((len(texts.words),) * 2)
    for words in sentences:
        for i, j in np.ndindex(len(words), len(words)):
            expected[texts.words.index(words[i].lower()), texts.words.index(words[j].lower())] += (
                0 < abs(i - j) <= window
            )
    assert np.array_equal(texts.within(window).toarray(), expected)


def test_ppmi_matches_its_definition():
    counts = np.random.default_rng(0).poisson(1, (6, 5)).astype(float)
    smoothed = counts.sum(0) ** 0.75 / (counts.sum(0) ** 0.75).sum()
    expected = [
        [max(math.log(n / row.sum() / smoothed[c]), 0) if n else 0 for c, n in enumerate(row)] for row in counts
    ]
    assert np.allclose(ppmi(sparse.csr_array(counts)).toarray(), expected, atol=1e-6)


@given(TEXTS, st.sampled_from(["pos", "classification"]))
def test_the_smallest_texts_still_give_a_table(sentences, task):
    inputs = map(tuple if task == "pos" else " ".join, sentences)
    found = Svd(dimension=7).vectors(pool_of(task, inputs), Context()).lookup(["a", "unknown", ""])
    assert found.shape == (3, 7)
    assert np.isfinite(found).all()


def test_an_unknown_word_is_like_those_with_its_ending_also_after_saving(tmp_path):
    sentences = [("the", noun, "is", verb) for noun in ("nation", "option", "lotion") for verb in ("going", "eating")]
    Svd(dimension=4).vectors(pool_of("pos", sentences), Context()).save(tmp_path / "table")
    vectors = load_vectors(tmp_path / "table")
    assert not vectors.covers("motion")
    assert [nearest(vectors, word, ["nation", "going", "the"]) for word in ("Motion", "seeing")] == ["nation", "going"]


def test_texts_give_topics_and_single_words_give_spellings():
    texts = Svd(dimension=3).vectors(
        pool_of("classification", ["tea, hot cup", "coffee hot cup", "bus red road"]), Context()
    )
    assert nearest(texts, "tea", ["bus", "coffee"]) == "coffee"
    words = Svd(dimension=3).vectors(pool_of("normalization", ["vnto", "vntill", "haue", "hath"]), Context())
    assert nearest(words, "vnto", ["haue", "vntill"]) == "vntill"


def test_without_a_pool_it_warns():
    events = []
    task = task_named("pos")
    data = Data({MAIN: Target(task, Toy(sentences=8).load(task)["train"].examples)})
    assert Svd().vectors(data, Context(emit=events.append)).covers(data.main.train[0].input[0])
    assert "dataset.unlabelled" in events[0].message


@pytest.mark.parametrize("factor", [0.001, 1000])
def test_a_crf_does_not_depend_on_the_scale_of_its_vectors(factor):
    task = task_named("pos")
    examples = Toy(sentences=40).load(task)["train"].examples
    data = Data({MAIN: Target(task, examples[:4])}, [example.unlabelled() for example in examples[4:]])
    table = Svd(dimension=8).vectors(data, Context())

    def confidences(vectors):
        model = Crf().fit(replace(data, vectors=vectors), Context()).model
        return [prediction.confidence for prediction in model.predict(data.pool)]

    usual = confidences(Vectors(table.words, table.matrix))
    assert confidences(Vectors(table.words, table.matrix * factor)) == pytest.approx(usual, abs=0.01)
    assert confidences(None) != pytest.approx(usual, abs=0.01)
