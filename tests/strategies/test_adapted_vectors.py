import numpy as np
from gensim.models import KeyedVectors

from deeplo.core.events import Listing
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.mean_vectors import MeanVectors
from deeplo.strategies.vectors import adapted_vectors
from deeplo.strategies.vectors.adapted_vectors import EXPORTED, fit_on_adapted
from deeplo.tasks import task_named
from deeplo.vectors.pretrained.file import read_vectors

WORDS = [f"w{number}" for number in range(33)]


def fitted(before, after):
    texts = [Example(str(n), str(n), " ".join(WORDS[n:] + WORDS[:n]), {MAIN: "ab"[n % 2]}) for n in range(6)]
    data, events = Data({MAIN: Target(task_named("classification"), texts)}, vectors=before), []
    fit = fit_on_adapted(MeanVectors(regularization=1.0), data, after, Context(emit=events.append))
    return fit, [event for event in events if isinstance(event, Listing)]


def test_a_word_that_changes_cluster_heads_the_listing_and_a_rotation_moves_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    rows = np.eye(3, 5)[np.arange(33) // 11] + rng.normal(size=(33, 5)) / 100
    turned = rows @ np.linalg.qr(rng.normal(size=(5, 5)))[0]
    fit, (listing,) = fitted(Vectors(WORDS, rows), after := Vectors(WORDS, turned.copy()))
    assert fit.model.vectors is after
    assert {kept for _, _, kept, _, _ in listing.rows} == {1}
    turned[7] = turned[22:].mean(axis=0)
    word, count, kept, old, new = fitted(Vectors(WORDS, rows), Vectors(WORDS, turned))[1][0].rows[0]
    assert (word, count, kept) == ("w7", 6, 0)
    assert set(old.split(", ")) < set(WORDS[:11])
    assert set(new.split(", ")) < set(WORDS[22:])
    monkeypatch.setattr(adapted_vectors, "_EVERYDAY_WORDS", 8)
    assert "w7" not in [row[0] for row in fitted(Vectors(WORDS, rows), Vectors(WORDS, turned))[1][0].rows]


def test_the_export_is_read_again_by_deeplo_and_by_gensim(tmp_path, monkeypatch):
    monkeypatch.setattr(adapted_vectors, "OTHER_WORDS_EXPORTED", 6)
    words = ["猫", "1.5", "New York", "a b", "a_b", " ", "too_rare", *WORDS]
    table = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 4)).astype(np.float32))
    fit, listings = fitted(None, table)
    fit.artifacts[EXPORTED].write(tmp_path / EXPORTED)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / EXPORTED)
    ours, notices = read_vectors(tmp_path / EXPORTED, lambda event: None)
    assert ours.words == theirs.index_to_key == [*sorted(WORDS), "猫", "1.5", "New_York", "a_b"]
    expected = table.lookup([*sorted(WORDS), "猫", "1.5", "New York", "a_b"])
    assert np.allclose(theirs.vectors, expected, atol=1e-5)
    assert not notices
    assert not listings
    assert np.allclose(ours.matrix / ours.matrix[0, 0], expected / expected[0, 0], atol=1e-3)
