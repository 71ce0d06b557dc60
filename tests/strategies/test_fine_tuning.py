from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import embedding, logsigmoid

from deeplo import Context, Data, InputError, Target, Vectors, check_learner
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.tagging.hmm import Hmm
from deeplo.strategies.vectors.fine_tuning import FineTuning
from deeplo.tasks import task_named
from deeplo.vectors.learnt.skip_gram import NEGATIVES, SkipGram, Windows

TUNING = FineTuning(inner=Crf(), epochs=2)
NER = task_named("ner")


def table(words, dimension=8):
    return Vectors(words, np.random.default_rng(0).normal(size=(len(words), dimension)).astype(np.float32))


def test_it_keeps_the_contract():
    check_learner(TUNING, "ner")


def test_steps_equal_those_of_autograd_and_sparse_adam():
    rng = np.random.default_rng(0)
    windows = Windows([rng.integers(0, 600, 9).tolist() for _ in range(8)] * 30, window=2)
    model = SkipGram(rng.normal(size=(600, 5)).astype(np.float32), learning_rate=0.05)
    model.contexts += rng.normal(size=(600, 5))
    v, u = (torch.tensor(each, requires_grad=True) for each in (model.words, model.contexts))
    optimizer = torch.optim.SparseAdam([v, u], lr=0.05)

    def rows(weights, numbers):
        return embedding(torch.tensor(numbers), weights, sparse=True)

    for batch in list(windows.batches(12, rng))[:6]:
        loss = 0
        for centre, contexts in zip(batch.centres, batch.contexts, strict=True):
            word, near = rows(v, centre), rows(u, contexts[contexts >= 0])
            noise = NEGATIVES * logsigmoid(-rows(u, batch.noise) @ word).mean()
            loss -= (logsigmoid(near @ word) + noise).sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert model.step(batch) == pytest.approx(loss.item(), rel=1e-4)
    assert np.allclose(model.words, v.detach(), atol=1e-4)
    assert np.allclose(model.contexts, u.detach(), atol=1e-4)


@pytest.mark.parametrize("size", [7, 10**9])
def test_contexts_stay_within_the_window_and_the_text(size):
    texts = np.arange(2000).reshape(-1, 10).tolist()
    batches = list(Windows(texts, window=3).batches(size, np.random.default_rng(0)))
    pairs = [(w, c) for b in batches for w, near in zip(b.centres, b.contexts, strict=True) for c in near if c >= 0]
    assert sorted(word for batch in batches for word in batch.centres) == list(range(2000))
    assert {word - context for word, context in pairs} == {-3, -2, -1, 1, 2, 3}
    assert all(word // 10 == context // 10 for word, context in pairs)


def test_words_in_like_contexts_draw_together_and_absent_words_stay():
    before = table(["cat", "dog", "car", "absent", *(f"{kind}{n}" for kind in "ab" for n in range(100))])
    kinds = {"cat": "a", "dog": "a", "car": "b"}
    texts = [[f"{kind}{n}", word, f"{kind}{99 - n}"] for word, kind in kinds.items() for n in range(100)]
    original = before.matrix.copy()
    after = replace(TUNING, epochs=60, learning_rate=0.03).tuned(before, texts, Context())
    cat, dog, car = (row / np.linalg.norm(row) for row in after.lookup(list(kinds)))
    assert cat @ dog > 0.8 > 0.4 > cat @ car
    assert np.array_equal(after.lookup(["absent"]), before.lookup(["absent"]))
    assert np.array_equal(before.matrix, original)


def test_recurring_words_are_added_and_case_is_as_in_the_table():
    texts = [["The", "Zorp", "Apple", "apple"]] * 200 + [["the", "once"]]
    after = TUNING.tuned(table(["the", "apple", "Apple"]), texts, Context())
    assert set(after.vocabulary()) == {"the", "apple", "Apple", "zorp"}
    assert after.lookup(["Zorp"]).any()


def test_what_cannot_work_is_refused():
    assert TUNING.check(NER, frozenset()).needs == "vectors"
    assert "reads word vectors" in replace(TUNING, inner=Hmm()).check(NER, frozenset({"vectors"})).reason
    data = Data({"main": Target(NER, [NER.example("", "all new", ("O", "O"))])}, vectors=table(["other"]))
    with pytest.raises(InputError, match="language of the vectors"):
        TUNING.fit(data, Context())


def test_it_works_under_ner_from_the_command_line(deeplo, write):
    text = write("other.txt", "ko ne su vi ta .\n" * 5)
    vectors = ("embeddings=other_text", f"embeddings.text={text}", "embeddings.method.dimension=4")
    run = deeplo("task=ner", "dataset=toy", "dataset.size=300", *vectors, "strategy=fine_tuning", "--json").runs[0]
    assert run["metrics"]["test"]["f1"] > 0.5
    (exported,) = (text.parent / run["path"]).rglob("vectors.txt")
    words, dimension = map(int, exported.read_text().split("\n")[0].split())
    assert words > 6
    assert dimension == 4


@pytest.mark.parametrize(("texts", "moved"), [(None, [True, True]), (1, [False, True])])
def test_the_training_inputs_are_read_unless_texts_are_drawn_from_the_pool(texts, moved):
    train, pool = ([NER.example("", [word, "x"] * 200, ("O",) * 400)] for word in ("labelled", "raw"))
    before = table(["labelled", "raw", "x"])
    data = Data({"main": Target(NER, train)}, pool, vectors=before)
    after = replace(TUNING, texts=texts).fit(data, Context()).artifacts["vectors"]
    assert (after.lookup(["labelled", "raw"]) != before.matrix[:2]).any(axis=1).tolist() == moved
