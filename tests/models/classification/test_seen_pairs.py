import numpy as np
import pytest
from scipy import optimize, sparse, special

from deeplo import Context, Data, Target, check_learner
from deeplo.corpora.generated.toy import Toy
from deeplo.models.classification import linear, seen_pairs, tfidf
from deeplo.models.classification.tfidf import Tfidf
from deeplo.tasks import task_named


def problem(seed):
    rng = np.random.default_rng(seed)
    features = rng.random((60, 12)) * (rng.random((60, 12)) < 0.25)
    features[:, -1] = features[0] = 0
    return features.astype(np.float32), np.r_[:6, rng.integers(0, 6, 54)]


@pytest.mark.parametrize("seed", range(3))
def test_a_feature_keeps_the_classes_in_which_it_is_strongest(seed, monkeypatch):
    monkeypatch.setattr(seen_pairs, "CLASSES_OF_A_FEATURE", 3)
    features, answers = problem(seed)
    pattern = seen_pairs.seen_pairs(sparse.csr_array(features), answers, 6)
    for column, kept in zip(features.T, np.split(pattern.indices, pattern.indptr[1:-1]), strict=True):
        sums = np.bincount(answers, column)
        assert set(kept) == {each for each in np.argsort(-sums)[:3] if sums[each]}


@pytest.mark.parametrize("seed", range(3))
def test_it_comes_close_to_the_least_loss_that_those_weights_allow(seed):
    features, answers = problem(seed)
    costs, rng = np.linspace(0.5, 1.5, 6, dtype=np.float32), np.random.default_rng(0)
    weights, bias = seen_pairs.fit_on_seen_pairs(sparse.csr_array(features), answers, costs, 0.3, 60, rng, print)

    def loss(point):
        matrix = sparse.csr_array((point[6:], weights.indices, weights.indptr), weights.shape).toarray()
        logs = special.log_softmax(features @ matrix + point[:6], axis=1)
        return -costs[answers] @ logs[range(60), answers] + 0.3 * (matrix**2).sum() / 2

    found = np.r_[bias, weights.data].astype(float)
    least = optimize.minimize(loss, found).fun
    assert loss(found) < 1.01 * least < 0.95 * loss(0 * found)


def test_tfidf_with_many_classes_has_sparse_weights_that_are_saved(monkeypatch):
    monkeypatch.setattr(linear, "MOST_DENSE_CLASSES", 1)
    monkeypatch.setattr(tfidf, "MOST_DENSE_CLASSES", 1)
    monkeypatch.setattr(linear, "_MOST_DENSE_WEIGHTS", 0)
    task = task_named("classification")
    data = Data({"main": Target(task, Toy().load(task)["train"].examples)})
    assert sparse.issparse(Tfidf().fit(data, Context()).model.classifier.weights)
    check_learner(Tfidf(max_epochs=2), task)
    events = []
    assert sparse.issparse(Tfidf(topics=2).fit(data, Context(emit=events.append)).model.classifier.weights)
    assert "topics" in events[0].message
